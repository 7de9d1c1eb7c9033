// Cross-fits an observational study's three models together. Wherever the propensity and the
// outcome models miss the same pattern, it becomes a covariate of all three.

#ifndef SAFEPOLICY_CONFOUNDING_JOINT_H_
#define SAFEPOLICY_CONFOUNDING_JOINT_H_

#include <array>

#include "confounding/models.h"

namespace safepolicy::confounding {

struct JointFits {
  Predictions predictions;  // Each row's are from fits to the other folds.
  // For each arm, the jackknife's covariance of the outcome model's error with the propensity's.
  std::array<Values, 2> covariances;
};

// All weights must be positive. Only a fit that is asked to `debias` has covariances.
JointFits cross_fit_jointly(const regress::Data& data, const Sources& sources,
                            const double* treated, const regress::Folds& folds, bool debias,
                            const Runner& runner);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_JOINT_H_
