// Score tests of terms that a design lacks. Each statistic is (sum r b)^2 / sum (r b)^2 for
// weighted residuals r and the term's values b: chi-squared on one degree of freedom if the term is
// useless, whatever the residuals' variances, and never made large by one wild outcome.

#ifndef SAFEPOLICY_REGRESS_SCORES_H_
#define SAFEPOLICY_REGRESS_SCORES_H_

#include <vector>

#include "common/runner.h"
#include "regress/sample.h"

namespace safepolicy::regress {

class ScoreTests {
 public:
  ScoreTests(const Sample& sample, std::vector<double> weighted_residuals);

  double line(std::size_t column) const;
  // One for each of the column's basis functions.
  std::vector<double> spline(std::size_t column) const;
  // For j > k, the product of factors[j] and factors[k] is at j + k * factors.size().
  std::vector<double> products(const std::vector<Factor>& factors, const Runner& runner) const;

  // For a sum of residuals that has about this share of the variance of a sum over all rows.
  double partial_sum(double sum, double share) const;

  const std::vector<double>& residuals() const { return residuals_; }

 private:
  double statistic(double sum, double squares, double mean_square) const;

  const Sample& sample_;
  std::vector<double> residuals_;
  double residual_squares_;
  double largest_;
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_SCORES_H_
