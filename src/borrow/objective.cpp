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
constexpr double kFarthest = 4;  // In standard deviations.

arma::vec cluster_totals(arma::vec values, const arma::uvec& cluster) {
  if (cluster.is_empty()) return values;
  arma::vec totals(cluster.max() + 1, arma::fill::zeros);
  for (arma::uword row = 0; row < values.n_elem; ++row) totals[cluster[row]] += values[row];
  return totals;
}

// One sample's part of the objective at one weight.
class SampleFit {
 public:
  SampleFit(const BorrowSample& sample, const arma::vec& theta, const double variance_quantile)
      : sample_(sample),
        share_(borrowed_share(sample.features, theta)),
        bias_(arma::dot(share_, sample.gap)),
        gaps_(cluster_totals(share_ % sample.gap - bias_ * sample.weight, sample.cluster)),
        totals_(cluster_totals(sample.effect, sample.cluster)),
        quantile_(variance_quantile) {
    totals_ += gaps_;
    const auto count = static_cast<double>(totals_.n_elem);
    correction_ = count / (count - 1);
    squares_ = arma::accu(arma::square(totals_));
    mean_square_ = squares_ / count;
    error_ = std::sqrt(arma::accu(arma::square(arma::square(totals_) - mean_square_)));
  }

  double bias() const { return bias_; }
  double bias_variance() const { return correction_ * arma::accu(arma::square(gaps_)); }
  double variance_bound() const { return correction_ * (squares_ + quantile_ * error_); }

  // The gradient in theta of variance_bound() + by_bias * bias() + by_variance * bias_variance().
  arma::vec gradient(const double by_bias, const double by_variance) const {
    const double by_square = error_ > 0 ? quantile_ / error_ : 0;
    arma::vec chain =
        2 * correction_ *
        (totals_ % (1 + by_square * (arma::square(totals_) - mean_square_)) + by_variance * gaps_);
    if (!sample_.cluster.is_empty()) chain = arma::vec(chain.elem(sample_.cluster));
    // Through the centring, then through the logistic function.
    chain += by_bias - arma::dot(chain, sample_.weight);
    chain %= sample_.gap % share_ % (1 - share_);
    arma::vec gradient(sample_.features.n_cols + 1);
    gradient[0] = arma::accu(chain);
    for (arma::uword column = 0; column < sample_.features.n_cols; ++column) {
      gradient[column + 1] = arma::accu(sample_.features.col(column) % chain);
    }
    return gradient;
  }

 private:
  const BorrowSample& sample_;
  arma::vec share_;
  double bias_;
  arma::vec gaps_;    // Each cluster's centred part of the estimated bias.
  arma::vec totals_;  // Each cluster's centred part of the estimate.
  double quantile_;
  double correction_ = 1;
  double squares_ = 0;
  double mean_square_ = 0;
  double error_ = 0;  // The standard error of squares_.
};

// (|bias| + quantile * sqrt(variance))^2, and its derivatives.
struct SquaredBound {
  double value;
  double by_bias;
  double by_variance;
};

SquaredBound squared_bias_bound(const double bias, const double variance, const double quantile) {
  if (variance <= 0) return {bias * bias, 2 * bias, 0};
  const double rounding = kRounding * kRounding;
  const double size = std::sqrt(bias * bias + rounding * variance);
  const double error = std::sqrt(variance);
  const double bound = size + quantile * error;
  return {bound * bound, 2 * bound * bias / size, bound * (rounding / size + quantile / error)};
}

}  // namespace

arma::mat tilt_features(const Features& features, const arma::uvec& columns) {
  arma::mat clipped(features.design.rows, columns.n_elem, arma::fill::none);
  double* out = clipped.memptr();
  for (const arma::uword column : columns) {
    const auto feature = features.column(column);
    for (arma::uword row = 0; row < clipped.n_rows; ++row) {
      *out++ = std::clamp(feature(row), -kFarthest, kFarthest);
    }
  }
  return clipped;
}

arma::vec borrowed_share(const arma::mat& features, const arma::vec& theta) {
  arma::vec share(features.n_rows);
  if (features.n_cols == 0) return share.fill(1 / (1 + std::exp(-theta[0])));
  share = features * theta.tail(features.n_cols);
  share = 1 / (1 + arma::exp(-theta[0] - share));
  return share;
}

ValueAndGradient borrow_objective(const std::vector<BorrowSample>& samples,
                                  const BorrowCriterion& criterion, const arma::vec& theta) {
  std::vector<SampleFit> fits;
  fits.reserve(samples.size());
  double bias = 0;
  double bias_variance = 0;
  for (const BorrowSample& sample : samples) {
    const SampleFit& fit = fits.emplace_back(sample, theta, criterion.variance_quantile);
    bias += fit.bias();
    bias_variance += fit.bias_variance();
  }
  const SquaredBound squared =
      criterion.counts_bias ? squared_bias_bound(bias, bias_variance, criterion.bias_quantile)
                            : SquaredBound{0, 0, 0};
  arma::vec slopes = theta;
  slopes[0] = 0;
  ValueAndGradient total{squared.value + criterion.ridge * arma::dot(slopes, slopes),
                         2 * criterion.ridge * slopes};
  for (const SampleFit& fit : fits) {
    total.value += fit.variance_bound();
    total.gradient += fit.gradient(squared.by_bias, squared.by_variance);
  }
  return total;
}

arma::vec borrow_optimum(const std::vector<BorrowSample>& samples, const BorrowCriterion& criterion,
                         const arma::mat& starts, Monitor& monitor) {
  arma::vec best(starts.n_rows, arma::fill::zeros);
  best[0] = -arma::datum::inf;
  const double unborrowed = borrow_objective(samples, criterion, best).value;
  if (unborrowed <= 0) return best;
  const double scale = kMagnification / unborrowed;
  const auto scaled = [&](const std::vector<double>& theta, std::vector<double>& gradient) {
    monitor.check();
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
