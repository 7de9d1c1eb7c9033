#ifndef SAFEPOLICY_SEARCH_TREE_STUMP_SETS_H
#define SAFEPOLICY_SEARCH_TREE_STUMP_SETS_H

#include <vector>

#include "search/tree/stump.h"

namespace safepolicy::tree {

// Stumps on one column that give the action `before` to the rows of some codes and `after` to the
// rest. They differ only on the open codes, from `first` up to `end`: any prefix of those can be
// before the cut or, for a factor, any subset. The vectors are by level of the root's factor.
struct StumpSet {
  int column;  // -1 for a leaf.
  int before;
  int after;
  int first = 0;
  int end = 0;
  std::vector<double> losses{};    // With every open code after the cut.
  std::vector<int> rows_before{};  // Likewise.
  std::vector<int> rows_open{};
  std::vector<double> least{};  // The loss of each level under its own best stump of the set.
  int breadth = 0;              // The sum of `rows_open`.
  std::vector<StumpSet> halves{};

  bool is_single() const { return first == end; }
  int splits() const { return column < 0 ? 0 : 1; }
};

// Makes the sets of subtrees below a root that splits a factor. Level i is the factor's codes[i].
class StumpSets {
 public:
  StumpSets(const Node& node, const CutFamily& root);

  // Every leaf and stump. The stumps on the root's own factor with two given actions count as a
  // single one, which gives each level either action.
  std::vector<StumpSet> all() const;
  std::vector<StumpSet> halve(const StumpSet& set) const;

  const Tally& by_level() const { return by_level_; }

 private:
  StumpSet leaf(int action) const;
  void add_stumps(int column, int before, int after, std::vector<StumpSet>& sets) const;
  void move_before(StumpSet& set, int first_code, int end_code) const;
  StumpSet opened(StumpSet set, int first, int end) const;

  const Node& node_;
  int root_column_;
  std::vector<int> level_of_row_;
  Tally by_level_;
  std::vector<SortedRows> sorted_;  // By column.
};

}  // namespace safepolicy::tree

#endif
