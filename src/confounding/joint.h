// Cross-fits an observational study's models together. Each arm has an outcome model and a
// propensity. Patterns that both miss become covariates of every model.

#ifndef SAFEPOLICY_CONFOUNDING_JOINT_H_
#define SAFEPOLICY_CONFOUNDING_JOINT_H_

#include "confounding/fixed_effects.h"

namespace safepolicy::confounding {

// Each row's predictions are from fits to the other folds.
struct ArmFit {
  Values propensity;
  Values outcome;
  Values covariance;  // Of the two models' errors, by the jackknife. Empty without `debias`.
};

// Each row's arm, numbered from 1 to `count`.
struct Arms {
  const int* of_row;
  std::size_t count;
};

// All weights must be positive, and each of two or more arms must have rows in two folds. With over
// two arms, each propensity is fitted against the rest, so they need not sum to 1.
std::vector<ArmFit> cross_fit_jointly(const regress::Data& data, const Sources& sources,
                                      const Arms& arms, const regress::Folds& folds, bool debias,
                                      const Runner& runner);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_JOINT_H_
