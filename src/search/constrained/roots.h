#ifndef SAFEPOLICY_SEARCH_CONSTRAINED_ROOTS_H
#define SAFEPOLICY_SEARCH_CONSTRAINED_ROOTS_H

#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "search/tree/cut.h"

namespace safepolicy {

// A cut, and a bound on the score of the trees of depth 2 that start with it.
struct Root {
  tree::Cut cut;
  double most;
};

struct Roots {
  // A list for each column and side of its missing values, with the most promising list first.
  // Each is in the order of its cuts.
  std::vector<std::vector<Root>> families;
  double most_of_rest;  // A bound for the roots that are not listed.
};

// The roots of the trees that score `least` or more with no constraint, or the best of them if they
// are many. It costs about one tree search.
Roots promising_roots(const std::vector<RankedColumn>& ranked, const std::vector<double>& scores,
                      double least, int min_leaf, int threads, Monitor& monitor);

}  // namespace safepolicy

#endif
