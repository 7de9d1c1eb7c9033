#ifndef SAFEPOLICY_SEARCH_CONDITION_H
#define SAFEPOLICY_SEARCH_CONDITION_H

#include <optional>
#include <vector>

#include "common/column.h"
#include "search/split.h"

namespace safepolicy {

// The most codes of an unordered factor, counting "missing", whose subsets are all tried.
inline constexpr int kMostListedCodes = 20;

inline bool can_list(const RankedColumn& column) {
  return !column.unordered || column.code_count() <= kMostListedCodes;
}

// Holds on one side of a split. With no split, every row is on the left.
struct Condition {
  std::optional<Split> split;
  bool left = false;
};

// The conditions of the best rule, or none if it does not beat the score that a search was given.
struct Conditions {
  std::vector<Condition> list;
  bool exact = true;  // false if the search gave up, or a factor had too many levels to list
};

// Whether a condition holds, for each code of a ranked column.
using CodeSet = std::vector<bool>;

// For the `present` rows, or all if that is empty. Values that they lack go with the larger side.
Condition as_condition(int index, const Column& column, const RankedColumn& ranked,
                       const CodeSet& holds, const std::vector<bool>& present = {});

// Passes through the threshold conditions on a column, from the empty one, by adding or removing
// one code at each step.
class ConditionWalk {
 public:
  // Every condition, for a column that can_list().
  explicit ConditionWalk(const RankedColumn& column);

  // Only the sets that begin or end `order`, which lists all the codes.
  explicit ConditionWalk(const std::vector<int>& order);

  // Calls step(code, sign) for each change, with sign 1 to add the code and -1 to remove it.
  template <typename Step>
  void run(Step step) const {
    std::vector<signed char> sign(code_count_, 1);
    for (const int code : changes_) {
      step(code, static_cast<int>(sign[code]));
      sign[code] = static_cast<signed char>(-sign[code]);
    }
  }

  CodeSet after(int steps) const;

 private:
  int code_count_;
  std::vector<int> changes_;
};

}  // namespace safepolicy

#endif
