#include "effect/model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

namespace safepolicy::effect {
namespace {

constexpr int kMostEffects = 10;
constexpr int kMostSweeps = 10;
// The least prior variance of a term, in units of the sampling variance of an even step.
constexpr double kLeastSignal = 12;
// The prior chance that a term is as large as the scores' spread, as in a small group it must be
// to be seen.
constexpr double kWideChance = 0.1;
constexpr double kWideVariance = 1;
// The prior odds that a single effect is zero. The fit ends at one whose Bayes factor against zero
// is under kLeastBayesFactor.
constexpr double kOddsOfZero = 1.0 / 8;
constexpr double kLeastBayesFactor = 2.0 / 3;
// A family with less posterior weight than this is dropped, and a pair with more is refined.
constexpr double kLeastWeight = 0.005;
constexpr double kRefinedWeight = 0.1;
constexpr std::size_t kMostRefinedCells = 100000;
// Below this the residuals are zero but for rounding.
constexpr double kLeastVariance = 1e-12;

// Given that the effect is one of a family's terms: the Bayes factor and the posterior mean.
class Posterior {
 public:
  Posterior(const Family& own, std::size_t cells, double prior_variance)
      : family(own), table(cells, 0), prior_variance_(prior_variance) {}

  // Wakefield's Bayes factor, for a prior on the coefficient that mixes two normals. The wide one
  // adds almost nothing to a term within two standard errors of zero.
  template <typename Add>
  void term(double prior, const Estimate& estimate, const Add& add) {
    if (estimate.information < kLeastInformation) return;
    const auto include = [&](double chance, double variance) {
      const Update own = update(estimate, variance);
      const double weight = prior * chance * std::sqrt(own.doubt) * relative(own.exponent);
      total_ += weight;
      second_moment += weight * (own.mean * own.mean + variance * own.doubt);
      add(weight * own.mean, table);
    };
    include(1 - kWideChance, prior_variance_);
    if (estimate.score * estimate.score > 4 * estimate.variance) {
      include(kWideChance, std::max(prior_variance_, kWideVariance));
    }
  }

  // Independent normal effects, whose variance is one of a few sizes.
  void levels(double prior, const std::vector<Sums>& cells, const Noise& noise) {
    for (const double size : {0.25, 1.0, 4.0, 16.0}) {
      Table means;
      double log_factor = 0;
      for (const Sums& cell : cells) {
        const Update own = update({cell.total, cell.weight, noise.of(cell), noise.of(cell)},
                                  size * prior_variance_);
        means.push_back(own.mean);
        log_factor += own.exponent + std::log(own.doubt) / 2;
      }
      const double weight = prior / 4 * relative(log_factor);
      total_ += weight;
      second_moment += weight * 4 * size * prior_variance_;
      add_product(means, {1}, weight, table);
    }
  }

  void finish(double log_prior, std::size_t columns) {
    if (total_ == 0) return;
    log_evidence = log_prior + offset_ + std::log(total_);
    rescale(1 / total_);
    accumulate(table, columns);
  }

  Family family;
  Table table;
  double second_moment = 0;  // of the coefficient
  double log_evidence = -std::numeric_limits<double>::infinity();

 private:
  struct Update {
    double mean;
    double doubt;     // posterior over prior variance
    double exponent;  // the log Bayes factor is this plus log(doubt) / 2
  };

  static Update update(const Estimate& estimate, double prior_variance) {
    const double signal = prior_variance * estimate.information * estimate.information;
    const double inverse = 1 / ((signal + estimate.variance) * estimate.variance);
    const double gain = prior_variance * estimate.information * estimate.score * inverse;
    return {gain * estimate.variance, estimate.variance * estimate.variance * inverse,
            gain * estimate.information * estimate.score / 2};
  }

