#include "confounding/fixed_effects.h"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "regress/screen.h"

namespace safepolicy::confounding {
namespace {

constexpr std::size_t kMostLevels = 50000;
constexpr double kMostLevelsPerRow = 0.6;
constexpr double kLeastShareSeen = 0.4;
constexpr double kLeastShareWithin = 0.1;  // Of the arm's variance.
constexpr int kBackfitSweeps = 6;

// A total of statistics on one degree of freedom each.
struct ChiSquared {
  std::array<double, 2> statistics{};  // Of the residuals' sum and of their difference.
  double freedom = 0;

  void add(const ChiSquared& other) {
    for (const std::size_t k : {0, 1}) statistics[k] += other.statistics[k];
    freedom += other.freedom;
  }
  void add(const Evidence& term) {
    add(ChiSquared{{term.statistic(0), term.statistic(1)}, term.variance > 0 ? 1.0 : 0.0});
  }
  double largest() const { return std::max(statistics[0], statistics[1]); }
  // Laurent and Massart's (2000) tail bound, given the critical value for one degree of freedom.
  bool passes(double critical) const {
    return largest() > freedom + std::sqrt(2 * freedom * critical) + critical;
  }
};

void remove_line(const Values& z, const Values& weights, Values& values) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    sum += weights[i] * z[i] * values[i];
    squares += weights[i] * z[i] * z[i];
  }
  const double slope = squares > 0 ? sum / squares : 0;
  for (std::size_t i = 0; i < z.size(); ++i) values[i] -= slope * z[i];
}

// Backfits each residual. remove(j, values) takes the fit of term j out of `values`.
template <typename Remove>
Features backfit(const Residuals& residuals, std::size_t terms, const Remove& remove) {
  Features fits(residuals.raw.begin(), residuals.raw.end());
  for (const std::size_t k : {kPropensity, kOutcome}) {
    Values left = fits[k];
    for (std::size_t step = 0; step < kBackfitSweeps * terms; ++step) remove(step % terms, left);
    for (std::size_t i = 0; i < left.size(); ++i) fits[k][i] -= left[i];
  }
  return fits;
}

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

// Fixed effects need the arm to vary within levels, and held-out rows that share them. A value that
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

// Takes the columns that pass alone, and the rest too if they pass together.
Features find_levels(const std::vector<Levels>& columns, const double* in_arm,
                     const regress::Fold& fold, const Residuals& residuals) {
  const double critical =
      residuals.critical_value(std::max(1.0, static_cast<double>(columns.size())));
  std::vector<const Levels*> found;
  std::vector<const Levels*> faint;
  ChiSquared together;
  for (const Levels& levels : columns) {
    if (!suits_fixed_effects(levels, in_arm, fold)) continue;
    std::vector<Evidence> totals(levels.count);
    for (const std::size_t i : fold.training) totals[levels.of_row[i]].add(residuals.rows[i]);
    ChiSquared own;
    for (const Evidence& total : totals) own.add(total);
    // Far less than chance gives means that the models already follow the column.
    if (own.largest() < own.freedom / 2) continue;
    const bool passes = own.passes(critical);
    (passes ? found : faint).push_back(&levels);
    if (!passes) together.add(own);
  }
  if (together.passes(critical)) found.insert(found.end(), faint.begin(), faint.end());
  if (found.empty()) return {};
  return backfit(residuals, found.size(), [&](std::size_t j, Values& left) {
    remove_level_means(*found[j], residuals.weights, left);
  });
}

Features find_lines(const std::function<Values(std::size_t)>& column, std::size_t count,
                    const Residuals& residuals) {
  if (count <= regress::kLinesAlwaysHeld) return {};
  ChiSquared together;
  for (std::size_t j = 0; j < count; ++j) {
    const Values z = column(j);
    Evidence line;
    for (std::size_t i = 0; i < z.size(); ++i) line.add(residuals.rows[i], z[i]);
    together.add(line);
  }
  if (!together.passes(residuals.critical_value(1))) return {};
  return backfit(residuals, count, [&](std::size_t j, Values& left) {
    remove_line(column(j), residuals.weights, left);
  });
}

}  // namespace safepolicy::confounding
