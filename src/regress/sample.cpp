#include "regress/sample.h"

#include <cmath>
#include <limits>

#include "regress/extrapolation.h"

namespace safepolicy::regress {
namespace {

// Straight lines carry on for this share of the training range beyond each end of it.
constexpr double kExtrapolation = 0.5;
// The middle part of a covariate reaches this many standard deviations from its mean.
constexpr double kMiddle = 0.5;
// A step is a steep ramp, so that rounding in a covariate cannot change a prediction.
constexpr double kStepReach = 0.005;
constexpr double kLargest = 4e307;  // Keeps every difference finite, with the margins.

struct Column {
  std::vector<double> values;
  double lower = std::numeric_limits<double>::infinity();
  double upper = -std::numeric_limits<double>::infinity();
  bool two_valued = true;

  Column(const double* source, const Rows& rows)
      : values((rows.size() + kBlockRows - 1) / kBlockRows * kBlockRows) {
    double least = lower;
    double most = upper;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double value = values[i] = std::clamp(source[rows[i]], -kLargest, kLargest);
      least = std::min(least, value);
      most = std::max(most, value);
    }
    lower = least;
    upper = most;
    for (std::size_t i = 0; i < rows.size() && two_valued; ++i) {
      two_valued = std::min(values[i] - least, most - values[i]) == 0;
    }
  }

  bool constant() const { return is_rounding(lower, upper); }
};

// Centres on the weighted mean. An indicator is scaled by its range and not its standard deviation,
// so that a rare level is not expected to have a huge effect.
Scaling standard_scaling(const Column& column, double lower, double upper, const Sample& sample) {
  const Scaling unit{lower, upper, lower, 1 / (upper - lower)};
  double total = 0;
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < sample.size; ++i) {
    const double value = unit(column.values[i]);
    total += sample.weights[i];
    sum += sample.weights[i] * value;
    squares += sample.weights[i] * value * value;
  }
  const double mean = sum / total;
  const double variance = column.two_valued ? 0.25 : std::max(squares / total - mean * mean, 1e-6);
  const double margin = column.two_valued ? 0 : kExtrapolation * (upper - lower);
  return {lower > column.lower ? lower : lower - margin,
          upper < column.upper ? upper : upper + margin, lower + mean * (upper - lower),
          unit.factor / std::sqrt(variance)};
}

// The whole of z and, if `split`, three centred ramps that sum to it.
void add_parts(Covariate& covariate, std::size_t size, bool split) {
  const double lower = covariate.scaling(covariate.scaling.lower);
  const double upper = covariate.scaling(covariate.scaling.upper);
  double squares = 0;
  double below = 0;
  double above = 0;
  for (std::size_t i = 0; i < size; ++i) {
    const double z = covariate.z[i];
    squares += z * z;
    below += std::min(z, -kMiddle);
    above += std::max(z, kMiddle);
  }
  const auto rows = static_cast<double>(size);
  covariate.mean_square = squares / rows;
  covariate.parts = {{lower, upper, 0, 1}};
  if (!split) return;
  covariate.parts.push_back({std::min(lower, -kMiddle), -kMiddle, below / rows, 1});
  covariate.parts.push_back({-kMiddle, kMiddle, -(below + above) / rows, 1});
  covariate.parts.push_back({kMiddle, std::max(upper, kMiddle), above / rows, 1});
}

// Far outliers are fenced off, except in a tail where the outcome follows the line. Log odds are
// always fenced: a row that is already certain cannot test them.
Histogram trusted_histogram(const Column& column, const Sample& sample, Covariate& covariate) {
  const double* x = column.values.data();
  Histogram fenced = fenced_histogram(x, sample.size, column.lower, column.upper);
  if (sample.logistic) return fenced;
  covariate.bulk = bulk_range(fenced);
  covariate.tails =
      confirmed_tails({x, sample.y.data(), sample.weights.data(), sample.size}, covariate.bulk);
  const double lower = covariate.tails.lower ? column.lower : fenced.grid.lower();
  const double upper = covariate.tails.upper ? column.upper : fenced.grid.upper();
  if (lower == fenced.grid.lower() && upper == fenced.grid.upper()) return fenced;
  return count_values(x, sample.size, lower, upper);
}

// Also fills in the histogram, unless the column has fewer than three values.
Covariate standardise(Column column, const Sample& sample, bool splines, Histogram& histogram) {
  Covariate covariate;
  if (column.constant()) return covariate;
  if (column.two_valued) {
    covariate.scaling = standard_scaling(column, column.lower, column.upper, sample);
  } else {
    histogram = trusted_histogram(column, sample, covariate);
    covariate.scaling =
        standard_scaling(column, histogram.grid.lower(), histogram.grid.upper(), sample);
  }
  const Scaling scaling = covariate.scaling;
  for (double& value : column.values) value = scaling(value);
  covariate.z = std::move(column.values);
  add_parts(covariate, sample.size, splines && !column.two_valued);
  return covariate;
}

