#include "confounding/levels.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace safepolicy::confounding {
namespace {

constexpr std::size_t kMostLevels = 50000;
constexpr double kMostLevelsPerRow = 0.6;
constexpr double kLeastShareSeen = 0.4;
constexpr double kLeastShareWithin = 0.1;  // Of the arm's variance.

bool has_three_values(const double* values, std::size_t size) {
  const double* end = values + size;
  const double* other = std::find_if(values, end, [&](double value) { return value != *values; });
  return std::any_of(other, end, [&](double value) { return value != *values && value != *other; });
}

// Empty if there are too few or too many.
Levels number_levels(const double* values, std::size_t size) {
  if (!has_three_values(values, size)) return {};
  const std::size_t most = std::min(
      kMostLevels, static_cast<std::size_t>(kMostLevelsPerRow * static_cast<double>(size)));
  std::unordered_map<double, int> numbers;
  Levels levels;
  for (std::size_t i = 0; i < size; ++i) {
    levels.of_row.push_back(numbers.try_emplace(values[i], numbers.size()).first->second);
    if (numbers.size() > most) return {};
  }
  levels.count = numbers.size();
  return levels;
}

ChiSquared difference_of(const Levels& levels, const Misfit& misfit) {
  std::vector<Evidence> totals(levels.count);
  for (std::size_t i = 0; i < misfit.rows.size(); ++i) totals[levels.of_row[i]].add(misfit.rows[i]);
  ChiSquared difference;
  for (const Evidence& total : totals) difference.add(total);
  return difference;
}

// Fixed effects need both arms within levels, and held-out rows that share them. A value that
// marks one person's repeated rows, or one cluster, lacks one or the other.
bool suits_fixed_effects(const Levels& levels, const double* arm, const regress::Fold& fold) {
  std::vector<std::array<double, 2>> arms(levels.count);
  for (const std::size_t i : fold.training) ++arms[levels.of_row[i]][arm[i] == 1 ? 1 : 0];
  double seen = 0;
  for (const std::size_t i : fold.members) {
    const auto [control, treated] = arms[levels.of_row[i]];
    seen += (control + treated > 0 ? 1 : 0) - kLeastShareSeen;
  }
  double controls = 0, rows = 0, within = 0, freedom = 0;
  for (const auto [control, treated] : arms) {
    if (control + treated == 0) continue;
    controls += control;
    rows += control + treated;
    within += control * treated / (control + treated);
    freedom += control + treated - 1;
  }
  return seen > 0 && within > kLeastShareWithin * freedom * controls / rows * (1 - controls / rows);
}

void remove_level_means(const Levels& levels, const Values& weights, Values& values) {
  Values sums(levels.count);
  Values totals(levels.count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[levels.of_row[i]] += weights[i] * values[i];
    totals[levels.of_row[i]] += weights[i];
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    const int level = levels.of_row[i];
    if (totals[level] > 0) values[i] -= sums[level] / totals[level];
  }
}

// The columns that pass alone, and the rest too if they pass together.
std::vector<const Levels*> differing(const std::vector<const Levels*>& columns,
                                     const Misfit& misfit, double critical) {
  std::vector<const Levels*> clear;
  std::vector<const Levels*> faint;
  ChiSquared together;
  for (const Levels* levels : columns) {
    const ChiSquared own = difference_of(*levels, misfit);
    // Far less than chance gives means that the models already follow the column.
    if (own.largest() < own.freedom / 2) continue;
    const bool passes = own.passes(critical);
    (passes ? clear : faint).push_back(levels);
    if (!passes) together.add(own);
  }
  if (together.passes(critical)) clear.insert(clear.end(), faint.begin(), faint.end());
  return clear;
}

}  // namespace

std::vector<Levels> repeated_values(const MatrixView& x, const Sources& sources,
                                    const Runner& runner) {
  std::vector<Levels> columns(x.columns);
  runner.run(x.columns, [&](std::size_t j) {
    if (sources[j] == j) columns[j] = number_levels(x.column(j), x.rows);
  });
  const auto is_empty = [](const Levels& levels) { return levels.count == 0; };
  columns.erase(std::remove_if(columns.begin(), columns.end(), is_empty), columns.end());
  return columns;
}

LevelSearch::LevelSearch(const std::vector<Levels>& columns, const double* treated,
                         const regress::Fold& fold)
    : tests_(static_cast<double>(columns.size())) {
  for (const Levels& levels : columns) {
    if (suits_fixed_effects(levels, treated, fold)) suitable_.push_back(&levels);
  }
}

Features LevelSearch::find(const Models& models, const Misfit& cautious) const {
  if (suitable_.empty()) return {};
  // Where clusters differ in only one of the arm and the outcome, a false alarm costs little.
  const auto [on_outcome, on_arm] = models.design_effects();
  std::optional<Misfit> bolder;
  if (on_outcome != on_arm) bolder = models.misfit(std::min(on_outcome, on_arm));
  const Misfit& misfit = bolder ? *bolder : cautious;
  const std::vector<const Levels*> found = differing(suitable_, misfit, misfit.bar(tests_));
  if (found.empty()) return {};
  return backfit(models.residuals(), [&](Residuals& left) {
    for (const Levels* levels : found) {
      for (Values* values : {&left.arm, &left.outcome})
        remove_level_means(*levels, misfit.weights, *values);
    }
  });
}

}  // namespace safepolicy::confounding
