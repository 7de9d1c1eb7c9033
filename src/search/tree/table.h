#ifndef SAFEPOLICY_SEARCH_TREE_TABLE_H
#define SAFEPOLICY_SEARCH_TREE_TABLE_H

#include <cstdint>
#include <vector>

#include "search/tree/cut.h"
#include "search/tree/effort.h"

namespace safepolicy::tree {

// Depth 2 where every column has few values. The sums over the rows that two cuts both send left
// give all four leaves of that pair, so one pass over the rows serves every tree.
//
// Neighbouring columns are packed into groups, and the rows that agree on all of a group's
// columns form an atom. The pass then costs a step for each pair of groups, not of columns.
class CutTable {
 public:
  // The table stays empty if a column has many cuts.
  explicit CutTable(const Node& node);

  // Whether it is quicker than screening, on this many rows.
  bool suits(int size) const;

  // The best split of the rows, whether or not a leaf is better. Its loss is infinite if none is
  // allowed.
  Solution best_split(const Rows& rows, const Effort& effort) const;

 private:
  // A cut sends left the atoms listed, and if it `extends` the cut before it, that one's too.
  struct Entry {
    Cut cut;
    bool extends;
    int first_added;
    int end_added;
  };
  struct Group {
    int first_column;
    int first_atom;
    int first_entry;
  };
  template <int kActions>
  class Pass;

  int group_count() const { return static_cast<int>(groups_.size()) - 1; }
  void add_cuts(const Rows& rows, int column, int place, int atoms);
  void find_atoms();

  const Node& node_;
  std::vector<Group> groups_;  // With one more to mark the end.
  std::vector<Entry> entries_;
  std::vector<int> added_;
  std::vector<std::uint16_t> atoms_;  // By row, then group.
};

}  // namespace safepolicy::tree

#endif
