#ifndef SAFEPOLICY_SEARCH_TREE_SCREEN_PAIRS_H
#define SAFEPOLICY_SEARCH_TREE_SCREEN_PAIRS_H

#include "common/monitor.h"
#include "search/tree/incumbent.h"

namespace safepolicy::tree {

// Offers the best tree of depth 2 whose root splits a factor, without trying its sets of levels.
// Given both subtrees, each level takes the better one, so the search is over pairs of subtrees.
void screen_pairs(const Node& node, const CutFamily& root, Incumbent& incumbent, Monitor& monitor);

// Roughly how many of a factor's sets of levels could be screened in the time that this takes.
double pairs_cost_in_sets(const Node& node, int column);

// Whether it is the method for a factor of which this many levels occur.
bool suits_pairs(const Node& node, int column, int levels);

}  // namespace safepolicy::tree

#endif
