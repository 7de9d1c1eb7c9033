#include "search/condition.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

namespace safepolicy {
namespace {

// A row's value, and whether it goes left.
using Placed = std::pair<double, bool>;

void set_levels(Split& split, const int levels, const std::vector<Placed>& observed,
                const bool left_is_larger) {
  std::vector<bool> goes_left(levels + 1, left_is_larger);
  for (const auto& [level, left] : observed) goes_left[static_cast<int>(level)] = left;
  for (int level = 1; level <= levels; ++level) {
    if (goes_left[level]) split.left_levels.push_back(level);
  }
}

void set_cut(Split& split, const std::vector<Placed>& observed) {
  split.right_min = std::numeric_limits<double>::infinity();
  split.left_max = -split.right_min;
  for (const auto& [value, left] : observed) {
    if (left) {
      split.left_max = std::max(split.left_max, value);
    } else {
      split.right_min = std::min(split.right_min, value);
    }
  }
}

}  // namespace

std::vector<RankedColumn> rank_each(const std::vector<Column>& columns, const int threads,
                                    Monitor& monitor) {
  std::vector<RankedColumn> ranked(columns.size());
  monitor.run_tasks(static_cast<int>(columns.size()), threads,
                    [&](const int index, int) { ranked[index] = rank_column(columns[index]); });
  return ranked;
}

Condition as_condition(const int index, const Column& column, const RankedColumn& ranked,
                       const CodeSet& holds, const std::vector<bool>& present) {
  std::vector<int> rows;
  int lowest = ranked.code_count() - 1;
  for (int row = 0; row < column.size; ++row) {
    if (!present.empty() && !present[row]) continue;
    rows.push_back(row);
    lowest = std::min(lowest, ranked.codes[row]);
  }
  std::vector<Placed> observed;
  std::size_t left_size = 0;
  for (const int row : rows) {
    const bool left = holds[ranked.codes[row]] == holds[lowest];
    left_size += static_cast<std::size_t>(left);
    if (ranked.codes[row] < ranked.distinct) observed.emplace_back(column[row], left);
  }
  if (left_size == rows.size()) return {std::nullopt, holds[lowest]};
  const bool left_is_larger = 2 * left_size >= rows.size();
  Split split;
  split.column = index;
  split.missing_left =
      observed.size() < rows.size() ? holds[ranked.distinct] == holds[lowest] : left_is_larger;
  if (ranked.unordered) {
    set_levels(split, column.levels, observed, left_is_larger);
  } else {
    set_cut(split, observed);
  }
  return {std::move(split), holds[lowest]};
}

ConditionWalk::ConditionWalk(const RankedColumn& column) : code_count_(column.code_count()) {
  if (column.unordered) {
    // A Gray code: the changes for k codes are those for k - 1, then code k, then those again.
    for (int code = 0; code < code_count_; ++code) {
      const std::size_t known = changes_.size();
      changes_.resize(2 * known + 1, code);
      std::copy_n(changes_.begin(), known, changes_.end() - static_cast<std::ptrdiff_t>(known));
    }
    return;
  }
  // Adding the values in order gives the lower sets; removing them in order gives the upper sets.
  for (int pass = 0; pass < (column.has_missing ? 4 : 2); ++pass) {
    if (pass == 2) changes_.push_back(column.distinct);
    for (int code = 0; code < column.distinct; ++code) changes_.push_back(code);
  }
}

ConditionWalk::ConditionWalk(const std::vector<int>& order)
    : code_count_(static_cast<int>(order.size())), changes_(order) {
  changes_.insert(changes_.end(), order.begin(), order.end());
}

ConditionWalk ConditionWalk::halved() const {
  ConditionWalk half = *this;
  half.changes_.resize(changes_.size() / 2);
  return half;
}

CodeSet ConditionWalk::after(const int steps) const {
  CodeSet holds(code_count_);
  for (int step = 0; step < steps; ++step) holds[changes_[step]].flip();
  return holds;
}

}  // namespace safepolicy
