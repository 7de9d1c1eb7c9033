#ifndef SAFEPOLICY_SEARCH_TREE_SWEEP_H
#define SAFEPOLICY_SEARCH_TREE_SWEEP_H

#include <vector>

#include "common/monitor.h"
#include "search/tree/candidates.h"
#include "search/tree/prefix_tree.h"

namespace safepolicy::tree {

// One side of a root cut, which moves so that rows only join that side.
struct GrowingSide {
  // Neighbouring cuts, `first` to `last`, that one candidate bounds. Only a loss below `limit` on
  // this side can improve on the incumbent.
  struct Stretch {
    int first;
    int last;
    int candidate;
    double limit;
  };

  Side side;
  const int* rows;       // Row i to join is rows[i * stride].
  const double* losses;  // Of those rows, in the same order.
  std::ptrdiff_t stride;
  std::vector<int> sizes;  // The number of rows at each cut.
  std::vector<Stretch> stretches;
};

// Finds the exact best stump at each cut of the stretches, in O(n log n) a column at worst.
class Sweep {
 public:
  Sweep(const Node& node, const std::vector<Bins>& bins, const Candidates& candidates,
        Monitor& monitor)
      : node_(node), bins_(bins), candidates_(candidates), monitor_(monitor) {}

  // The least loss of a leaf or stump at each cut of the stretches, capped at their limits.
  std::vector<double> least_losses(GrowingSide& side);

 private:
  // The stumps with given actions and a given side for missing values, and the ranges of root cuts
  // and of bins outside which their bounds rule them out.
  struct Box {
    int before;
    int after;
    bool missing_left;
    int first_cut = -1;  // Until a stump survives.
    int last_cut = -1;
    int first_bin = 0;
    int last_bin = 0;
  };

  bool is_live(const GrowingSide::Stretch& stretch, int column) const {
    return candidates_.by_column(stretch.candidate)[column][side_->side] < stretch.limit;
  }
  int row(int i) const { return side_->rows[i * side_->stride]; }
  const double* loss(int i) const { return side_->losses + i * side_->stride * node_.actions; }
  void try_leaves();
  void try_levels(int column);
  template <int kActions>
  void try_thresholds(int column);
  void bound_actions(int column, const GrowingSide::Stretch& stretch);
  void widen(int column, const GrowingSide::Stretch& stretch, Box& box, Box& mirror);
  void extend(int column, const GrowingSide::Stretch& stretch, int first_bin, int last_bin,
              Box& box);
  int number_cells(int first_code, unsigned span, int size);
  void try_box(int column, Box& box);

  const Node& node_;
  const std::vector<Bins>& bins_;
  const Candidates& candidates_;
  Monitor& monitor_;
  const GrowingSide* side_ = nullptr;
  std::vector<double> least_;   // By cut.
  std::vector<double> losses_;  // By bin and action, of the rows there throughout a stretch.
  std::vector<int> counts_;     // By bin, of the rows there by its end.
  std::vector<int> codes_;      // Of the rows that have joined, in their order.
  std::vector<double> by_action_;
  std::vector<Box> boxes_;
  std::vector<int> cell_of_code_;
  PrefixTree prefixes_;
};

}  // namespace safepolicy::tree

#endif
