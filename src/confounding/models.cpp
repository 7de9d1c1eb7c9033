#include "confounding/models.h"

#include <algorithm>
#include <cmath>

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

}  // namespace

Models::Models(const regress::Data& data, const double* treated, const regress::Rows& training,
               const regress::Runner& runner)
    : data_(data), own_columns_(data.x.columns), treated_(treated), runner_(runner) {
  rows_[kPropensity] = training;
  for (const std::size_t row : training) rows_[treated[row] == 1 ? 1 : 0].push_back(row);
  if (data.cluster != nullptr) {
    for (const double* y : {data.y, treated}) {
      const regress::Sample sample(with_target(y), training, false, runner);
      design_effect_ = std::max(design_effect_, sample.design_effect);
    }
  }
  refit();
}

void Models::add_covariates(Features features) {
  for (Values& feature : features) {
    data_.x.append(features_.emplace_back(std::move(feature)).data());
  }
  refit();
}

void Models::debias() {
  for (const std::size_t arm : {0, 1}) {
    const Values missed = errors(arm);
    const Model model = regress::fit(with_target(missed.data()), rows_[arm], Form::kLight, runner_);
    const Values correction = regress::predict_all(model, data_.x, false);
    for (std::size_t i = 0; i < correction.size(); ++i) predictions_[arm][i] += correction[i];
  }
}

Misfit Models::misfit() const {
  Values weights(data_.x.rows);
  Values arm_errors(data_.x.rows);
  Values outcome_errors(data_.x.rows);
  for (const std::size_t row : rows_[kPropensity]) {
    weights[row] = data_.weights[row];
    arm_errors[row] = treated_[row] - predictions_[kPropensity][row];
    outcome_errors[row] = data_.y[row] - predictions_[treated_[row] == 1 ? 1 : 0][row];
  }
  return {std::move(arm_errors), std::move(outcome_errors), std::move(weights), design_effect_};
}

Features Models::leading_covariates(std::size_t count) const {
  Values importance(data_.x.columns);
  for (const Model& model : models_) add_importance(model, importance);
  std::vector<std::size_t> columns = regress::first_indices(own_columns_);
  std::stable_sort(columns.begin(), columns.end(),
                   [&](std::size_t a, std::size_t b) { return importance[a] > importance[b]; });
  Features leading;
  for (const std::size_t j : columns) {
    const regress::Scaling scaling = models_[kPropensity].scalings[j];
    if (scaling.factor == 0 || leading.size() == count) continue;
    const double* column = data_.x.column(j);
    std::transform(column, column + data_.x.rows, leading.emplace_back(data_.x.rows).begin(),
                   scaling);
  }
  return leading;
}

regress::Data Models::with_target(const double* y) const {
  return {data_.x, y, data_.weights, data_.cluster};
}

void Models::refit() {
  for (std::size_t k = 0; k < models_.size(); ++k) {
    const double* y = k == kPropensity ? treated_ : data_.y;
    models_[k] = regress::fit(with_target(y), rows_[k], Form::kAdditive, runner_);
    predictions_[k] = regress::predict_all(models_[k], data_.x, false);
  }
}

Values Models::errors(std::size_t arm) const {
  Values errors(data_.x.rows);
  for (const std::size_t row : rows_[arm]) errors[row] = data_.y[row] - predictions_[arm][row];
  return errors;
}

}  // namespace safepolicy::confounding
