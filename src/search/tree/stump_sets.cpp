#include "search/tree/stump_sets.h"

#include <algorithm>

namespace safepolicy::tree {

StumpSets::StumpSets(const Node& node, const CutFamily& root)
    : node_(node),
      root_column_(root.column),
      level_of_row_(node.size),
      by_level_(static_cast<int>(root.codes.size()), node.actions) {
  std::array<int, kMostLevels> level_of_code{};
  for (int level = 0; level < by_level_.cells(); ++level) level_of_code[root.codes[level]] = level;
  for (int row = 0; row < node.size; ++row) {
    level_of_row_[row] = level_of_code[node.columns[root.column].codes[row]];
    by_level_.add(level_of_row_[row], node.loss(row));
  }
  for (const RankedColumn& column : node.columns) sorted_.push_back(sort_rows(column));
}

std::vector<StumpSet> StumpSets::all() const {
  std::vector<StumpSet> sets;
  for (int a = 0; a < node_.actions; ++a) {
    sets.push_back(leaf(a));
    for (int b = 0; b < a; ++b) {
      for (int column = 0; column < node_.column_count(); ++column) {
        add_stumps(column, a, b, sets);
        if (!node_.columns[column].unordered) add_stumps(column, b, a, sets);
      }
    }
  }
  return sets;
}

// All its rows are open, so that they count towards the leaves on both sides of its absent cut.
StumpSet StumpSets::leaf(int action) const {
  StumpSet set{-1, action, action};
  for (int level = 0; level < by_level_.cells(); ++level) {
    set.losses.push_back(by_level_.loss(level, action));
    set.rows_open.push_back(by_level_.count(level));
  }
  set.rows_before.resize(set.losses.size());
  set.least = set.losses;
  return set;
}

void StumpSets::add_stumps(int column, int before, int after, std::vector<StumpSet>& sets) const {
  const RankedColumn& ranked = node_.columns[column];
  StumpSet set = leaf(after);
  set.column = column;
  set.before = before;
  sets.push_back(opened(set, 0, ranked.unordered ? ranked.code_count() : ranked.distinct));
  if (column == root_column_) sets.back().end = 0;
  if (ranked.unordered || !ranked.has_missing) return;
  move_before(set, ranked.distinct, ranked.distinct + 1);
  sets.push_back(opened(std::move(set), 0, ranked.distinct));
}

// The halves differ on where one code goes: the middle one, or a factor's first.
std::vector<StumpSet> StumpSets::halve(const StumpSet& set) const {
  const bool unordered = node_.columns[set.column].unordered;
  const int code = unordered ? set.first : set.first + (set.end - set.first) / 2;
  std::vector<StumpSet> halves;
  halves.push_back(unordered ? opened(set, code + 1, set.end) : opened(set, set.first, code));
  StumpSet moved = set;
  move_before(moved, set.first, code + 1);
  halves.push_back(opened(std::move(moved), code + 1, set.end));
  return halves;
}

void StumpSets::move_before(StumpSet& set, int first_code, int end_code) const {
  const SortedRows& sorted = sorted_[set.column];
  for (int i = sorted.starts[first_code]; i < sorted.starts[end_code]; ++i) {
    const int row = sorted.rows[i];
    set.losses[level_of_row_[row]] += node_.loss(row)[set.before] - node_.loss(row)[set.after];
    ++set.rows_before[level_of_row_[row]];
  }
}

StumpSet StumpSets::opened(StumpSet set, int first, int end) const {
  const SortedRows& sorted = sorted_[set.column];
  const bool unordered = node_.columns[set.column].unordered;
  set.first = first;
  set.end = end;
  set.breadth = sorted.starts[end] - sorted.starts[first];
  set.least = set.losses;
  fill_zeros(set.rows_open, set.losses.size());
  std::vector<double> running = set.losses;
  for (int code = first; code < end; ++code) {
    for (int i = sorted.starts[code]; i < sorted.starts[code + 1]; ++i) {
      const int row = sorted.rows[i];
      running[level_of_row_[row]] += node_.loss(row)[set.before] - node_.loss(row)[set.after];
      ++set.rows_open[level_of_row_[row]];
    }
    for (int i = sorted.starts[code]; i < sorted.starts[code + 1]; ++i) {
      const int level = level_of_row_[sorted.rows[i]];
      set.least[level] = std::min(set.least[level], running[level]);
    }
    if (unordered) running = set.least;
  }
  return set;
}

}  // namespace safepolicy::tree
