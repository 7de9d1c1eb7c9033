#include "regress/scores.h"

#include <cmath>
#include <limits>
#include <numeric>

namespace safepolicy::regress {
namespace {

// Enough sums over a segment's rows to test any function that is linear on it.
struct Moments {
  double r = 0, rz = 0, rr = 0, rrz = 0, rrzz = 0;
};

// Once a logistic fit separates the rows, its residuals are tiny but all of a pattern, and would
// pass every test. No term can gain more than the deviance left, then about twice their total size.
double largest_statistic(const Sample& sample, const std::vector<double>& residuals) {
  if (!sample.logistic) return std::numeric_limits<double>::infinity();
  const auto add = [](double sum, double residual) { return sum + std::abs(residual); };
  return 4 * std::accumulate(residuals.begin(), residuals.end(), 0.0, add);  // With room to spare.
}

}  // namespace

ScoreTests::ScoreTests(const Sample& sample, std::vector<double> weighted_residuals)
    : sample_(sample),
      residuals_(std::move(weighted_residuals)),
      residual_squares_(
          std::inner_product(residuals_.begin(), residuals_.end(), residuals_.begin(), 0.0)),
      largest_(largest_statistic(sample, residuals_)) {}

// In a small sample the robust statistic stays small however strong the effect. So the likelihood
// ratio under equal variances, from the term's `mean_square`, may raise it by a limited factor.
double ScoreTests::statistic(double sum, double squares, double mean_square) const {
  const double size = sample_.effective_size;
  // Residuals of an exact fit are rounding error, in which no pattern counts.
  const double rounding = 1e-16 * size;
  const double evidence = sum * sum / sample_.design_effect;
  const double robust = evidence / (std::max(squares, 0.0) + rounding);
  const double explained = evidence / (mean_square * residual_squares_ + rounding) / size;
  const double ratio = -(size - 3) * std::log1p(-std::min(explained, 0.999));
  return std::min(largest_, std::clamp(ratio, robust, robust * std::min(3.0, 1 + 100 / size)));
}

double ScoreTests::partial_sum(double sum, double share) const {
  return statistic(sum, share * residual_squares_, share);
}

double ScoreTests::line(std::size_t column) const {
  const std::vector<double>& z = sample_.covariates[column].z;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < z.size(); i += 2) {
    const double even = residuals_[i] * z[i];
    const double odd = residuals_[i + 1] * z[i + 1];
    sum += even + odd;
    squares += even * even + odd * odd;
  }
  return statistic(sum, squares, sample_.covariates[column].mean_square);
}

std::vector<double> ScoreTests::spline(std::size_t column) const {
  const Covariate& covariate = sample_.covariates[column];
  const SplineBasis& basis = covariate.spline;
  std::vector<Moments> moments(basis.knots().size() - 1);
  for (std::size_t i = 0; i < sample_.size; ++i) {
    const double r = residuals_[i];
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
    const double amplitude = SplineBasis::amplitude(function);
    statistics[function] = statistic(sum, squares, amplitude * amplitude);
  }
  return statistics;
}

std::vector<double> ScoreTests::products(const std::vector<Factor>& factors,
                                         const Runner& runner) const {
  const std::size_t count = factors.size();
  const std::size_t width = padded_width(count);
  const auto add_blocks = [&](std::size_t first, std::size_t last, double* sums) {
    ColumnBlocks z(width), rz(width), zz(width), rrzz(width);
    for (std::size_t block = first; block < last; ++block) {
      for (std::size_t j = 0; j < count; ++j) {
        sample_.evaluate(factors[j], block, z[j]);
        multiply(z[j].data(), &residuals_[block * kBlockRows], rz[j].data());
        multiply(z[j].data(), z[j].data(), zz[j].data());
        multiply(rz[j].data(), rz[j].data(), rrzz[j].data());
      }
      add_cross_products(rz, z, sums);
      add_cross_products(rrzz, zz, sums + width * width);
    }
  };
  const std::vector<double> sums =
      sum_over_blocks(sample_.blocks(), 2 * width * width, runner, add_blocks);
  std::vector<double> statistics(count * count);
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t j = k + 1; j < count; ++j) {
      const std::size_t cell = j + k * width;
      const double mean_square = sample_.covariates[factors[j].column].mean_square *
                                 sample_.covariates[factors[k].column].mean_square;
      statistics[j + k * count] = statistic(sums[cell], sums[cell + width * width], mean_square);
    }
  }
  return statistics;
}

}  // namespace safepolicy::regress
