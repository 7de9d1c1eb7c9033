#include "confounding/joint.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "confounding/levels.h"
#include "confounding/patterns.h"

namespace safepolicy::confounding {
namespace {

constexpr int kMaxRounds = 3;
constexpr std::size_t kMaxMultiplied = 30;  // Covariates.
constexpr std::size_t kMaxJackknifed = 5;   // Folds.

// The fitted log odds of treatment and the fitted mean outcome. A risk score that decides who is
// treated, or an outcome that multiplies its causes, is nearly a function of one of them.
Features fitted_scores(const Predictions& predictions) {
  Features scores{predictions[kPropensity], predictions[0]};
  for (double& chance : scores[0]) chance = std::log((chance + 1e-4) / (1 - chance + 1e-4));
  for (std::size_t i = 0; i < scores[1].size(); ++i) scores[1][i] += predictions[1][i];
  return scores;
}

// Keeps the leading covariates and those of `triple`, whose new places it returns.
Triple narrow(Features& z, Triple triple) {
  std::size_t kept = std::min(z.size(), kLeading);
  for (std::size_t& j : triple) {
    if (j < kLeading) continue;
    std::swap(z[kept], z[j]);
    j = kept++;
  }
  z.resize(kept);
  return triple;
}

Features missed_patterns(const Models& models, const Sources& sources, const LevelSearch& levels,
                         Monitor& monitor) {
  Features z = models.leading_covariates(kMaxMultiplied, sources);
  if (z.empty()) return {};
  const Misfit misfit =
      models.misfit(std::max(models.design_effects()[0], models.design_effects()[1]));
  for (Values& values : z) tame(values, misfit.weights);
  Products products = find_products(z, misfit);
  Features found = std::move(products.features);
  const auto add = [&](Features more) {
    std::move(more.begin(), more.end(), std::back_inserter(found));
    monitor.check();
  };
  add(levels.find(models, misfit));
  add(find_lines(models, misfit, sources.size(), monitor));
  const Triple likeliest = narrow(z, products.likeliest);
  if (z.size() >= 3) add(find_cells(z, misfit, {{0, 1, 2}, likeliest}));
  const std::size_t covariates = z.size();
  for (Values& score : fitted_scores(models.predictions())) {
    tame(z.emplace_back(std::move(score)), misfit.weights);
  }
  for (std::size_t start = covariates; start < z.size(); ++start) add(find_score(z, misfit, start));
  return found;
}

// `fits` are those without each of the first few of `folds` folds. For five folds the multiple is
// the jackknife's own, folds - 1. That would be too small for three and far too large for twenty,
// because which patterns a fit finds changes abruptly, not in proportion to the rows left out.
Values jackknife_covariance(const std::vector<Predictions>& fits, std::size_t arm,
                            std::size_t folds) {
  const auto count = static_cast<double>(fits.size());
  const double multiple = 2 * std::sqrt(std::max(static_cast<double>(folds) - 1, 4.0));
  Values covariances(fits[0][arm].size());
  for (std::size_t i = 0; i < covariances.size(); ++i) {
    double mean = 0;
    for (const Predictions& fit : fits) mean += fit[kPropensity][i] / count;
    for (const Predictions& fit : fits) {
      covariances[i] += (fit[kPropensity][i] - mean) * (fit[arm][i] - fits[0][arm][i]);
    }
    covariances[i] *= multiple / (count - 1);
  }
  return covariances;
}

}  // namespace

JointFits cross_fit_jointly(const regress::Data& data, const Sources& sources,
                            const double* treated, const regress::Folds& folds, bool debias,
                            const Runner& runner) {
  JointFits joint;
  joint.predictions.fill(Values(data.x.rows));
  std::vector<Predictions> kept(debias ? std::min(folds.count, kMaxJackknifed) : 0);
  const std::vector<Levels> repeated = repeated_values(data.x, sources, runner);
  const auto fit_without = [&](const regress::Fold& fold) {
    Models models(data, treated, fold.training, fold.runner);
    const LevelSearch levels(repeated, treated, fold);
    for (int round = 0; round < kMaxRounds; ++round) {
      Features missed = missed_patterns(models, sources, levels, runner.monitor);
      if (missed.empty()) break;
      models.add_covariates(std::move(missed));
    }
    if (debias) models.debias();
    for (std::size_t k = 0; k < joint.predictions.size(); ++k) {
      for (const std::size_t i : fold.members) joint.predictions[k][i] = models.predictions()[k][i];
    }
    if (fold.index < kept.size()) kept[fold.index] = models.predictions();
  };
  regress::for_each_fold(folds, first_indices(data.x.rows), runner, fit_without);
  for (std::size_t arm = 0; debias && arm < 2; ++arm) {
    joint.covariances[arm] = jackknife_covariance(kept, arm, folds.count);
  }
  return joint;
}

}  // namespace safepolicy::confounding
