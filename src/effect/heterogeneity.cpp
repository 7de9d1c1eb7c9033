#include "effect/heterogeneity.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace safepolicy::effect {
namespace {

constexpr double kPi = 3.14159265358979323846;
// A p-value of exactly 0 or 1, which discrete scores can give, would be an infinite term.
constexpr double kLeastP = 1e-100;
constexpr double kMostP = 0.99;
// The Cauchy tail is exact only far out. At 5%, correlated terms make it up to this much too thin.
constexpr double kTailInflation = 1.5;

struct Combination {
  double total = 0;

  void add(double prior, double p) {
    total += prior / std::tan(kPi * std::clamp(p, kLeastP, kMostP));
  }

  template <typename Add>
  void term(double prior, const Estimate& estimate, const Add& /*add*/) {
    if (estimate.information < kLeastInformation) return;
    add(prior, std::erfc(std::abs(estimate.score) / std::sqrt(2 * estimate.null_variance)));
  }

  // A chi-squared test, by Wilson and Hilferty's approximation.
  void levels(double prior, const std::vector<Sums>& cells, const Noise& noise) {
    double statistic = 0;
    for (const Sums& cell : cells) statistic += cell.total * cell.total / noise.of(cell);
    const double df = static_cast<double>(cells.size()) - 1;
    const double variance = 2 / (9 * df);
    add(prior, std::erfc((std::cbrt(statistic / df) - 1 + variance) / std::sqrt(2 * variance)) / 2);
  }
};

std::vector<double> combine_each(const Sample& sample, const std::vector<Family>& families) {
  std::vector<double> totals(families.size());
  sample.run(families.size(), [&](std::size_t index) {
    Combination combination;
    sample.visit_terms(families[index], combination);
    totals[index] = std::exp(sample.log_prior(families[index])) * combination.total;
  });
  return totals;
}

}  // namespace

double cauchy_combination(Sample& sample) {
  const std::vector<Family> mains = sample.main_families();
  if (sample.scale() == 0 || mains.empty()) return -std::numeric_limits<double>::infinity();
  sample.measure_design_effects();
  const std::vector<double> own = combine_each(sample, mains);
  const std::vector<double> pairs = combine_each(sample, sample.pair_families(mains, own));
  const double total = std::accumulate(own.begin(), own.end(), 0.0);
  return std::accumulate(pairs.begin(), pairs.end(), total) / kTailInflation;
}

}  // namespace safepolicy::effect
