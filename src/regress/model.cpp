#include "regress/model.h"

#include <cmath>

namespace safepolicy::regress {

double Curve::operator()(double z) const {
  z = std::min(std::max(z, knots.front()), knots.back());
  // Bisection with no branch on z, which the processor could not predict.
  std::size_t left = 0;
  for (std::size_t count = knots.size() - 1; count > 1; count -= count / 2) {
    left += knots[left + count / 2] <= z ? count / 2 : 0;
  }
  const double share = (z - knots[left]) / (knots[left + 1] - knots[left]);
  return values[left] + share * (values[left + 1] - values[left]);
}

void predict(const Model& model, const MatrixView& x, const Rows& rows, bool log_odds,
             double* out) {
  std::vector<double> z(model.scalings.size());
  for (const std::size_t row : rows) {
    double link = model.intercept;
    for (std::size_t j = 0; j < z.size(); ++j) {
      z[j] = model.scalings[j](x.column(j)[row]);
      link += model.slopes[j] * z[j];
    }
    for (const Curve& curve : model.curves) link += curve(z[curve.column]);
    for (const Product& term : model.products) {
      link += term.coefficient * term.first.shape(z[term.first.column]) *
              term.second.shape(z[term.second.column]);
    }
    if (model.logistic) {
      out[row] = log_odds ? link : model.offset + model.span / (1 + std::exp(-link));
    } else {
      out[row] = model.offset + model.span * link;
    }
  }
}

}  // namespace safepolicy::regress
