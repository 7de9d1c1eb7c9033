#include "confounding/joint.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "confounding/patterns.h"

namespace safepolicy::confounding {
namespace {

using regress::Form;
using regress::Model;

constexpr int kMaxRounds = 3;
constexpr std::size_t kMaxMultiplied = 30;  // Covariates.
constexpr std::size_t kMaxJackknifed = 5;   // Folds.

// Adds to each column about the size of the model's terms in it, over the largest such size.
void add_importance(const Model& model, Values& importance) {
  Values sizes(model.slopes.size());
  for (std::size_t j = 0; j < sizes.size(); ++j) sizes[j] = std::abs(model.slopes[j]);
  for (const regress::Curve& curve : model.curves) {
    const auto [least, most] = std::minmax_element(curve.values.begin(), curve.values.end());
    sizes[curve.column] += (*most - *least) / 4;
  }
  for (const regress::Product& product : model.products) {
    sizes[product.first.column] += std::abs(product.coefficient) / 2;
    sizes[product.second.column] += std::abs(product.coefficient) / 2;
  }
  double largest = 0;
  for (const double size : sizes) largest = std::max(largest, size);
  for (std::size_t j = 0; largest > 0 && j < sizes.size(); ++j) importance[j] += sizes[j] / largest;
}

// A column and its clipped copies share one effect. The strongest is credited with all of it, and
// the others come last.
std::vector<std::size_t> ranked_columns(const Values& importance, const Sources& sources) {
  std::vector<std::size_t> columns = first_indices(sources.size());
  std::vector<std::size_t> first = columns;
  Values totals(sources.size());
  for (const std::size_t j : columns) {
    totals[sources[j]] += importance[j];
    if (importance[j] > importance[first[sources[j]]]) first[sources[j]] = j;
  }
  const auto rank = [&](std::size_t j) {
    return std::pair(first[sources[j]] == j, totals[sources[j]]);
  };
  std::stable_sort(columns.begin(), columns.end(),
                   [&](std::size_t a, std::size_t b) { return rank(a) > rank(b); });
  return columns;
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

// One arm's propensity and outcome model.
struct Arm {
  Values indicator;
  std::array<Rows, 2> rows;  // All training rows, and those of the arm.
  std::array<Model, 2> models;
  ValuePair predictions;
  double design_effect = 1;
};

// Every arm's models, fitted to one fold's training rows on the same covariates.
class Models {
 public:
  Models(const regress::Data& data, const Arms& arms, const regress::Fold& fold)
      : data_(data), fold_(fold), arms_(arms.count) {
    for (Arm& arm : arms_) arm = {Values(data.x.rows), {fold.training, {}}, {}, {}};
    for (std::size_t i = 0; i < data.x.rows; ++i) arms_[arms.of_row[i] - 1].indicator[i] = 1;
    for (const std::size_t i : fold.training) arms_[arms.of_row[i] - 1].rows[kOutcome].push_back(i);
    refit();
    if (data.cluster == nullptr) return;
    const auto design_effect = [&](const double* y) {
      return regress::Sample(with_target(y), fold.training, false, fold.runner).design_effect;
    };
    // Where clusters differ in only one of the arm and the outcome, a false alarm costs little.
    const double on_y = design_effect(data.y);
    for (Arm& arm : arms_) arm.design_effect = std::min(on_y, design_effect(arm.indicator.data()));
  }

  const ValuePair& predictions(std::size_t arm) const { return arms_[arm].predictions; }

  // Searches each arm's residuals, and refits with what passes. Returns whether anything did.
  bool add_missed_patterns(const Sources& sources, const std::vector<Levels>& levels) {
    const std::size_t known = features_.size();
    for (const Arm& arm : arms_) {
      if (!is_complement(arm)) search(arm, sources, levels);
    }
    if (features_.size() == known) return false;
    for (std::size_t j = known; j < features_.size(); ++j) data_.x.append(features_[j].data());
    refit();
    return true;
  }

  // Penalties shrink both models towards no confounding, so their errors line up. This removes the
  // linear part of each outcome model's error, and that part of the bias with it.
  void debias() {
    const Values missed = outcome_residuals();
    for (Arm& arm : arms_) {
      const Model model =
          regress::fit(with_target(missed.data()), arm.rows[kOutcome], Form::kLight, fold_.runner);
      const Values shift = regress::predict_all(model, data_.x, false);
      for (std::size_t i = 0; i < shift.size(); ++i) arm.predictions[kOutcome][i] += shift[i];
    }
  }

 private:
  regress::Data with_target(const double* y) const {
    return {data_.x, y, data_.weights, data_.cluster};
  }

  // The first of two arms has the other's propensity, reversed, so one search serves both.
  bool is_complement(const Arm& arm) const { return arms_.size() == 2 && &arm == arms_.data(); }

  void refit() {
    const Rows all = first_indices(data_.x.rows);
    const auto fit = [&](Arm& arm, std::size_t k, const double* y) {
      arm.models[k] = regress::fit(with_target(y), arm.rows[k], Form::kAdditive, fold_.runner);
      arm.predictions[k].resize(all.size());
      regress::predict_study_rows(arm.models[k], with_target(y), arm.rows[k], all,
                                  arm.predictions[k].data());
    };
    for (Arm& arm : arms_) {
      fit(arm, kOutcome, data_.y);
      if (!is_complement(arm)) fit(arm, kPropensity, arm.indicator.data());
    }
    if (!is_complement(arms_[0])) return;
    arms_[0].predictions[kPropensity] = arms_[1].predictions[kPropensity];
    for (double& p : arms_[0].predictions[kPropensity]) p = 1 - p;
  }

  // Each training row's, from its own arm's model.
  Values outcome_residuals() const {
    Values left(data_.x.rows);
    for (const Arm& arm : arms_) {
      for (const std::size_t i : arm.rows[kOutcome]) {
        left[i] = data_.y[i] - arm.predictions[kOutcome][i];
      }
    }
    return left;
  }

  // Of the arm's propensity, and of the outcome on `outcome_rows`.
  Residuals residuals(const Arm& arm, const Rows& outcome_rows) const {
    ValuePair differences{Values(data_.x.rows), outcome_residuals()};
    ValuePair weights{Values(data_.x.rows), Values(data_.x.rows)};
    for (const std::size_t i : fold_.training) {
      differences[kPropensity][i] = arm.indicator[i] - arm.predictions[kPropensity][i];
      weights[kPropensity][i] = data_.weights[i];
    }
    for (const std::size_t i : outcome_rows) weights[kOutcome][i] = data_.weights[i];
    return {std::move(differences), weights, arm.design_effect,
            is_complement(arms_[0]) ? 1 : arms_.size()};
  }

  void search(const Arm& arm, const Sources& sources, const std::vector<Levels>& levels) {
    // Centred and scaled on the training rows; all zeros if it is constant there.
    const std::vector<regress::Scaling>& scalings = arm.models[kPropensity].scalings;
    const auto column = [&](std::size_t j) {
      fold_.runner.monitor.check();
      Values values(data_.x.rows);
      std::transform(data_.x.column(j), data_.x.column(j) + values.size(), values.begin(),
                     scalings[j]);
      return values;
    };
    const auto add = [&](Features more) {
      std::move(more.begin(), more.end(), std::back_inserter(features_));
      fold_.runner.monitor.check();
    };
    Values importance(data_.x.columns);
    Values fitted(data_.x.rows);
    add_importance(arm.models[kPropensity], importance);
    for (const Arm& served : arms_) {
      if (&served != &arm && !is_complement(served)) continue;
      add_importance(served.models[kOutcome], importance);
      for (std::size_t i = 0; i < fitted.size(); ++i) fitted[i] += served.predictions[kOutcome][i];
    }
    Features z;
    for (const std::size_t j : ranked_columns(importance, sources)) {
      if (scalings[j].factor != 0 && z.size() < kMaxMultiplied) z.push_back(column(j));
    }
    if (z.empty()) return;
    const Residuals pooled = residuals(arm, fold_.training);
    const Residuals left = is_complement(arms_[0]) ? pooled : residuals(arm, arm.rows[kOutcome]);
    for (Values& values : z) standardise_and_clip(values, left.weights);
    Products products = find_products(z, left);
    add(std::move(products.features));
    // One arm has too few rows for each of so many effects, so all arms' residuals are pooled.
    add(find_levels(levels, arm.indicator.data(), fold_, pooled));
    add(find_lines(column, sources.size(), pooled));
    const Triple likeliest = narrow(z, products.likeliest);
    if (z.size() >= 3) add(find_cells(z, left, {{0, 1, 2}, likeliest}));
    // A risk score that decides the arm, or an outcome that multiplies its causes, is nearly a
    // function of the fitted log odds or of the fitted outcome.
    const std::size_t covariates = z.size();
    z.push_back(arm.predictions[kPropensity]);
    for (double& p : z.back()) p = std::log((p + 1e-4) / (1 - p + 1e-4));
    z.push_back(std::move(fitted));
    for (std::size_t j = covariates; j < z.size(); ++j) standardise_and_clip(z[j], left.weights);
    for (std::size_t j = covariates; j < z.size(); ++j) add(find_risk_score(z, left, j));
  }

  regress::Data data_;  // With the features as further columns.
  const regress::Fold& fold_;
  std::vector<Arm> arms_;
  Features features_;
};

// `fits` are those without each of the first few of `folds` folds. For five folds the multiple is
// the jackknife's own, folds - 1. That would be too small for three and far too large for twenty,
// because which patterns a fit finds changes abruptly, not in proportion to the rows left out.
Values jackknife_covariance(const std::vector<ValuePair>& fits, std::size_t folds) {
  const auto count = static_cast<double>(fits.size());
  const double multiple = 2 * std::sqrt(std::max(static_cast<double>(folds) - 1, 4.0));
  Values covariances(fits[0][kOutcome].size());
  for (std::size_t i = 0; i < covariances.size(); ++i) {
    double mean = 0;
    for (const ValuePair& fit : fits) mean += fit[kPropensity][i] / count;
    for (const ValuePair& fit : fits) {
      covariances[i] += (fit[kPropensity][i] - mean) * (fit[kOutcome][i] - fits[0][kOutcome][i]);
    }
    covariances[i] *= multiple / (count - 1);
  }
  return covariances;
}

}  // namespace

std::vector<ArmFit> cross_fit_jointly(const regress::Data& data, const Sources& sources,
                                      const Arms& arms, const regress::Folds& folds, bool debias,
                                      const Runner& runner) {
  std::vector<ArmFit> fits(arms.count, {Values(data.x.rows), Values(data.x.rows), {}});
  const std::size_t jackknifed = debias ? std::min(folds.count, kMaxJackknifed) : 0;
  std::vector kept(arms.count, std::vector<ValuePair>(jackknifed));
  const std::vector<Levels> levels = repeated_values(data.x, sources, runner);
  const auto fit_without = [&](const regress::Fold& fold) {
    Models models(data, arms, fold);
    for (int round = 0; round < kMaxRounds; ++round) {
      if (!models.add_missed_patterns(sources, levels)) break;
    }
    if (debias) models.debias();
    for (std::size_t a = 0; a < arms.count; ++a) {
      for (const std::size_t i : fold.members) {
        fits[a].propensity[i] = models.predictions(a)[kPropensity][i];
        fits[a].outcome[i] = models.predictions(a)[kOutcome][i];
      }
      if (fold.index < jackknifed) kept[a][fold.index] = models.predictions(a);
    }
  };
  regress::for_each_fold(folds, first_indices(data.x.rows), runner, fit_without);
  for (std::size_t a = 0; debias && a < arms.count; ++a) {
    fits[a].covariance = jackknife_covariance(kept[a], folds.count);
  }
  return fits;
}

}  // namespace safepolicy::confounding
