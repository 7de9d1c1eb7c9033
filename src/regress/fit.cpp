#include "regress/fit.h"

#include <cmath>
#include <optional>

#include "regress/design.h"
#include "regress/extrapolation.h"
#include "regress/penalised.h"
#include "regress/screen.h"

namespace safepolicy::regress {
namespace {

constexpr double kLeastEffectiveSize = 3.5;  // Fewer rows cannot tell signal from noise.
constexpr int kMaxRounds = 3;
constexpr double kDevianceTolerance = 0.05;
constexpr double kFarthest = 1e100;  // In standard deviations. Keeps a prediction finite.

void fit_light_ridge(Design& design, const Runner& runner) {
  add_shared_lines(design);
  design.tuned = false;
  fit_penalised(design, kDevianceTolerance, runner);
}

void fit_screened(Design& design, bool flexible, const Runner& runner) {
  // Lines come first, or a product or curve could stand in for one.
  add_shared_lines(design);
  Screen(design, runner).add_terms(false);
  std::optional<Screen> screen;
  const auto refit = [&] {
    fit_penalised(design, kDevianceTolerance, runner);
    screen.emplace(design, runner);
  };
  refit();
  for (int round = 0; round < kMaxRounds && screen->add_terms(flexible); ++round) refit();
  if (flexible && screen->add_surfaces()) refit();
  if (flexible && screen->add_jumps()) fit_penalised(design, kDevianceTolerance, runner);
}

}  // namespace

Model fit(const Data& data, const Rows& rows, Form form, const Runner& runner) {
  const Sample sample(data, rows, form == Form::kAdditive, runner);
  Design design(sample);
  if (sample.effective_size < kLeastEffectiveSize) return design.model();
  if (form == Form::kLight) {
    fit_light_ridge(design, runner);
  } else {
    fit_screened(design, form == Form::kAdditive, runner);
  }
  return design.model();
}

void predict_study_rows(Model model, const Data& data, const Rows& training, const Rows& rows,
                        double* out) {
  for (std::size_t j = 0; j < model.tails.size(); ++j) {
    Scaling& scaling = model.scalings[j];
    if (model.tails[j].lower) scaling.lower -= kFarthest / scaling.factor;
    if (model.tails[j].upper) scaling.upper += kFarthest / scaling.factor;
  }
  predict(model, data.x, rows, false, out);
  if (model.logistic) return;
  double mean = 0;
  for (const std::size_t row : training) mean += data.y[row] / static_cast<double>(training.size());
  double largest = 0;
  for (std::size_t i = 0; i < data.x.rows; ++i)
    largest = std::max(largest, std::abs(data.y[i] - mean));
  for (const std::size_t row : rows) out[row] = credible_value(out[row], mean, largest);
}

void for_each_fold(const Folds& folds, const Rows& training, const Runner& runner,
                   const std::function<void(const Fold&)>& task) {
  std::vector<Rows> members(folds.count);
  for (std::size_t row = 0; row < folds.rows; ++row) members[folds.of_row[row] - 1].push_back(row);
  runner.run(folds.count, [&](std::size_t k) {
    Rows others(training.size() + 1);
    std::size_t count = 0;
    for (const std::size_t row : training) {
      others[count] = row;
      count += folds.of_row[row] != static_cast<int>(k) + 1 ? 1 : 0;
    }
    others.resize(count);
    task({k, std::move(others), members[k], {runner.monitor, 1}});
  });
}

std::vector<double> cross_predict(const Data& data, const Rows& training, const Folds& folds,
                                  Form form, const Runner& runner) {
  std::vector<double> predictions(data.x.rows);
  for_each_fold(folds, training, runner, [&](const Fold& fold) {
    predict_study_rows(fit(data, fold.training, form, fold.runner), data, fold.training,
                       fold.members, predictions.data());
  });
  return predictions;
}

}  // namespace safepolicy::regress
