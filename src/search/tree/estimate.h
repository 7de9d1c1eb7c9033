#ifndef SAFEPOLICY_SEARCH_TREE_ESTIMATE_H
#define SAFEPOLICY_SEARCH_TREE_ESTIMATE_H

#include "search/tree/node.h"

namespace safepolicy::tree {

// A rough guess for one thread on pure noise, where the bounds leave about sqrt(n) thresholds of
// a column. Each of the `above` splits already made is taken to halve the rows.
double expected_seconds(const Node& node, int depth, int above = 0);

}  // namespace safepolicy::tree

#endif
