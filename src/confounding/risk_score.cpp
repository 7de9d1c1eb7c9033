#include <RcppArmadillo.h>

#include <algorithm>
#include <cmath>

#include "common/blocks.h"
#include "common/matrix.h"
#include "confounding/patterns.h"
#include "regress/histogram.h"

namespace safepolicy::confounding {
namespace {

constexpr int kSteps = 8;
constexpr int kTrialSteps = 2;      // A score that is not half way to passing by then is given up.
constexpr double kFirstBand = 0.8;  // Half its width, in standard deviations of the score.
constexpr double kNarrowing = 0.7;
constexpr double kThresholdPlaces = 50;  // About how many independent places a threshold has.
// What each free weight adds to the statistic that chance gives, by simulation.
constexpr double kChargePerWeight = 5.5;
// Of the variance of all residuals' sum, a threshold's running sum keeps at most about this share
// once a line has been fitted: 1 / 4 - 1 / (2 pi) for a normal score.
constexpr double kThresholdShare = 0.09;

struct Threshold {
  double cut = 0;
  std::size_t which = 0;  // The residuals' sum or their difference.
  double statistic = 0;
};

// A smooth fit leaves residuals of opposite signs beside a jump, so their running sum peaks there.
Threshold likeliest_threshold(const Values& score, const Residuals& residuals) {
  const regress::Grid grid(-kClip, kClip, regress::fine_bins(score.size()));
  std::vector<Evidence> histogram(grid.bins());
  for (std::size_t i = 0; i < score.size(); ++i)
    histogram[grid.bin(score[i])].add(residuals.rows[i]);
  Threshold best;
  Evidence below;
  for (int edge = 1; edge < grid.bins(); ++edge) {
    below.add(histogram[edge - 1]);
    below.variance = kThresholdShare * residuals.total.variance;
    for (const std::size_t which : {0, 1}) {
      const double statistic = below.statistic(which);
      if (beats(statistic, best.statistic)) best = {grid.edge(edge), which, statistic};
    }
  }
  return best;
}

Rows rows_near(const Values& score, double cut, double band, const Residuals& residuals) {
  Rows rows(score.size() + 1);
  std::size_t count = 0;
  for (std::size_t row = 0; row < score.size(); ++row) {
    rows[count] = row;
    count += std::abs(score[row] - cut) < band && residuals.weights[row] > 0 ? 1 : 0;
  }
  rows.resize(count);
  return rows;
}

// In a band around the threshold, the residuals rise fastest across the true boundary. So their
// local regression on a constant, the score and the covariates points to a better score.
arma::vec local_slopes(const Values& score, const Threshold& threshold, double band,
                       const Features& z, const Residuals& residuals) {
  const std::size_t size = z.size() + 2;
  const std::size_t width = padded_width(size + 1);  // The residuals ride along.
  ColumnBlocks columns(width);
  ColumnBlocks weighted(width);
  arma::mat sums(width, width, arma::fill::eye);  // The identity is a slight ridge.
  const Rows rows = rows_near(score, threshold.cut, band, residuals);
  for (std::size_t first = 0; first < rows.size(); first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, rows.size() - first);
    ColumnBlock weights{};
    weighted[size].fill(0);
    for (std::size_t i = 0; i < count; ++i) {
      const std::size_t row = rows[first + i];
      const double position = (score[row] - threshold.cut) / band;
      const double kernel = 1 - position * position;
      weights[i] = kernel * residuals.weights[row];
      weighted[size][i] = kernel * residuals.rows[row].sums[threshold.which];
      columns[0][i] = 1;
      columns[1][i] = position;
      for (std::size_t j = 0; j < z.size(); ++j) columns[j + 2][i] = z[j][row];
    }
    for (std::size_t j = 0; j < size; ++j) {
      multiply(columns[j].data(), weights.data(), weighted[j].data());
    }
    add_cross_products(weighted, columns, sums.memptr());
  }
  const arma::span terms(0, size - 1);
  arma::vec slopes;
  const std::lock_guard lock(blas_mutex);
  if (!arma::solve(slopes, arma::symmatl(sums(terms, terms)), sums(size, terms).t()))
    slopes.zeros(size);
  slopes[1] /= band;
  return slopes;
}

Values steepest_score(const Values& score, const arma::vec& slopes, const Features& z,
                      const Residuals& residuals) {
  Values steepest(score.size());
  for (std::size_t i = 0; i < score.size(); ++i) {
    double sum = slopes[1] * score[i];
    for (std::size_t j = 0; j < z.size(); ++j) sum += slopes[j + 2] * z[j][i];
    steepest[i] = sum;
  }
  standardise(steepest, residuals.weights);
  return steepest;
}

}  // namespace

Features find_risk_score(const Features& z, const Residuals& residuals, std::size_t start) {
  const double critical = residuals.critical_value(kThresholdPlaces);
  const double tuned_critical = critical + kChargePerWeight * static_cast<double>(z.size() - 2);
  Values score = z[start];
  Threshold best = likeliest_threshold(score, residuals);
  const bool passes_as_it_is = best.statistic > critical;
  for (int step = 0; step < (best.statistic > tuned_critical / 2 ? kSteps : kTrialSteps); ++step) {
    const double band = kFirstBand * std::pow(kNarrowing, step);
    Values steeper =
        steepest_score(score, local_slopes(score, best, band, z, residuals), z, residuals);
    const Threshold threshold = likeliest_threshold(steeper, residuals);
    if (!beats(threshold.statistic, best.statistic)) continue;
    best = threshold;
    score = std::move(steeper);
  }
  if (best.statistic <= tuned_critical) return passes_as_it_is ? Features{z[start]} : Features{};
  Values side(score.size());
  std::transform(score.begin(), score.end(), side.begin(),
                 [&](double value) { return value > best.cut ? 1 : 0; });
  return {std::move(score), std::move(side)};
}

}  // namespace safepolicy::confounding
