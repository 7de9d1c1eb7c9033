#include "search/condition.h"

#include <algorithm>
#include <array>
#include <cstddef>

namespace safepolicy {

Condition as_condition(const int index, const Column& column, const RankedColumn& ranked,
                       const CodeSet& holds, const std::vector<bool>& present) {
  std::array<std::vector<int>, 2> rows;  // Where it fails, and where it holds.
  int lowest = ranked.code_count() - 1;
  for (int row = 0; row < column.size; ++row) {
    if (!present.empty() && !present[row]) continue;
    rows[holds[ranked.codes[row]] ? 1 : 0].push_back(row);
    lowest = std::min(lowest, ranked.codes[row]);
  }
  const bool left = holds[lowest];
  if (rows[0].empty() || rows[1].empty()) return {std::nullopt, left};
  return {describe_split(index, column, rows[left ? 1 : 0], rows[left ? 0 : 1]), left};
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
