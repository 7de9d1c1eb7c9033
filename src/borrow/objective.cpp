#include "borrow/objective.h"

#include <algorithm>
#include <cmath>

#include "borrow/bfgs.h"

namespace safepolicy {
namespace {

// |bias| is rounded off within this many standard errors of zero, so that it has a gradient.
constexpr double kRounding = 0.01;
// A weight gains a small part of the objective. Magnified, BFGS's first steps are long enough.
constexpr double kMagnification = 10;

arma::vec cluster_totals(const arma::vec& values, const arma::uvec& cluster) {
  if (cluster.is_empty()) return values;
  arma::vec totals(cluster.max() + 1, arma::fill::zeros);
  for (arma::uword row = 0; row < values.n_elem; ++row) totals[cluster[row]] += values[row];
  return totals;
}

// The variance of sum(terms) plus `quantile` standard errors of that variance, with its gradient
// in the terms.
ValueAndGradient variance_bound(const arma::vec& terms, const BorrowSample& sample,
                                const double quantile) {
  const arma::vec totals =
      cluster_totals(terms - arma::accu(terms) * sample.weight, sample.cluster);
  const auto count = static_cast<double>(totals.n_elem);
  const double correction = count / (count - 1);
  double value = arma::dot(totals, totals);
  arma::vec gradient = 2 * totals;
  if (quantile > 0) {
    const arma::vec deviations = arma::square(totals) - value / count;
    const double error = std::sqrt(arma::dot(deviations, deviations));
    value += quantile * error;
    if (error > 0) gradient %= 1 + (quantile / error) * deviations;
  }
  if (!sample.cluster.is_empty()) gradient = arma::vec(gradient.elem(sample.cluster));
  return {correction * value, correction * (gradient - arma::dot(gradient, sample.weight))};
}

// Adds one sample's part of a quantity, by the chain rule from its terms to theta.
void accumulate(ValueAndGradient& total, const ValueAndGradient& part, const arma::vec& slope,
                const arma::mat& features) {
  const arma::vec by_index = part.gradient % slope;
  total.value += part.value;
  total.gradient[0] += arma::accu(by_index);
  if (features.n_cols > 0) total.gradient.tail(features.n_cols) += features.t() * by_index;
}

arma::vec borrowed_share(const arma::mat& features, const arma::vec& theta) {
  if (features.n_cols == 0) return arma::ones(features.n_rows) / (1 + std::exp(-theta[0]));
  return 1 / (1 + arma::exp(-theta[0] - features * theta.tail(features.n_cols)));
}

// (|bias| + quantile * sqrt(variance))^2.
ValueAndGradient squared_bias_bound(const ValueAndGradient& bias, const ValueAndGradient& variance,
                                    const double quantile) {
  if (variance.value <= 0) return {bias.value * bias.value, 2 * bias.value * bias.gradient};
  const double rounding = kRounding * kRounding;
  const double size = std::sqrt(bias.value * bias.value + rounding * variance.value);
  const double error = std::sqrt(variance.value);
  const double bound = size + quantile * error;
  const double by_variance = (rounding / size + quantile / error) / 2;
  return {bound * bound,
          2 * bound * (bias.value / size * bias.gradient + by_variance * variance.gradient)};
}

}  // namespace

ValueAndGradient borrow_objective(const std::vector<BorrowSample>& samples,
                                  const BorrowCriterion& criterion, const arma::vec& theta) {
  ValueAndGradient total{0, arma::zeros(theta.n_elem)};
  ValueAndGradient bias = total;
  ValueAndGradient bias_variance = total;
  for (const BorrowSample& sample : samples) {
    const arma::vec share = borrowed_share(sample.features, theta);
    const arma::vec borrowed = share % sample.gap;
    const arma::vec slope = borrowed % (1 - share);
    accumulate(total, variance_bound(sample.effect + borrowed, sample, criterion.variance_quantile),
               slope, sample.features);
    if (!criterion.counts_bias) continue;
    accumulate(bias, {arma::accu(borrowed), arma::ones(slope.n_elem)}, slope, sample.features);
    accumulate(bias_variance, variance_bound(borrowed, sample, 0), slope, sample.features);
  }
  const ValueAndGradient squared = squared_bias_bound(bias, bias_variance, criterion.bias_quantile);
  arma::vec slopes = theta;
  slopes[0] = 0;
  return {total.value + squared.value + criterion.ridge * arma::dot(slopes, slopes),
          total.gradient + squared.gradient + 2 * criterion.ridge * slopes};
}

arma::vec borrow_optimum(const std::vector<BorrowSample>& samples, const BorrowCriterion& criterion,
                         const arma::mat& starts) {
  arma::vec best(starts.n_rows, arma::fill::zeros);
  best[0] = -arma::datum::inf;
  const double unborrowed = borrow_objective(samples, criterion, best).value;
  if (unborrowed <= 0) return best;
  const double scale = kMagnification / unborrowed;
  const auto scaled = [&](const std::vector<double>& theta, std::vector<double>& gradient) {
    const ValueAndGradient at = borrow_objective(samples, criterion, arma::vec(theta));
    std::transform(at.gradient.begin(), at.gradient.end(), gradient.begin(),
                   [scale](const double part) { return scale * part; });
    return scale * at.value;
  };
  double least = kMagnification;
  for (arma::uword start = 0; start < starts.n_cols; ++start) {
    std::vector<double> theta(starts.begin_col(start), starts.end_col(start));
    const double value = minimise_by_bfgs(scaled, theta);
    if (value < least) {
      least = value;
      best = arma::vec(theta);
    }
  }
  return best;
}

}  // namespace safepolicy
