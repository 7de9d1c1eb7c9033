#ifndef SAFEPOLICY_SEARCH_QUADRANT_H
#define SAFEPOLICY_SEARCH_QUADRANT_H

#include <cstdint>
#include <vector>

#include "search/column.h"
#include "search/condition.h"
#include "search/constraint.h"
#include "search/monitor.h"

namespace safepolicy {

struct Quadrant {
  std::vector<Condition> conditions;  // two, or none if no quadrant beats `to_beat`
  bool exact = true;
};

// The two conditions whose common rows have the largest total score, in O(p^2 n log n). At most
// one unordered column may have more than kMostListedCodes codes. `to_beat` must be at least the
// score of the best single condition.
Quadrant best_quadrant(const std::vector<Column>& columns, const std::vector<double>& scores,
                       double to_beat, int threads, Monitor& monitor);

// The same under a constraint, by branch and bound. It is not exact if an unordered column has more
// than kMostListedCodes codes, or if it gives up after a fixed amount of work.
Quadrant best_quadrant_within(const std::vector<Column>& columns, const std::vector<Totals>& rows,
                              const Constraint& constraint, std::int64_t to_beat, Monitor& monitor);

}  // namespace safepolicy

#endif