// Each row takes the least of its covariates' leverage weights.
void bound_leverage(Sample& sample, const MatrixView& x, const Rows& rows) {
  std::vector<double> least;
  for (std::size_t j = 0; j < x.columns; ++j) {
    const Covariate& covariate = sample.covariates[j];
    if (!covariate.tails.lower && !covariate.tails.upper) continue;
    least.resize(rows.size(), 1);
    for (std::size_t i = 0; i < rows.size(); ++i) {
      least[i] = std::min(least[i],
                          leverage_weight(x.column(j)[rows[i]], covariate.bulk, covariate.tails));
    }
  }
  for (std::size_t i = 0; i < least.size(); ++i) sample.weights[i] *= least[i];
}

// Kish's design effect 1 + (m - 1) rho_x rho_y for a slope, with clusters of m rows and intraclass
// correlations rho, at the covariate where it is largest. It is m if clusters are copies of a row.
double cluster_design_effect(const Sample& sample, const int* cluster, const Rows& rows) {
  std::vector<double> totals;
  for (const std::size_t row : rows) {
    totals.resize(std::max<std::size_t>(totals.size(), cluster[row]));
  }
  const auto excess_variance = [&](const auto& value) {
    std::fill(totals.begin(), totals.end(), 0);
    double within = 0;
    double between = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const double term = sample.weights[i] * value(i);
      totals[cluster[rows[i]] - 1] += term;
      within += term * term;
    }
    for (const double total : totals) between += total * total;
    return within > 0 ? std::max(between / within - 1, 0.0) : 0;
  };
  const double of_size = excess_variance([](std::size_t) { return 1.0; });
  if (of_size < 1e-9) return 1;
  double of_x = 0;
  for (const Covariate& covariate : sample.covariates) {
    if (covariate.z.empty()) continue;
    of_x = std::max(of_x, excess_variance([&](std::size_t i) { return covariate.z[i]; }));
  }
  const double of_y = excess_variance([&](std::size_t i) { return sample.y[i] - sample.mean; });
  return 1 + std::min(of_x * of_y / of_size, of_size);
}

}  // namespace

Sample::Sample(const Data& data, const Rows& rows, bool splines, const Runner& runner)
    : size(rows.size()), covariates(data.x.columns) {
  Column outcome(data.y, rows);
  offset = outcome.lower;
  span = outcome.constant() ? 0 : outcome.upper - outcome.lower;
  if (span == 0) return;
  logistic = outcome.two_valued;
  y = std::move(outcome.values);

  Column given(data.weights, rows);
  weights = std::move(given.values);
  for (std::size_t i = 0; i < size; ++i) {
    y[i] = (y[i] - offset) / span;
    weights[i] /= given.upper;
  }

  std::vector<Histogram> histograms(covariates.size());
  runner.run(covariates.size(), [&](std::size_t j) {
    covariates[j] = standardise(Column(data.x.column(j), rows), *this, splines, histograms[j]);
  });
  bound_leverage(*this, data.x, rows);
  double total = 0;
  double squares = 0;
  double sum = 0;
  for (std::size_t i = 0; i < size; ++i) {
    total += weights[i];
    squares += weights[i] * weights[i];
    sum += weights[i] * y[i];
  }
  mean = sum / total;
  if (data.cluster != nullptr) design_effect = cluster_design_effect(*this, data.cluster, rows);
  effective_size = total * total / squares / design_effect;
  const double factor = effective_size / total;
  for (double& weight : weights) weight *= factor;
  for (std::size_t j = 0; splines && j < covariates.size(); ++j) {
    if (histograms[j].total > 0)
      covariates[j].spline = {histograms[j], covariates[j].scaling, effective_size};
  }
}

Ramp Sample::ramp(const Factor& factor) const {
  const double cut = factor.cut;
  const Scaling step{cut - kStepReach, cut + kStepReach, cut, 1 / kStepReach};
  return {factor.column,
          factor.part == Factor::kStep ? step : covariates[factor.column].parts[factor.part]};
}

void Sample::evaluate(const Factor& factor, std::size_t block, ColumnBlock& out) const {
  const double* z = &covariates[factor.column].z[block * kBlockRows];
  // The processor cannot follow so many columns by itself, so ask for this one's next block.
  if (block + 1 < blocks()) {
    for (std::size_t i = 0; i < kBlockRows; i += 8) __builtin_prefetch(z + kBlockRows + i, 0, 2);
  }
  if (factor.part == 0) {
    std::copy_n(z, kBlockRows, out.begin());
  } else {
    std::transform(z, z + kBlockRows, out.begin(), ramp(factor).shape);
  }
}

}  // namespace safepolicy::regress
