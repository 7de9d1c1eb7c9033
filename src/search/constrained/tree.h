#ifndef SAFEPOLICY_SEARCH_CONSTRAINED_TREE_H
#define SAFEPOLICY_SEARCH_CONSTRAINED_TREE_H

#include <cstdint>
#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "search/condition.h"
#include "search/constraint.h"

namespace safepolicy {

// The best allowed tree of depth 2 that beats `to_beat`: its root, then whom it treats where the
// root holds, then where it fails. Only the trees that `lagrangian` cannot rule out are listed.
Conditions best_constrained_tree(const std::vector<Column>& columns,
                                 const std::vector<Totals>& rows, const Constraint& constraint,
                                 const Lagrangian& lagrangian, int min_leaf, std::int64_t to_beat,
                                 int threads, Monitor& monitor);

}  // namespace safepolicy

#endif