  // exp(exponent - offset), where the offset moves up so that no sum overflows.
  double relative(double exponent) {
    if (exponent > offset_ + 100) {
      rescale(std::exp(offset_ - exponent));
      offset_ = exponent;
    }
    return exponent < offset_ - 100 ? 0 : std::exp(exponent - offset_);
  }

  void rescale(double factor) {
    for (double& value : table) value *= factor;
    second_moment *= factor;
    total_ *= factor;
  }

  double prior_variance_;
  double offset_ = 0;
  double total_ = 0;
};

struct SingleEffect {
  std::vector<Component> components;
  double prior_variance = 0;
  double inclusion = 0;  // the posterior chance that it is not zero

  bool is_supported() const {
    return inclusion * kOddsOfZero >= (1 - inclusion) * kLeastBayesFactor;
  }
};

std::vector<Posterior> scan(const Sample& sample, const std::vector<Family>& families,
                            double prior_variance) {
  std::vector<Posterior> found;
  found.reserve(families.size());
  for (const Family& family : families) {
    found.emplace_back(family, sample.cells(family), prior_variance);
  }
  sample.run(found.size(), [&](std::size_t index) {
    sample.visit_terms(families[index], found[index]);
    found[index].finish(sample.log_prior(families[index]), sample.columns(families[index]));
  });
  return found;
}

// Each family's posterior chance. The rest is the chance that the effect is zero.
std::vector<double> posterior_weights(const std::vector<Posterior>& found) {
  double largest = 0;
  for (const Posterior& one : found) largest = std::max(largest, one.log_evidence);
  std::vector<double> weights;
  weights.reserve(found.size());
  for (const Posterior& one : found) weights.push_back(std::exp(one.log_evidence - largest));
  const double total =
      std::accumulate(weights.begin(), weights.end(), kOddsOfZero * std::exp(-largest));
  for (double& weight : weights) weight /= total;
  return weights;
}

void refine_pairs(const Sample& sample, std::vector<Posterior>& found, double prior_variance) {
  const std::vector<double> weights = posterior_weights(found);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const Family fine{found[index].family.first, found[index].family.second, true};
    if (found[index].family.fine || weights[index] < kRefinedWeight) continue;
    if (sample.cells(fine) > kMostRefinedCells) continue;
    found[index] = scan(sample, {fine}, prior_variance).front();
  }
}

// The posterior of one effect for the sample's residuals, over the terms in these columns. Its
// prior variance takes one step of the EM algorithm.
SingleEffect fit_single(const Sample& sample, const std::vector<Family>& mains,
                        double prior_variance) {
  prior_variance = std::max(prior_variance, 4 * kLeastSignal * sample.variance_of_mean());
  std::vector<Posterior> found = scan(sample, mains, prior_variance);
  const std::vector<Family> pairs = sample.pair_families(mains, posterior_weights(found));
  for (Posterior& pair : scan(sample, pairs, prior_variance)) found.push_back(std::move(pair));
  refine_pairs(sample, found, prior_variance);
  const std::vector<double> weights = posterior_weights(found);
  SingleEffect effect;
  for (std::size_t index = 0; index < found.size(); ++index) {
    effect.inclusion += weights[index];
    effect.prior_variance += weights[index] * found[index].second_moment;
    if (weights[index] < kLeastWeight) continue;
    for (double& value : found[index].table) value *= weights[index];
    effect.components.push_back({found[index].family, std::move(found[index].table)});
  }
  return effect;
}

void add_components(const Sample& sample, const std::vector<Component>& components, double sign,
                    std::vector<double>& values) {
  for (const Component& one : components) {
    sample.for_each_cell(one.family, [&](std::size_t row, std::size_t cell) {
      values[row] += sign * one.table[cell];
    });
  }
}

// The main families of the columns that some effect uses.
std::vector<Family> families_in_use(const Sample& sample,
                                    const std::vector<SingleEffect>& effects) {
  std::vector<bool> used(sample.grids().size(), false);
  for (const SingleEffect& effect : effects) {
    for (const Component& one : effect.components) {
      used[one.family.first] = true;
      if (one.family.is_pair()) used[one.family.second] = true;
    }
  }
  std::vector<Family> families;
  for (const Family& family : sample.main_families()) {
    if (used[family.first]) families.push_back(family);
  }
  return families;
}

// One sweep of iterative Bayesian stepwise selection: each effect is fitted to what the rest leave.
void backfit(Sample& sample, std::vector<SingleEffect>& effects, std::vector<double>& residuals) {
  const std::vector<Family> mains = families_in_use(sample, effects);
  for (SingleEffect& effect : effects) {
    add_components(sample, effect.components, 1, residuals);
    sample.set_residuals(residuals);
    if (sample.residual_variance() > kLeastVariance) {
      effect = fit_single(sample, mains, effect.prior_variance);
    }
    add_components(sample, effect.components, -1, residuals);
  }
}

// Sweeps until the fitted values move by less than the standard error of the mean. A term that came
// first only because it resembles the sum of later ones fades slowly.
void settle(Sample& sample, std::vector<SingleEffect>& effects, std::vector<double>& residuals) {
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    const std::vector<double> before = residuals;
    backfit(sample, effects, residuals);
    sample.set_residuals(residuals);
    double moved = 0;
    for (std::size_t row = 0; row < before.size(); ++row) {
      moved +=
          sample.shares()[row] * (residuals[row] - before[row]) * (residuals[row] - before[row]);
    }
    if (effects.size() == 1 || moved <= sample.variance_of_mean()) return;
  }
}

