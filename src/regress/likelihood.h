// Passes over the training rows at a design's present coefficients.

#ifndef SAFEPOLICY_REGRESS_LIKELIHOOD_H_
#define SAFEPOLICY_REGRESS_LIKELIHOOD_H_

#include <vector>

#include "common/runner.h"
#include "regress/design.h"

namespace safepolicy::regress {

// Near the coefficients, the deviance is deviance - 2 score'step + step'information step.
struct Expansion {
  double deviance;
  std::vector<double> score;
  std::vector<double> information;  // Square and symmetric.
};

Expansion expand_deviance(const Design& design, const Runner& runner);

// Each row's weight times its outcome less its fitted mean.
std::vector<double> weighted_residuals(const Design& design, const Runner& runner);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_LIKELIHOOD_H_
