#ifndef SAFEPOLICY_SEARCH_THRESHOLD_H
#define SAFEPOLICY_SEARCH_THRESHOLD_H

#include <cstdint>
#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "search/condition.h"
#include "search/constraint.h"

namespace safepolicy {

// When the condition is a branch of a tree: the leaf that each row reaches if the condition holds
// and if it fails, numbered from 0 across both sides. Empty where there is no minimum to keep.
struct LeafLimit {
  std::vector<int> if_holds;
  std::vector<int> if_fails;
  int leaves = 0;
  int min_leaf = 0;
};

struct Threshold {
  std::int64_t score = kNoScore;
  Condition condition;
  bool exact = true;  // false if a factor had too many levels to try every set of them
};

// The allowed condition on one column whose rows have the largest total score. Ties go to a
// constant, then to the earlier column.
Threshold best_threshold(const std::vector<Column>& columns, const std::vector<Totals>& rows,
                         const Constraint& constraint, const LeafLimit& limit, int threads,
                         Monitor& monitor);

}  // namespace safepolicy

#endif