// Adds effects until one lacks support. That one stays, much shrunk.
std::vector<SingleEffect> fit_effects(Sample& sample) {
  std::vector<SingleEffect> effects;
  std::vector<double> residuals = sample.scores();
  while (effects.size() < kMostEffects && sample.residual_variance() > kLeastVariance) {
    sample.measure_design_effects();
    effects.push_back(fit_single(sample, sample.main_families(), 0));
    if (!effects.back().is_supported()) break;
    add_components(sample, effects.back().components, -1, residuals);
    settle(sample, effects, residuals);
  }
  return effects;
}

// One component for each family, summed over the effects.
std::vector<Component> merge_components(const std::vector<SingleEffect>& effects) {
  std::vector<Component> merged;
  for (const SingleEffect& effect : effects) {
    for (const Component& one : effect.components) {
      const auto same = std::find_if(merged.begin(), merged.end(), [&one](const Component& other) {
        return other.family == one.family;
      });
      if (same == merged.end()) {
        merged.push_back(one);
      } else {
        std::transform(one.table.begin(), one.table.end(), same->table.begin(), same->table.begin(),
                       std::plus<>());
      }
    }
  }
  return merged;
}

// Centres a component and puts it in the scores' units.
void standardise(const Sample& sample, Component& component) {
  Table shares(component.table.size(), 0);
  sample.for_each_cell(component.family, [&](std::size_t row, std::size_t cell) {
    shares[cell] += sample.shares()[row];
  });
  const double mean =
      std::inner_product(shares.begin(), shares.end(), component.table.begin(), 0.0);
  double variance = 0;
  for (std::size_t cell = 0; cell < shares.size(); ++cell) {
    double& value = component.table[cell];
    value = (value - mean) * sample.scale();
    variance += shares[cell] * value * value;
  }
  component.deviation = std::sqrt(variance);
}

}  // namespace

Model fit_model(Sample& sample) {
  Model model;
  const std::vector<SingleEffect> effects = fit_effects(sample);
  model.supported = effects.size() > 1 || (effects.size() == 1 && effects.front().is_supported());
  model.components = merge_components(effects);
  for (Component& one : model.components) standardise(sample, one);
  model.fitted.assign(sample.shares().size(), sample.mean());
  add_components(sample, model.components, 1, model.fitted);
  return model;
}

}  // namespace safepolicy::effect
