#include "search/condition.h"

#include <algorithm>
#include <cstddef>
#include <limits>
#include <utility>

namespace safepolicy {
namespace {

void set_levels(Split& split, const Column& column, const RankedColumn& ranked, const CodeSet& left,
                const bool left_is_larger) {
  std::vector<bool> goes_left(column.levels + 1, left_is_larger);
  for (int row = 0; row < column.size; ++row) {
    const int code = ranked.codes[row];
    if (code < ranked.distinct) goes_left[static_cast<int>(column[row])] = left[code];
  }
  for (int level = 1; level <= column.levels; ++level) {
    if (goes_left[level]) split.left_levels.push_back(level);
  }
}

void set_cut(Split& split, const Column& column, const RankedColumn& ranked, const CodeSet& left) {
  split.right_min = std::numeric_limits<double>::infinity();
  split.left_max = -split.right_min;
  for (int row = 0; row < column.size; ++row) {
    const int code = ranked.codes[row];
    if (code == ranked.distinct) continue;
    if (left[code]) {
      split.left_max = std::max(split.left_max, column[row]);
    } else {
      split.right_min = std::min(split.right_min, column[row]);
    }
  }
}

}  // namespace

Condition as_condition(const int index, const Column& column, const RankedColumn& ranked,
                       const CodeSet& holds) {
  CodeSet left = holds;
  if (!holds[0]) left.flip();
  const auto left_size =
      std::count_if(ranked.codes.begin(), ranked.codes.end(), [&](int code) { return left[code]; });
  if (left_size == column.size) return {std::nullopt, holds[0]};
  const bool left_is_larger = 2 * left_size >= column.size;
  Split split;
  split.column = index;
  split.missing_left = ranked.has_missing ? left[ranked.distinct] : left_is_larger;
  if (ranked.unordered) {
    set_levels(split, column, ranked, left, left_is_larger);
  } else {
    set_cut(split, column, ranked, left);
  }
  return {std::move(split), holds[0]};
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

CodeSet ConditionWalk::after(const int steps) const {
  CodeSet holds(code_count_);
  for (int step = 0; step < steps; ++step) holds[changes_[step]].flip();
  return holds;
}

}  // namespace safepolicy
