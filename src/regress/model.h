// A fitted regression: all that prediction needs, and nothing of the training rows.

#ifndef SAFEPOLICY_REGRESS_MODEL_H_
#define SAFEPOLICY_REGRESS_MODEL_H_

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/matrix.h"

namespace safepolicy::regress {

// Takes a covariate to its standard form z, which is held within limits.
struct Scaling {
  double lower = 0;
  double upper = 0;
  double centre = 0;
  double factor = 0;

  double operator()(double x) const {
    return (std::min(std::max(x, lower), upper) - centre) * factor;
  }
};

// For each end of a covariate, whether the outcome was seen to follow its line there.
struct Tails {
  bool lower = false;
  bool upper = false;
};

// A function of one z, linear between its knots and constant beyond them.
struct Curve {
  std::size_t column;
  std::vector<double> knots;
  std::vector<double> values;

  double operator()(double z) const;
};

// One z, held within limits and centred.
struct Ramp {
  std::size_t column;
  Scaling shape;
};

struct Product {
  Ramp first;
  Ramp second;
  double coefficient;
};

// The prediction is offset + span * link, or offset + span * logistic(link).
struct Model {
  bool logistic = false;
  double offset = 0;
  double span = 0;
  double intercept = 0;
  std::vector<Scaling> scalings;
  std::vector<double> slopes;
  std::vector<Curve> curves;
  std::vector<Product> products;
  std::vector<Tails> tails;  // Only predict_study_rows() reads these, so they are not saved.
};

// Writes the prediction for each of `rows` at the same position in `out`. With `log_odds`, a
// logistic model gives its link.
void predict(const Model& model, const MatrixView& x, const Rows& rows, bool log_odds, double* out);

std::vector<double> predict_all(const Model& model, const MatrixView& x, bool log_odds);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_MODEL_H_
