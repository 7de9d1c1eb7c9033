#ifndef SAFEPOLICY_SEARCH_TREE_SWEEP_H
#define SAFEPOLICY_SEARCH_TREE_SWEEP_H

#include <vector>

#include "search/monitor.h"
#include "search/tree/bins.h"
#include "search/tree/prefix_tree.h"
#include "search/tree/stump.h"

namespace safepolicy::tree {

// One side of a root cut that moves so that rows only join the side.
struct GrowingSide {
  // Neighbouring cuts, from `first` to `last`, that were bounded together. Only a loss below
  // `limit` on this side can improve on the incumbent.
  struct Stretch {
    int first;
    int last;
    double limit;
    const Pair* bounds;  // By column.
  };

  int lane = 0;                    // Of the bounds.
  const int* rows = nullptr;       // Row i to join is rows[i * stride].
  const double* losses = nullptr;  // Of those rows, in the same order.
  std::ptrdiff_t stride = 1;
  std::vector<int> sizes;  // The number of rows at each cut.
  std::vector<Stretch> stretches;
};

// Finds the exact best stump at each cut of the stretches, in O(n log n) a column at worst.
class Sweep {
 public:
  Sweep(const Node& node, const std::vector<Bins>& bins, Monitor& monitor)
      : node_(node), bins_(bins), monitor_(monitor) {}

  // The least loss of a leaf or stump at each cut, capped at its stretch's limit. It is infinite
  // between the stretches.
  std::vector<double> least_losses(const GrowingSide& side);

 private:
  // Stumps with given actions and a given side for missing values, and the ranges of root cuts
  // and of bins outside which their bounds rule them out.
  struct Box {
    int before;
    int after;
    bool missing_left;
    int first_cut = -1;
    int last_cut = -1;
    int first_bin = std::numeric_limits<int>::max();
    int last_bin = -1;
  };

  int row(int i) const { return side_->rows[i * side_->stride]; }
  const double* loss(int i) const { return side_->losses + i * side_->stride * node_.actions; }
  void try_leaves();
  void try_levels(int column);
  std::vector<Box> find_boxes(int column) const;
  void try_box(int column, const Box& box);

  const Node& node_;
  const std::vector<Bins>& bins_;
  Monitor& monitor_;
  const GrowingSide* side_ = nullptr;
  std::vector<double> least_;
  PrefixTree prefixes_;
};

}  // namespace safepolicy::tree

#endif
