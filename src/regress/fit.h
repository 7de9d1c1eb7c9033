// Penalised regression, logistic if the training outcomes take two values.

#ifndef SAFEPOLICY_REGRESS_FIT_H_
#define SAFEPOLICY_REGRESS_FIT_H_

#include "regress/model.h"
#include "regress/runner.h"
#include "regress/sample.h"

namespace safepolicy::regress {

// Fits to `rows`, whose weights are positive, and reads nothing of the other rows. A model that is
// not `flexible` has only straight lines.
Model fit(const Data& data, const Rows& rows, bool flexible, const Runner& runner);

// Writes each row's prediction from a fit to the `training` rows of the other folds. Folds are
// numbered from 1 to `folds`.
void cross_predict(const Data& data, const Rows& training, const int* fold, std::size_t folds,
                   bool flexible, const Runner& runner, double* out);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_FIT_H_
