#ifndef SAFEPOLICY_SEARCH_TREE_SCREEN_LEVELS_H
#define SAFEPOLICY_SEARCH_TREE_SCREEN_LEVELS_H

#include <vector>

#include "common/monitor.h"
#include "search/tree/bins.h"
#include "search/tree/incumbent.h"

namespace safepolicy::tree {

constexpr int kSetsPerBatch = 2048;

// Offers the best tree of depth 2 whose root is in one batch of a factor's sets of levels, from
// number `first_set` on. Every set is a candidate.
void screen_levels(const Node& node, const std::vector<Bins>& bins, const CutFamily& family,
                   int first_set, Incumbent& incumbent, Monitor& monitor);

}  // namespace safepolicy::tree

#endif
