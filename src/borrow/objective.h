// The estimated mean squared error of a borrowed effect estimate, as a function of its weight
// (Wu et al., 2025). The share borrowed at a row is 1 - w = logistic(theta_0 + features * slopes).
#ifndef SAFEPOLICY_BORROW_OBJECTIVE_H
#define SAFEPOLICY_BORROW_OBJECTIVE_H

#include <RcppArmadillo.h>

#include <vector>

#include "borrow/features.h"
#include "common/monitor.h"

namespace safepolicy {

// Some of the features, clipped so that one far-out row cannot set a weight's peak.
arma::mat tilt_features(const Features& features, const arma::uvec& columns);

// 1 - w at each row, for theta = (intercept, slopes).
arma::vec borrowed_share(const arma::mat& features, const arma::vec& theta);

// One of the independent samples. Its part of the estimate is sum(effect + share * gap).
struct BorrowSample {  // NOLINT(bugprone-exception-escape): Armadillo's moves may allocate.
  arma::mat features;
  arma::vec weight;    // Sums to one.
  arma::vec effect;    // Weighted and centred terms of the experiment-only estimate.
  arma::vec gap;       // Weighted terms that borrowing in full would add.
  arma::uvec cluster;  // Numbered from zero, at least two; empty if the rows are independent.
};

// The terms that are switched on. Each method is one setting.
struct BorrowCriterion {
  bool counts_bias;
  double bias_quantile;      // Standard errors added to the estimated bias.
  double variance_quantile;  // Standard errors added to the estimated variance.
  double ridge;              // Penalty on the squared slopes.
};

struct ValueAndGradient {  // NOLINT(bugprone-exception-escape)
  double value;
  arma::vec gradient;
};

// bias_U^2 + Var_U + ridge * |slopes|^2 at theta = (intercept, slopes).
ValueAndGradient borrow_objective(const std::vector<BorrowSample>& samples,
                                  const BorrowCriterion& criterion, const arma::vec& theta);

// The best local minimum from the columns of `starts`. Borrowing nothing is always a candidate,
// and has an intercept of minus infinity.
arma::vec borrow_optimum(const std::vector<BorrowSample>& samples, const BorrowCriterion& criterion,
                         const arma::mat& starts, Monitor& monitor);

}  // namespace safepolicy

#endif
