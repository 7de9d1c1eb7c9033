#ifndef SAFEPOLICY_SEARCH_TREE_STUMP_H
#define SAFEPOLICY_SEARCH_TREE_STUMP_H

#include <vector>

#include "search/tree/cut.h"
#include "search/tree/pair.h"

namespace safepolicy::tree {

// The losses and the number of rows at each code of a column.
class Tally {
 public:
  Tally(int cells, int actions)
      : actions_(actions), losses_(static_cast<std::size_t>(cells) * actions), counts_(cells) {}

  void reserve(std::size_t cells) {
    losses_.reserve(cells * actions_);
    counts_.reserve(cells);
  }
  int new_cell() {
    for (int action = 0; action < actions_; ++action) losses_.push_back(0);
    counts_.push_back(0);
    return cells() - 1;
  }
  void add(int cell, const double* loss, int count = 1) {
    add_values(&losses_[static_cast<std::size_t>(cell) * actions_], loss, actions_);
    counts_[cell] += count;
  }

  int cells() const { return static_cast<int>(counts_.size()); }
  int actions() const { return actions_; }
  int count(int cell) const { return counts_[cell]; }
  double loss(int cell, int action) const {
    return losses_[static_cast<std::size_t>(cell) * actions_ + action];
  }
  int total_count() const;
  std::vector<double> total_losses() const;

 private:
  int actions_;
  std::vector<double> losses_;
  std::vector<int> counts_;
};

// The best single split on one column, from a tally with a cell for each code and a last one for
// missing values. If none has a loss below `limit`, the result is a leaf with that loss.
Solution best_stump(const Node& node, int column, const Tally& tally, double limit);

// The same for some rows, none of them ghosts.
Solution best_stump(const Node& node, int column, const Rows& rows, double limit);

}  // namespace safepolicy::tree

#endif
