#ifndef SAFEPOLICY_SEARCH_TREE_BRANCH_H
#define SAFEPOLICY_SEARCH_TREE_BRANCH_H

#include <functional>

#include "search/tree/effort.h"
#include "search/tree/incumbent.h"

namespace safepolicy::tree {

// The best subtree on some rows if its loss is below the limit, and otherwise any loss that is not.
using SolveSide = std::function<Solution(const Rows& rows, double limit)>;

// Offers the best tree of this depth whose two subtrees come from `solve`, by branch and bound
// over root cuts.
void branch_and_bound(const Node& node, const Rows& rows, int depth, const SolveSide& solve,
                      Incumbent& incumbent, const Effort& effort);

}  // namespace safepolicy::tree

#endif
