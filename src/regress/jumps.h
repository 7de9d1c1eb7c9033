// Sharp changes, such as a rule that treats patients past a threshold. A smooth fit leaves
// residuals of opposite signs on the two sides of one, so their running sum peaks there.

#ifndef SAFEPOLICY_REGRESS_JUMPS_H_
#define SAFEPOLICY_REGRESS_JUMPS_H_

#include <vector>

#include "regress/sample.h"

namespace safepolicy::regress {

struct Jump {
  Factor first;
  Factor second;
  double sum;  // Of the residuals on one side of the jump, in absolute value.
};

// The likeliest threshold in a covariate that has more than two values.
Jump find_step(const Sample& sample, const std::vector<double>& residuals, std::size_t column);

// The likeliest pair of thresholds in two covariates, by a local search.
Jump find_corner(const Sample& sample, const std::vector<double>& residuals, std::size_t first,
                 std::size_t second);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_JUMPS_H_
