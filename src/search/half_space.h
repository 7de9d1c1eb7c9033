#ifndef SAFEPOLICY_SEARCH_HALF_SPACE_H
#define SAFEPOLICY_SEARCH_HALF_SPACE_H

#include <vector>

#include "common/monitor.h"

namespace safepolicy {

// Slopes b such that the rows with x'b above some cut have a large total score: a local optimum,
// since the problem is NP-hard in the number of terms. `terms` holds one vector per term. No term
// may be constant, and some score must differ from zero. `most_starts` is at least 2.
std::vector<double> good_half_space(const std::vector<std::vector<double>>& terms,
                                    const std::vector<double>& scores, int most_starts, int threads,
                                    Monitor& monitor);

}  // namespace safepolicy

#endif
