#ifndef SAFEPOLICY_SEARCH_TREE_CANDIDATES_H
#define SAFEPOLICY_SEARCH_TREE_CANDIDATES_H

#include <vector>

#include "search/tree/bins.h"
#include "search/tree/incumbent.h"

namespace safepolicy::tree {

// Candidate cuts for the root, with lower bounds on the loss at depth 1 on their two sides.
class Candidates {
 public:
  Candidates(const Node& node, const std::vector<Bins>& bins);

  void clear();
  void add(const std::vector<double>& left_losses, int left_count);

  // Takes in the stumps on one column, from the left side's losses in that column's bins.
  void bound(int candidate, int column, const double* left) {
    const Pair bound = stump_bounds_(bins_[column], left, sums(candidate));
    by_column_[index(candidate, node_.column_count()) + column] = bound;
    sides_[candidate] = lesser(sides_[candidate], bound);
  }

  int size() const { return static_cast<int>(sides_.size()); }
  Pair leaves(int candidate) const;
  Pair sides(int candidate) const { return sides_[candidate]; }
  const Pair* by_column(int candidate) const {
    return &by_column_[index(candidate, node_.column_count())];
  }
  // By action.
  const Pair* sums(int candidate) const { return &sums_[index(candidate, node_.actions)]; }
  int count(int candidate, Side side) const {
    return side == kLeft ? left_counts_[candidate] : node_.size - left_counts_[candidate];
  }
  // A bound for the whole tree, infinite if a side is too small.
  double total(int candidate) const;

  int most_promising() const;

  // Offers a tree with this root cut and, on each side, the column with the lowest bound. At the
  // most promising candidate, that makes a strong incumbent for the exact search to beat.
  void try_quickly(int candidate, const Cut& cut, Incumbent::Rank rank, Incumbent& incumbent) const;

 protected:
  const Node& node_;
  const std::vector<Bins>& bins_;

 private:
  static std::size_t index(int candidate, int width) {
    return static_cast<std::size_t>(candidate) * width;
  }

  StumpBounds stump_bounds_;
  std::vector<double> totals_;
  std::vector<int> left_counts_;
  std::vector<Pair> sums_;  // By candidate, then action.
  std::vector<Pair> sides_;
  std::vector<Pair> by_column_;
};

}  // namespace safepolicy::tree

#endif
