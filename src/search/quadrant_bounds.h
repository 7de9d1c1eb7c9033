#ifndef SAFEPOLICY_SEARCH_QUADRANT_BOUNDS_H
#define SAFEPOLICY_SEARCH_QUADRANT_BOUNDS_H

#include <vector>

#include "common/column.h"
#include "common/monitor.h"

namespace safepolicy {

// Element [a][b] bounds the score of the quadrants on columns a and b. It is infinite if column a
// is an unordered factor.
std::vector<std::vector<double>> quadrant_bounds(const std::vector<RankedColumn>& ranked,
                                                 const std::vector<double>& scores, int threads,
                                                 Monitor& monitor);

}  // namespace safepolicy

#endif
