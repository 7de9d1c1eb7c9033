// Score tests of terms that a design lacks. Each statistic is (sum r b)^2 / sum (r b)^2 for
// weighted residuals r and the term's values b: chi-squared on one degree of freedom if the term is
// useless, whatever the residuals' variances, and never made large by one wild outcome.

#ifndef SAFEPOLICY_REGRESS_SCORES_H_
#define SAFEPOLICY_REGRESS_SCORES_H_

#include <vector>

#include "regress/runner.h"
#include "regress/sample.h"

namespace safepolicy::regress {

struct ScoreTests {
  double line(std::size_t column) const;
  // One for each of the column's basis functions.
  std::vector<double> spline(std::size_t column) const;
  // For j > k, the product of columns[j] and columns[k] is at j + k * columns.size().
  std::vector<double> products(const std::vector<std::size_t>& columns, const Runner& runner) const;

  const Sample& sample;
  std::vector<double> residuals;
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_SCORES_H_
