#ifndef SAFEPOLICY_EFFECT_TERMS_H
#define SAFEPOLICY_EFFECT_TERMS_H

// The dictionary of shapes that an effect may take. Each term is constant within the cells of a
// histogram, so its least-squares coefficient needs only the cells' sums, and no term is ever built
// as a column.

#include <algorithm>
#include <array>
#include <vector>

#include "effect/grid.h"

namespace safepolicy::effect {

// Sums over some rows, with w a row's share of the weight and r its centred residual.
struct Sums {
  double weight = 0;   // w
  double total = 0;    // w r
  double weight2 = 0;  // w^2
  double total2 = 0;   // (w r)^2
  double redrawn = 0;  // w^2 times the variance of the score if the row's arm were drawn again

  Sums operator+(const Sums& b) const {
    return {weight + b.weight, total + b.total, weight2 + b.weight2, total2 + b.total2,
            redrawn + b.redrawn};
  }
  Sums operator-(const Sums& b) const {
    return {weight - b.weight, total - b.total, weight2 - b.weight2, total2 - b.total2,
            redrawn - b.redrawn};
  }
};

struct Noise {
  double variance;       // of one row's residual
  double design_effect;  // what clusters multiply a variance by

  // The sandwich variance of a total is too small where a group happens to hold no large residual,
  // the pooled one where it holds an outlier, and both where a noisy group's smaller arm happens to
  // be quiet. The largest is safe in each case.
  double of(const Sums& sums) const {
    return design_effect * std::max({sums.total2, variance * sums.weight2, sums.redrawn});
  }
};

// A term's least-squares coefficient is score / information. The score's variance is given as if
// the coefficient were zero, for a test, and from the residuals that the term leaves, for a fit.
// The first counts the signal as noise, so it would hide a large effect in a small group.
struct Estimate {
  double score;
  double information;
  double null_variance;
  double variance;
};

// Below this a term is constant but for rounding.
constexpr double kLeastInformation = 1e-10;
// No term is taken to leave less than this share of the variance.
constexpr double kLeastUnexplained = 1e-6;
// Past this squared t statistic a term is real, and what matters is how much it explains. Only the
// pooled variance ranks terms by that; the sandwich would prefer the quietest part of a group.
constexpr double kBeyondDoubt = 50;

template <typename Values, typename Cells>
Estimate estimate_term(const Values& values, const Cells& cells, const Noise& noise) {
  double mean = 0;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) mean += values[cell] * cells[cell].weight;
  Sums sums;
  double cubic = 0;  // of value^3 w^2 r, with a cell's weights taken as unrelated to its residuals
  double quartic = 0;  // of value^4 w^2
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const Sums& own = cells[cell];
    if (own.weight < kLeastInformation) continue;
    const double value = values[cell] - mean;
    const double square = value * value;
    sums = sums + Sums{square * own.weight, value * own.total, square * own.weight2,
                       square * own.total2, square * own.redrawn};
    cubic += square * value * own.total * own.weight2 / own.weight;
    quartic += square * square * own.weight2;
  }
  if (sums.weight < kLeastInformation) return {};
  const double slope = sums.total / sums.weight;
  const double left =
      std::max(noise.variance - slope * sums.total, kLeastUnexplained * noise.variance);
  const double pooled = noise.design_effect * left * sums.weight2;
  const double sandwich =
      noise.design_effect * (sums.total2 - slope * (2 * cubic - slope * quartic));
  const bool is_certain = sums.total * sums.total > kBeyondDoubt * sandwich;
  return {sums.total, sums.weight, noise.of(sums),
          is_certain ? pooled : std::max(sandwich, pooled)};
}

// A function on the cells of one or two axes, stored by rows of the first.
using Table = std::vector<double>;

// The prior chances of the kinds of term in one number, and in a pair of covariates.
constexpr double kLinePrior = 0.45;
constexpr double kSquarePrior = 0.1;
constexpr double kProductPrior = 0.1;
constexpr double kLevelsPrior = 0.5;

// Two cuts make four cells: low and low, low and high, high and low, high and high.
struct Pattern {
  std::array<double, 4> values;
  double prior;
};
constexpr std::array<Pattern, 9> kPatterns{{
    {{1, 0, 0, 0}, 0.15},  // the four corners
    {{0, 1, 0, 0}, 0.15},
    {{0, 0, 1, 0}, 0.15},
    {{0, 0, 0, 1}, 0.15},
    {{1, 0, 0, 1}, 0.2},       // a product of signs
    {{1, 0, 0.5, 0.5}, 0.05},  // one cut, on one side of the other
    {{0.5, 0.5, 1, 0}, 0.05},
    {{1, 0.5, 0, 0.5}, 0.05},
    {{0.5, 1, 0.5, 0}, 0.05},
}};

