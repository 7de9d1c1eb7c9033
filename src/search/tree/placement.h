#ifndef SAFEPOLICY_SEARCH_TREE_PLACEMENT_H
#define SAFEPOLICY_SEARCH_TREE_PLACEMENT_H

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "common/monitor.h"
#include "search/tree/cut.h"

namespace safepolicy::tree {

// Sends each level of a factor to one of two given subtrees, so that every leaf has its minimum
// size and the loss is least. The leaves of side s are numbered 2s and 2s + 1.
class Placement {
 public:
  // What a level brings to a leaf if it goes to that leaf's side. `extra` is its loss there beyond
  // that on its better side.
  struct Share {
    double extra;
    int rows;
  };

  Placement(int levels, int min_leaf, Monitor& monitor)
      : shares_(levels), min_leaf_(min_leaf), monitor_(monitor) {}

  Share& share(int level, int leaf) { return shares_[level][leaf]; }

  // A lower bound on the least extra loss. It stays one if the shares are optimistic.
  double bound();

  // The least extra loss and the levels that go left, or `budget` if none is below that. On a side
  // that `parts_levels`, a level joins one of the two leaves instead of both.
  std::pair<double, LevelSet> best(std::array<bool, 2> parts_levels, double budget);

 private:
  using Needs = std::array<int, 4>;  // The rows that each leaf still lacks.

  double cost_to_fill(int leaf, int need, int levels);
  double bound(const Needs& needs, int levels);
  void place(int levels, const Needs& needs, double extra, LevelSet left);

  std::vector<std::array<Share, 4>> shares_;
  int min_leaf_;
  Monitor& monitor_;
  std::array<bool, 2> parts_levels_{};
  std::pair<double, LevelSet> best_;
  std::map<std::pair<int, Needs>, double> reached_;  // The least extra loss seen in each state.
  std::vector<Share> costly_;
};

}  // namespace safepolicy::tree

#endif
