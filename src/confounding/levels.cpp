#include "confounding/levels.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

namespace safepolicy::confounding {
namespace {

constexpr std::size_t kMostLevels = 50000;
constexpr std::size_t kLeastRowsPerLevel = 3;  // On average.
constexpr double kLeastShareSeen = 0.8;

bool has_three_values(const double* values, std::size_t size) {
  const double* end = values + size;
  const double* other = std::find_if(values, end, [&](double value) { return value != *values; });
  return std::any_of(other, end, [&](double value) { return value != *values && value != *other; });
}

// Empty if there are too few or too many.
Levels number_levels(const double* values, std::size_t size) {
  if (!has_three_values(values, size)) return {};
  const std::size_t most = std::min(kMostLevels, size / kLeastRowsPerLevel);
  std::unordered_map<double, int> numbers;
  Levels levels;
  for (std::size_t i = 0; i < size; ++i) {
    levels.of_row.push_back(numbers.try_emplace(values[i], numbers.size()).first->second);
    if (numbers.size() > most) return {};
  }
  levels.count = numbers.size();
  return levels;
}

// A value that belongs to one cluster says nothing of the rows that are held out.
bool reaches_held_out(const Levels& levels, const std::vector<Evidence>& totals,
                      const Misfit& misfit) {
  double surplus = 0;
  for (std::size_t i = 0; i < levels.of_row.size(); ++i) {
    if (misfit.weights[i] > 0) continue;
    surplus += (totals[levels.of_row[i]].variance > 0 ? 1 : 0) - kLeastShareSeen;
  }
  return surplus > 0;
}

// The bound on a chi-squared's tail is that of Laurent and Massart (2000).
bool levels_differ(const Levels& levels, const Misfit& misfit, double bar) {
  std::vector<Evidence> totals(levels.count);
  for (std::size_t i = 0; i < misfit.rows.size(); ++i) totals[levels.of_row[i]].add(misfit.rows[i]);
  std::array<double, 2> statistics{};
  double seen = 0;
  for (const Evidence& total : totals) {
    for (const std::size_t k : {0, 1}) statistics[k] += total.statistic(k);
    seen += total.variance > 0 ? 1 : 0;
  }
  return std::max(statistics[0], statistics[1]) > seen + std::sqrt(2 * seen * bar) + bar &&
         reaches_held_out(levels, totals, misfit);
}

Values level_means(const Levels& levels, const Values& values, const Values& weights) {
  Values sums(levels.count);
  Values totals(levels.count);
  for (std::size_t i = 0; i < values.size(); ++i) {
    sums[levels.of_row[i]] += weights[i] * values[i];
    totals[levels.of_row[i]] += weights[i];
  }
  Values means(values.size());
  std::transform(levels.of_row.begin(), levels.of_row.end(), means.begin(),
                 [&](int level) { return totals[level] > 0 ? sums[level] / totals[level] : 0; });
  return means;
}

}  // namespace

std::vector<Levels> repeated_values(const regress::MatrixView& x, const Sources& sources,
                                    const regress::Runner& runner) {
  std::vector<Levels> columns(x.columns);
  runner.run(x.columns, [&](std::size_t j) {
    if (sources[j] == j) columns[j] = number_levels(x.column(j), x.rows);
  });
  const auto is_empty = [](const Levels& levels) { return levels.count == 0; };
  columns.erase(std::remove_if(columns.begin(), columns.end(), is_empty), columns.end());
  return columns;
}

Features find_levels(const std::vector<Levels>& columns, const Models& models) {
  if (columns.empty()) return {};
  // Where clusters differ in only one of the arm and the outcome, a false alarm costs little.
  const Misfit misfit =
      models.misfit(std::min(models.design_effects()[0], models.design_effects()[1]));
  const Residuals residuals = models.residuals();
  Features found;
  for (const Levels& levels : columns) {
    if (!levels_differ(levels, misfit, misfit.bar(static_cast<double>(columns.size())))) continue;
    found.push_back(level_means(levels, residuals.arm, misfit.weights));
    found.push_back(level_means(levels, residuals.outcome, misfit.weights));
  }
  return found;
}

}  // namespace safepolicy::confounding
