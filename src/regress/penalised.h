#ifndef SAFEPOLICY_REGRESS_PENALISED_H_
#define SAFEPOLICY_REGRESS_PENALISED_H_

#include "common/runner.h"
#include "regress/design.h"

namespace safepolicy::regress {

// Fits the design's coefficients by penalised likelihood, and its penalties by restricted maximum
// likelihood. A logistic fit alternates the two on its quadratic expansion. It stops once a further
// step would lower the deviance by less than about `tolerance`.
void fit_penalised(Design& design, double tolerance, const Runner& runner);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_PENALISED_H_
