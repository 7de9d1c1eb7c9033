#include "regress/model.h"

#include <cmath>

#include "common/blocks.h"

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

namespace {

// Term by term, on a block of rows that stays in cache.
ColumnBlock links(const Model& model, const MatrixView& x, const std::size_t* rows,
                  std::size_t count, ColumnBlocks& z) {
  ColumnBlock link;
  link.fill(model.intercept);
  for (std::size_t j = 0; j < z.size(); ++j) {
    const double* column = x.column(j);
    const Scaling scaling = model.scalings[j];
    for (std::size_t i = 0; i < count; ++i) z[j][i] = column[rows[i]];
    for (double& value : z[j]) value = scaling(value);
    add_multiple(model.slopes[j], z[j].data(), link.data());
  }
  for (const Curve& curve : model.curves) {
    for (std::size_t i = 0; i < count; ++i) link[i] += curve(z[curve.column][i]);
  }
  for (const auto& [first, second, coefficient] : model.products) {
    for (std::size_t i = 0; i < count; ++i) {
      link[i] += coefficient * first.shape(z[first.column][i]) * second.shape(z[second.column][i]);
    }
  }
  return link;
}

}  // namespace

void predict(const Model& model, const MatrixView& x, const Rows& rows, bool log_odds,
             double* out) {
  ColumnBlocks z(model.scalings.size());
  for (std::size_t first = 0; first < rows.size(); first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, rows.size() - first);
    const ColumnBlock link = links(model, x, &rows[first], count, z);
    for (std::size_t i = 0; i < count; ++i) {
      const double mean = model.logistic ? 1 / (1 + std::exp(-link[i])) : link[i];
      out[rows[first + i]] =
          model.logistic && log_odds ? link[i] : model.offset + model.span * mean;
    }
  }
}

std::vector<double> predict_all(const Model& model, const MatrixView& x, bool log_odds) {
  std::vector<double> predictions(x.rows);
  predict(model, x, first_indices(x.rows), log_odds, predictions.data());
  return predictions;
}

}  // namespace safepolicy::regress
