#ifndef SAFEPOLICY_SEARCH_CONSTRAINED_QUADRANT_H
#define SAFEPOLICY_SEARCH_CONSTRAINED_QUADRANT_H

#include <cstdint>
#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "search/condition.h"
#include "search/constraint.h"

namespace safepolicy {

// The best allowed quadrant that beats `to_beat`, by branch and bound on the pairs of columns that
// `lagrangian` cannot rule out.
Conditions best_constrained_quadrant(const std::vector<Column>& columns,
                                     const std::vector<Totals>& rows, const Constraint& constraint,
                                     const Lagrangian& lagrangian, std::int64_t to_beat,
                                     int threads, Monitor& monitor);

}  // namespace safepolicy

#endif
