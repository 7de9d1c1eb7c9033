#ifndef SAFEPOLICY_SEARCH_TREE_BINS_H
#define SAFEPOLICY_SEARCH_TREE_BINS_H

#include <cstdint>
#include <vector>

#include "search/tree/node.h"
#include "search/tree/pair.h"

namespace safepolicy::tree {

// A column's codes in about sqrt(rows * actions) bins, and one more for missing values. At that
// width, a table of two columns' bins costs as much to read as to fill, and the loss within a bin
// is below the gap between the best tree and a typical one even on pure noise.
struct Bins {
  Bins() = default;
  Bins(const Node& node, int column);

  int size() const { return static_cast<int>(first_code.size()) - 1; }  // Also the missing bin.

  bool unordered = false;
  std::vector<std::uint16_t> of_row;
  std::vector<int> first_code;  // Of each bin, the missing one included.
  std::vector<Pair> open;       // In both lanes: 1 if a cut can fall inside the bin, else 0.
  std::vector<double> totals;   // Losses by bin, then action.
  std::vector<Pair> changes;    // With two actions: next_change() of all the rows, by bin.
};

std::vector<Bins> bin_each(const Node& node, int threads, Monitor& monitor);

// Lower bounds on the loss of a stump on this column, for the rows whose losses are in `left`
// (laid out as `totals`) and for all the others. The rows of the bin that holds the cut count as
// lossless, and the leaf minimum is ignored.
class StumpBounds {
 public:
  explicit StumpBounds(const Node& node)
      : actions_(node.actions), split_cost_(node.split_cost), sums_(actions_), before_(actions_) {}

  // `sums` is the loss of each action on the two sides.
  Pair operator()(const Bins& bins, const double* left, const Pair* sums);

 private:
  Pair of_levels(const Bins& bins, const double* left) const;
  Pair of_thresholds(const Bins& bins, const double* left);
  Pair of_two_action_thresholds(const Bins& bins, const double* left) const;

  int actions_;
  double split_cost_;
  std::vector<Pair> sums_;  // Without the missing bin.
  std::vector<Pair> before_;
};

}  // namespace safepolicy::tree

#endif
