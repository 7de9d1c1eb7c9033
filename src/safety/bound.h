#ifndef SAFEPOLICY_SAFETY_BOUND_H
#define SAFEPOLICY_SAFETY_BOUND_H

#include <vector>

namespace safepolicy::safety {

// An independent row or cluster: its weighted total, and its weight, which is positive.
struct Unit {
  double total;
  double weight;
};

// A lower quantile of sum(E * total) / sum(E * weight) over independent exponential multipliers E,
// which is the Bayesian bootstrap of the mean. `critical` is the size of the normal quantile at the
// same level. A saddlepoint approximation stands in for the draws, so nothing is random.
double bootstrap_quantile(const std::vector<Unit>& units, double critical);

}  // namespace safepolicy::safety

#endif
