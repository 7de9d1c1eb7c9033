// How far a fit is trusted beyond the rows that support it. Outcomes that the fit has not seen
// decide: a covariate's tail tests the line through its bulk, and a study's outcomes bound what is
// predicted for its rows.

#ifndef SAFEPOLICY_REGRESS_EXTRAPOLATION_H_
#define SAFEPOLICY_REGRESS_EXTRAPOLATION_H_

#include <cstddef>

#include "regress/histogram.h"
#include "regress/model.h"

namespace safepolicy::regress {

struct Points {
  const double* x;
  const double* y;
  const double* weights;
  std::size_t size;
};

// The tails in which the least-squares line through the bulk predicts clearly better than it would
// if it stopped at the end of the bulk. A long tail passes if the outcome follows it. A code or a
// typing error fails, because the outcome does not.
Tails confirmed_tails(const Points& points, const Range& bulk);

// Mallows' weight, which bounds the leverage of a row in a confirmed tail. Noise usually grows
// along such a tail, and least squares would leave the slope to its last few rows.
double leverage_weight(double x, const Range& bulk, const Tails& tails);

// Keeps a value that departs from `fallback` by up to twice the `largest` departure observed.
// Beyond that it redescends to `fallback`, since the wilder a prediction is, the less it says.
double credible_value(double value, double fallback, double largest);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_EXTRAPOLATION_H_
