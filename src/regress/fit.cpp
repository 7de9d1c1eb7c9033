#include "regress/fit.h"

#include <optional>

#include "regress/design.h"
#include "regress/penalised.h"
#include "regress/screen.h"

namespace safepolicy::regress {
namespace {

constexpr double kLeastEffectiveSize = 3.5;  // Fewer rows cannot tell signal from noise.
constexpr int kMaxRounds = 3;
constexpr double kDevianceTolerance = 0.05;

}  // namespace

Model fit(const Data& data, const Rows& rows, bool flexible, const Runner& runner) {
  const Sample sample(data, rows, flexible, runner);
  Design design(sample);
  if (sample.effective_size < kLeastEffectiveSize) return design.model();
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
  return design.model();
}

void cross_predict(const Data& data, const Rows& training, const int* fold, std::size_t folds,
                   bool flexible, const Runner& runner, double* out) {
  std::vector<Rows> members(folds);
  for (std::size_t row = 0; row < data.x.rows; ++row) members[fold[row] - 1].push_back(row);
  const Runner one_thread{runner.monitor, 1};
  runner.run(folds, [&](std::size_t k) {
    Rows others(training.size() + 1);
    std::size_t count = 0;
    for (const std::size_t row : training) {
      others[count] = row;
      count += fold[row] != static_cast<int>(k) + 1 ? 1 : 0;
    }
    others.resize(count);
    predict(fit(data, others, flexible, one_thread), data.x, members[k], false, out);
  });
}

}  // namespace safepolicy::regress
