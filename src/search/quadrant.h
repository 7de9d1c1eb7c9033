#ifndef SAFEPOLICY_SEARCH_QUADRANT_H
#define SAFEPOLICY_SEARCH_QUADRANT_H

#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "search/condition.h"

namespace safepolicy {

// The two conditions whose common rows have the largest total score, in O(p^2 n log n). At most
// one column may fail can_list(). `to_beat` must be at least the score of the best single
// condition.
Conditions best_quadrant(const std::vector<Column>& columns, const std::vector<double>& scores,
                         double to_beat, int threads, Monitor& monitor);

// The search walks through the conditions on `outer`, and tracks the best one on `inner`.
struct ColumnPair {
  int outer;
  int inner;
  double score;
  int steps = 0;  // of the walk to the best quadrant; 0 if none beats `to_beat`
};

// The pairs, best first. With `best_only`, the scores of the others may be too low.
std::vector<ColumnPair> search_pairs(const std::vector<RankedColumn>& ranked,
                                     const std::vector<double>& scores, double to_beat,
                                     bool best_only, int threads, Monitor& monitor);

}  // namespace safepolicy

#endif
