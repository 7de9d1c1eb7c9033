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

  void add(int cell, const double* loss) {
    add_values(&losses_[static_cast<std::size_t>(cell) * actions_], loss, actions_);
    ++counts_[cell];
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

// The same for the rows from `first` to `last`.
Solution best_stump(const Node& node, int column, const int* first, const int* last, double limit);

}  // namespace safepolicy::tree

#endif
