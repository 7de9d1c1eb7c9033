#ifndef SAFEPOLICY_SEARCH_TREE_SCREEN_H
#define SAFEPOLICY_SEARCH_TREE_SCREEN_H

#include "search/tree/effort.h"
#include "search/tree/incumbent.h"

namespace safepolicy::tree {

// Offers the best tree of depth 2 on any columns. Histograms bound the root cuts a bin at a time,
// and only the few cuts and columns that survive are searched row by row. Every root cut whose best
// tree is below the incumbent's limit is offered, so a shortlist misses none.
void search_by_screening(const Node& node, Incumbent& incumbent, const Effort& effort);

}  // namespace safepolicy::tree

#endif
