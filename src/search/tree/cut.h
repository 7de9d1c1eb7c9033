#ifndef SAFEPOLICY_SEARCH_TREE_CUT_H
#define SAFEPOLICY_SEARCH_TREE_CUT_H

#include <array>
#include <bitset>
#include <memory>
#include <vector>

#include "search/tree/node.h"

namespace safepolicy::tree {

// The most levels of an unordered factor, counting "missing" as one, and the most whose sets can be
// listed, as they are above the last two splits of a tree.
constexpr int kMostLevels = 256;
constexpr int kMostLevelsListed = 31;
using LevelSet = std::bitset<kMostLevels>;

// A split in terms of a column's codes.
struct Cut {
  int column = -1;
  int last = -1;  // An ordered column sends the codes up to this one left.
  bool missing_left = false;
  LevelSet levels;  // An unordered one sends these codes left.

  bool sends_left(const RankedColumn& ranked, int code) const {
    if (ranked.unordered) return levels[code];
    return code == ranked.distinct ? missing_left : code <= last;
  }
};

using Side = int;  // Not an enum, because it also picks the lane of a Pair.
constexpr Side kLeft = 0;
constexpr Side kRight = 1;
inline Side opposite(Side side) { return side == kLeft ? kRight : kLeft; }

// The rows that `sure` sends to one side, and as ghosts those that only `possible` does.
Rows rows_on_side(const Node& node, const Rows& rows, Side side, const Cut& sure,
                  const Cut& possible);

// The cuts of one column, with its missing values on one side. Cut i of an ordered column sends
// codes[0], ..., codes[i] left; that of a factor sends the codes at the set bits of i.
struct CutFamily {
  int column = 0;
  bool unordered = false;
  bool missing_left = false;
  std::vector<int> codes;

  int size() const;
  Cut cut(int index) const;
};

// The families, two at most, in which a column can part these rows.
std::vector<CutFamily> cut_families(const Node& node, const Rows& rows, int column);

// A tree and its loss. A split without `children` has the best stumps or leaves below it.
struct Solution {
  double loss = 0;
  Cut cut;
  std::shared_ptr<const std::array<Solution, 2>> children;

  bool is_leaf() const { return cut.column < 0; }
};

inline Solution join(const Node& node, const Cut& cut, const std::array<Solution, 2>& sides) {
  return {sides[kLeft].loss + sides[kRight].loss + node.split_cost, cut,
          std::make_shared<std::array<Solution, 2>>(sides)};
}

}  // namespace safepolicy::tree

#endif
