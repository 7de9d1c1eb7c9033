#ifndef SAFEPOLICY_SEARCH_CONDITION_H
#define SAFEPOLICY_SEARCH_CONDITION_H

#include <optional>
#include <vector>

#include "search/column.h"
#include "search/split.h"

namespace safepolicy {

// The most codes of an unordered factor, counting "missing", whose subsets are all tried.
inline constexpr int kMostListedCodes = 20;

// Holds on one side of a split. With no split, every row is on the left.
struct Condition {
  std::optional<Split> split;
  bool left = false;
};

// Whether a condition holds, for each code of a ranked column.
using CodeSet = std::vector<bool>;

// Values that these rows lack go with the larger side.
Condition as_condition(int index, const Column& column, const RankedColumn& ranked,
                       const CodeSet& holds);

// Passes through the threshold conditions on a column, from the empty one, by adding or removing
// one code at each step.
class ConditionWalk {
 public:
  // Every condition. An unordered column must have at most kMostListedCodes codes.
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
