#include "regress/scores.h"

namespace safepolicy::regress {
namespace {

double statistic(double sum, double squares, const Sample& sample) {
  // Residuals of an exact fit are rounding error, in which no pattern counts.
  const double rounding = 1e-16 * sample.effective_size;
  return sum * sum / (std::max(squares, 0.0) + rounding) / sample.design_effect;
}

// Enough sums over a segment's rows to test any function that is linear on it.
struct Moments {
  double r = 0, rz = 0, rr = 0, rrz = 0, rrzz = 0;
};

}  // namespace

double ScoreTests::line(std::size_t column) const {
  const std::vector<double>& z = sample.covariates[column].z;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < z.size(); i += 2) {
    const double even = residuals[i] * z[i];
    const double odd = residuals[i + 1] * z[i + 1];
    sum += even + odd;
    squares += even * even + odd * odd;
  }
  return statistic(sum, squares, sample);
}

std::vector<double> ScoreTests::spline(std::size_t column) const {
  const Covariate& covariate = sample.covariates[column];
  const SplineBasis& basis = covariate.spline;
  std::vector<Moments> moments(basis.knots().size() - 1);
  for (std::size_t i = 0; i < sample.size; ++i) {
    const double r = residuals[i];
    const double rz = r * covariate.z[i];
    Moments& sums = moments[basis.segment(covariate.z[i])];
    sums = {sums.r + r, sums.rz + rz, sums.rr + r * r, sums.rrz + r * rz, sums.rrzz + rz * rz};
  }
  std::vector<double> statistics(basis.size());
  for (std::size_t function = 0; function < basis.size(); ++function) {
    double sum = 0;
    double squares = 0;
    for (std::size_t k = 0; k < moments.size(); ++k) {
      const auto [a, b] = basis.pieces(function)[k];
      sum += a * moments[k].r + b * moments[k].rz;
      squares += a * a * moments[k].rr + 2 * a * b * moments[k].rrz + b * b * moments[k].rrzz;
    }
    statistics[function] = statistic(sum, squares, sample);
  }
  return statistics;
}

std::vector<double> ScoreTests::products(const std::vector<std::size_t>& columns,
                                         const Runner& runner) const {
  const std::size_t count = columns.size();
  const std::size_t width = padded_width(count);
  const auto add_blocks = [&](std::size_t first, std::size_t last, double* sums) {
    Strips z(width), rz(width), zz(width), rrzz(width);
    for (std::size_t row = first * kBlockRows; row < last * kBlockRows; row += kBlockRows) {
      for (std::size_t j = 0; j < count; ++j) {
        std::copy_n(&sample.covariates[columns[j]].z[row], kBlockRows, z[j].data());
        multiply(z[j].data(), &residuals[row], rz[j].data());
        multiply(z[j].data(), z[j].data(), zz[j].data());
        multiply(rz[j].data(), rz[j].data(), rrzz[j].data());
      }
      add_cross_products(rz, z, sums);
      add_cross_products(rrzz, zz, sums + width * width);
    }
  };
  const std::vector<double> sums =
      sum_over_blocks(sample.blocks(), 2 * width * width, runner, add_blocks);
  std::vector<double> statistics(count * count);
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t j = k + 1; j < count; ++j) {
      const std::size_t cell = j + k * width;
      statistics[j + k * count] = statistic(sums[cell], sums[cell + width * width], sample);
    }
  }
  return statistics;
}

}  // namespace safepolicy::regress