// Each function below calls visitor.term(prior, estimate, add) for its terms, where add(c, table)
// adds c times the term to a table. Tables are kept as differences, in which a step is one entry;
// accumulate() turns them into values. Terms are scaled to vary about as much as an even step.

// The running sums over both axes of a histogram or a table with `columns` columns.
template <typename Cell>
void accumulate(std::vector<Cell>& cells, std::size_t columns) {
  for (std::size_t start = 0; start < cells.size(); start += columns) {
    Cell run{};
    for (std::size_t cell = start; cell < start + columns; ++cell) {
      run = run + cells[cell];
      cells[cell] = start == 0 ? run : run + cells[cell - columns];
    }
  }
}

// Adds `size` times the product of two functions of one axis each.
inline void add_product(const Table& first, const Table& second, double size, Table& table) {
  const auto rise = [](const Table& values, std::size_t i) {
    return values[i] - (i > 0 ? values[i - 1] : 0);
  };
  for (std::size_t i = 0; i < first.size(); ++i) {
    for (std::size_t k = 0; k < second.size(); ++k) {
      table[i * second.size() + k] += size * rise(first, i) * rise(second, k);
    }
  }
}

template <typename Visitor>
void visit_product(const Table& first, const Table& second, double scale, double prior,
                   const std::vector<Sums>& cells, const Noise& noise, Visitor& visitor) {
  Table values;
  for (const double a : first) {
    for (const double b : second) values.push_back(scale * a * b);
  }
  visitor.term(prior, estimate_term(values, cells, noise),
               [&](double size, Table& table) { add_product(first, second, scale * size, table); });
}

// Steps, and for a number a line in its rank, and a line and a square in its normal score. A factor
// also calls visitor.levels(), for the term in which each level has an effect of its own.
template <typename Visitor>
void visit_main_terms(const Grid& grid, std::vector<Sums> cells, const Noise& noise,
                      Visitor& visitor) {
  const Axis& axis = grid.fine;
  double steps = 1;
  if (!axis.line.empty()) {
    Table square = axis.line;
    for (double& value : square) value *= value;
    visit_product(axis.line, {1}, 0.5, kLinePrior / 2, cells, noise, visitor);
    visit_product(axis.rank, {1}, 0.5, kLinePrior / 2, cells, noise, visitor);
    visit_product(square, {1}, 0.35, kSquarePrior, cells, noise, visitor);
    steps -= kLinePrior + kSquarePrior;
  } else if (grid.is_factor() && axis.size() > 2) {
    visitor.levels(kLevelsPrior, cells, noise);
    steps -= kLevelsPrior;
  }
  accumulate(cells, 1);
  for (std::size_t cut = 0; cut + 1 < cells.size(); ++cut) {
    const std::array<Sums, 2> sides{cells[cut], cells.back() - cells[cut]};
    visitor.term(steps * axis.cut_priors[cut],
                 estimate_term(std::array<double, 2>{0, 1}, sides, noise),
                 [cut](double size, Table& table) { table[cut + 1] += size; });
  }
}

// The patterns of every two cuts, and the product of two lines. A covariate paired with itself
// gives intervals.
template <typename Visitor>
void visit_pair_terms(const Axis& first, const Axis& second, std::vector<Sums> cells,
                      const Noise& noise, Visitor& visitor) {
  double patterns = 1;
  if (!first.line.empty() && !second.line.empty()) {
    visit_product(first.line, second.line, 0.5, kProductPrior, cells, noise, visitor);
    patterns -= kProductPrior;
  }
  const std::size_t columns = second.shares.size();
  accumulate(cells, columns);
  for (std::size_t i = 0; i < first.cut_priors.size(); ++i) {
    for (std::size_t k = 0; k < second.cut_priors.size(); ++k) {
      const Sums& both = cells[i * columns + k];
      const Sums only_first = cells[i * columns + columns - 1] - both;
      const Sums only_second = cells[cells.size() - columns + k] - both;
      const std::array<Sums, 4> four{both, only_first, only_second,
                                     cells.back() - both - only_first - only_second};
      const double prior = patterns * first.cut_priors[i] * second.cut_priors[k];
      for (const Pattern& pattern : kPatterns) {
        const std::array<double, 4>& v = pattern.values;
        visitor.term(prior * pattern.prior, estimate_term(v, four, noise),
                     [&](double size, Table& table) {
                       table[k + 1] += size * (v[1] - v[0]);
                       table[(i + 1) * columns] += size * (v[2] - v[0]);
                       table[(i + 1) * columns + k + 1] += size * (v[3] - v[2] - v[1] + v[0]);
                     });
      }
    }
  }
}

}  // namespace safepolicy::effect

#endif
