// Drives the threaded model fits without R, for tools/sanitize-cores.sh.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <vector>

#include "borrow/features.h"
#include "confounding/joint.h"
#include "effect/heterogeneity.h"
#include "effect/model.h"
#include "regress/dense_ranges.h"
#include "regress/fit.h"

namespace {

namespace sp = safepolicy;
using Numbers = std::vector<double>;

constexpr int kFolds = 3;

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "Failed: %s\n", claim);
  std::exit(1);
}

void append(Numbers& all, const Numbers& more) { all.insert(all.end(), more.begin(), more.end()); }

// Confounded by a product, a risk score, a label and all the further lines together. Columns 3 to 6
// are that label, a long tail, an indicator and a constant.
struct Study {
  Study(std::size_t row_count, std::size_t column_count, int arm_count, bool clustered)
      : rows(row_count), columns(column_count), arms(arm_count), x(rows * columns) {
    std::mt19937 random(rows);
    std::normal_distribution<double> normal;
    for (std::size_t i = 0; i < rows; ++i) {
      const auto at = [&](std::size_t j) -> double& { return x[i + j * rows]; };
      double lines = 0;
      for (std::size_t j = 0; j < columns; ++j) at(j) = normal(random);
      for (std::size_t j = 7; j < columns; ++j) lines += at(j) / 8;
      at(3) = static_cast<double>(random() % 40);
      at(4) = std::exp(2 * at(4));
      at(5) = at(5) > 1 ? 1 : 0;
      at(6) = 7;
      const double signal = (at(0) * at(1) * at(2) > 0 ? 1 : -1) + (at(0) + at(1) > 1 ? 2 : 0) +
                            std::sin(at(3) * at(3)) + lines;
      y.push_back(signal + at(4) / 10 + normal(random));
      event.push_back(signal + normal(random) > 0 ? 1 : 0);
      fold.push_back(1 + static_cast<int>(i / 4 % kFolds));
      const int drawn = event.back() == 1 ? 0 : 1 + static_cast<int>(random() % (arms - 1));
      arm.push_back(1 + (i < 12 ? static_cast<int>(i) % arms : drawn));
      weights.push_back(clustered ? std::exp(normal(random) / 3) : 1);
      if (clustered) cluster.push_back(1 + static_cast<int>(i / 4));
    }
    x[0] = 1e300;
  }

  sp::MatrixView view() const { return {x.data(), rows, columns}; }
  const int* clusters() const { return cluster.empty() ? nullptr : cluster.data(); }
  sp::regress::Data data(const Numbers& target) const {
    return {view(), target.data(), weights.data(), clusters()};
  }
  sp::regress::Folds folds() const { return {fold.data(), rows, kFolds}; }

  std::size_t rows;
  std::size_t columns;
  int arms;
  Numbers x, y, event, weights;
  std::vector<int> arm, fold, cluster;
};

Numbers regressions(const Study& study, const sp::Runner& runner) {
  using namespace sp::regress;
  const sp::Rows all = sp::first_indices(study.rows);
  Numbers results;
  for (const Numbers* y : {&study.y, &study.event}) {
    const Model model = fit(study.data(*y), all, Form::kAdditive, runner);
    append(results, predict_all(model, study.view(), true));
    const Form form = y == &study.y ? Form::kLinear : Form::kLight;
    append(results, cross_predict(study.data(*y), all, study.folds(), form, runner));
  }
  for (std::size_t j = 0; j < study.columns; ++j) {
    for (const Range& range : dense_ranges(study.view().column(j), study.rows)) {
      append(results, {range.lower, range.upper});
    }
  }
  return results;
}

Numbers joint_fit(const Study& study, const sp::Runner& runner) {
  Numbers results;
  for (const auto& fit : sp::confounding::cross_fit_jointly(
           study.data(study.y), sp::first_indices(study.columns),
           {study.arm.data(), static_cast<std::size_t>(study.arms)}, study.folds(), true, runner)) {
    for (const Numbers& part : {fit.propensity, fit.outcome, fit.covariance}) append(results, part);
  }
  return results;
}

Numbers effect_model(const Study& study, const sp::Runner& runner) {
  const int size = static_cast<int>(study.rows);
  Numbers x = study.x;
  for (std::size_t i = 0; i < study.rows; i += 9) x[study.rows + i] = NAN;
  sp::effect::Input input;
  input.columns.push_back({nullptr, study.arm.data(), size, study.arms});
  for (std::size_t j = 0; j < study.columns; ++j) {
    input.columns.push_back({&x[j * study.rows], nullptr, size, 0});
  }
  input.columns.push_back({study.event.data(), nullptr, size, 0});  // A rule's decisions.
  input.cuts.resize(input.columns.size());
  input.cuts[1] = {0.25};
  input.log_priors = {-3};
  std::mt19937 random(study.rows);
  std::normal_distribution<double> normal;
  for (std::size_t i = 0; i < study.rows; ++i) {
    input.scores.push_back((study.x[i] > 0 ? 0.3 : 0) + normal(random));  // Few terms fit quickly.
  }
  input.weights = study.weights;
  input.cluster = study.cluster;
  sp::effect::Sample modelled(input, runner.threads, runner.monitor);
  Numbers results = sp::effect::fit_model(modelled).fitted;
  input.redrawn.assign(study.rows, 1);
  sp::effect::Sample tested(input, runner.threads, runner.monitor);
  results.push_back(sp::effect::cauchy_combination(tested));
  return results;
}

Numbers borrowing_sums(const Study& study, const sp::Runner& runner) {
  const Numbers ones(study.rows, 1);
  const sp::Features features{
      {&study.x[study.rows], study.rows, study.columns - 1}, ones.data(), ones.data()};
  const std::size_t units = study.cluster.empty() ? study.rows : study.cluster.back();
  Numbers results = sp::feature_gram(features, study.weights.data(), runner);
  append(results, sp::feature_sums(features, ones.data(), study.y.data(),
                                   {study.clusters(), ones.data(), units}, runner));
  return results;
}

using Fit = Numbers (*)(const Study&, const sp::Runner&);

void check_threads(Fit fit, const Study& study) {
  sp::Monitor monitor([](double) {});
  const Numbers alone = fit(study, {monitor, 1});
  for (const double value : alone) require(std::isfinite(value), "results are finite");
  require(alone == fit(study, {monitor, 3}), "one thread and three agree");
}

void check_interrupt(const Study& study) {
  sp::Monitor monitor([](double) { throw std::runtime_error("Ctrl-C"); });
  try {
    for (int attempt = 0; attempt < 100; ++attempt) joint_fit(study, {monitor, 3});
  } catch (const std::runtime_error&) {
    return;
  }
  require(false, "an interrupt reaches the caller");
}

}  // namespace

// Sums over rows start threads at 4,096 rows, and the effect model at 200,000 cells.
int main() {
  for (const bool clustered : {false, true}) {
    for (const Fit fit : {regressions, joint_fit, effect_model, borrowing_sums}) {
      check_threads(fit, Study(13, 7, 2, clustered));
    }
    for (const Fit fit : {regressions, borrowing_sums}) {
      check_threads(fit, Study(4500, 7, 2, clustered));
    }
    check_threads(joint_fit, Study(900, 7, clustered ? 3 : 2, clustered));
    check_threads(effect_model, Study(clustered ? 8000 : 23000, 7, 3, clustered));
  }
  check_threads(joint_fit, Study(300, 260, 2, false));
  check_interrupt(Study(900, 7, 2, false));
}
