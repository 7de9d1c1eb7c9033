#include "confounding/models.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "regress/extrapolation.h"

namespace safepolicy::confounding {
namespace {

using regress::Form;
using regress::Model;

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

// A column and its zooms share one effect, so the first of them is credited with all of it.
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

// A feature can be nearly collinear with the covariates on one arm's rows. The large slopes that
// cancel there do not cancel on a row unlike them, which is better left at its earlier prediction.
void temper_changes(const Values& earlier, const Rows& training, Values& predictions) {
  double largest = 0;
  for (const std::size_t i : training)
    largest = std::max(largest, std::abs(predictions[i] - earlier[i]));
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    predictions[i] = regress::credible_value(predictions[i], earlier[i], largest);
  }
}

}  // namespace

Models::Models(const regress::Data& data, const double* treated, const Rows& training,
               const Runner& runner)
    : data_(data), treated_(treated), runner_(runner) {
  rows_[kPropensity] = training;
  for (const std::size_t row : training) rows_[treated[row] == 1 ? 1 : 0].push_back(row);
  if (data.cluster != nullptr) {
    const auto on = [&](const double* y) {
      return regress::Sample(with_target(y), training, false, runner).design_effect;
    };
    design_effects_ = {on(data.y), on(treated)};
  }
  refit();
}

void Models::add_covariates(Features features) {
  for (Values& feature : features) {
    data_.x.append(features_.emplace_back(std::move(feature)).data());
  }
  const Predictions earlier = predictions_;
  refit();
  for (const std::size_t arm : {0, 1}) temper_changes(earlier[arm], rows_[arm], predictions_[arm]);
}

void Models::debias() {
  const Values missed = residuals().outcome;
  for (const std::size_t arm : {0, 1}) {
    const Model model = regress::fit(with_target(missed.data()), rows_[arm], Form::kLight, runner_);
    const Values correction = regress::predict_all(model, data_.x, false);
    for (std::size_t i = 0; i < correction.size(); ++i) predictions_[arm][i] += correction[i];
  }
}

Residuals Models::residuals() const {
  Residuals residuals{Values(data_.x.rows), Values(data_.x.rows)};
  for (const std::size_t row : rows_[kPropensity]) {
    residuals.arm[row] = treated_[row] - predictions_[kPropensity][row];
    residuals.outcome[row] = data_.y[row] - predictions_[treated_[row] == 1 ? 1 : 0][row];
  }
  return residuals;
}

Misfit Models::misfit(double design_effect) const {
  Values weights(data_.x.rows);
  for (const std::size_t row : rows_[kPropensity]) weights[row] = data_.weights[row];
  auto [arm, outcome] = residuals();
  return {std::move(arm), std::move(outcome), std::move(weights), design_effect};
}

Features Models::leading_covariates(std::size_t count, const Sources& sources) const {
  Values importance(data_.x.columns);
  for (const Model& model : models_) add_importance(model, importance);
  Features leading;
  for (const std::size_t j : ranked_columns(importance, sources)) {
    const bool varies = models_[kPropensity].scalings[j].factor != 0;
    if (varies && leading.size() < count) leading.push_back(standardised(j));
  }
  return leading;
}

Values Models::standardised(std::size_t column) const {
  const double* values = data_.x.column(column);
  Values z(data_.x.rows);
  std::transform(values, values + z.size(), z.begin(), models_[kPropensity].scalings[column]);
  return z;
}

regress::Data Models::with_target(const double* y) const {
  return {data_.x, y, data_.weights, data_.cluster};
}

void Models::refit() {
  const Rows all = first_indices(data_.x.rows);
  for (std::size_t k = 0; k < models_.size(); ++k) {
    const double* y = k == kPropensity ? treated_ : data_.y;
    models_[k] = regress::fit(with_target(y), rows_[k], Form::kAdditive, runner_);
    predictions_[k].resize(data_.x.rows);
    regress::predict_within_study(models_[k], with_target(y), rows_[k], all,
                                  predictions_[k].data());
  }
}

}  // namespace safepolicy::confounding
