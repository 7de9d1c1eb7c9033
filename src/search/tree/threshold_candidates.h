#ifndef SAFEPOLICY_SEARCH_TREE_THRESHOLD_CANDIDATES_H
#define SAFEPOLICY_SEARCH_TREE_THRESHOLD_CANDIDATES_H

#include <vector>

#include "common/monitor.h"
#include "search/tree/candidates.h"

namespace safepolicy::tree {

// The candidates of a root threshold, at the edges of its column's bins. A group is the rows that
// share a value, and a cut is named by the number of groups left of it. One object serves many
// columns, to keep its memory.
class ThresholdCandidates : public Candidates {
 public:
  using Candidates::Candidates;

  // Places the candidates on a column, and bounds them by the stumps on every column.
  void place(int column, bool missing_left, Monitor& monitor);

  const SortedRows& sorted() const { return sorted_; }
  const double* sorted_loss(int i) const {
    return &losses_[static_cast<std::size_t>(i) * node_.actions];
  }
  int group_count() const { return static_cast<int>(sorted_.starts.size()) - 1; }
  int groups_at(int candidate) const { return groups_at_candidate_[candidate]; }

  // The candidate that bounds the right side of the cuts from `candidate` to `last`.
  int right_candidate(int candidate, int last) const {
    return last > groups_at(candidate) ? candidate + 1 : candidate;
  }

 private:
  void sort_groups(int column, bool missing_left);
  void add_edges(const Bins& bins);
  template <int kActions>
  void bound_all(int column, Monitor& monitor);

  SortedRows sorted_;
  std::vector<double> losses_;  // Of the sorted rows.
  std::vector<int> groups_at_candidate_;
  std::vector<double> left_;  // The left side's losses in the bins of one column.
};

}  // namespace safepolicy::tree

#endif
