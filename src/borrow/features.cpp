#include "borrow/features.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "common/blocks.h"

namespace safepolicy {
namespace {

template <typename Total>
std::array<double, 2> sums_over_units(const Units& units, const Total& total) {
  double sum = 0;
  double squares = 0;
  for (std::size_t unit = 0; unit < units.count; ++unit) {
    const double part = units.multiplier[unit] * total(unit);
    sum += part;
    squares += part * part;
  }
  return {sum, squares};
}

// Rows past the last are zero.
void fill_blocks(const Features& features, const double* weight, const std::size_t first,
                 ColumnBlocks& values) {
  const std::size_t count = std::min(kBlockRows, features.design.rows - first);
  ColumnBlock roots{};
  for (std::size_t i = 0; i < count; ++i) roots[i] = std::sqrt(weight[first + i]);
  for (std::size_t j = 0; j < features.design.columns; ++j) {
    const auto feature = features.column(j);
    for (std::size_t i = 0; i < count; ++i) values[j][i] = roots[i] * feature(first + i);
    std::fill(values[j].begin() + count, values[j].end(), 0);
  }
}

}  // namespace

std::vector<double> feature_sums(const Features& features, const double* offset,
                                 const double* value, const Units& units, const Runner& runner) {
  std::vector<double> sums(2 * features.design.columns);
  runner.run(features.design.columns, [&](const std::size_t j) {
    runner.monitor.check();
    const auto term = [value, feature = features.column(j), from = offset[j]](std::size_t row) {
      return value[row] * (feature(row) - from);
    };
    std::array<double, 2> own{};
    if (units.of_row == nullptr) {
      own = sums_over_units(units, term);
    } else {
      std::vector<double> totals(units.count);
      for (std::size_t row = 0; row < features.design.rows; ++row) {
        totals[units.of_row[row] - 1] += term(row);
      }
      own = sums_over_units(units, [&](const std::size_t unit) { return totals[unit]; });
    }
    std::copy(own.begin(), own.end(), &sums[2 * j]);
  });
  return sums;
}

std::vector<double> feature_gram(const Features& features, const double* weight,
                                 const Runner& runner) {
  const std::size_t columns = features.design.columns;
  const std::size_t width = padded_width(columns);
  const auto add = [&](const std::size_t first, const std::size_t last, double* const sums) {
    ColumnBlocks values(width);
    for (std::size_t block = first; block < last; ++block) {
      fill_blocks(features, weight, block * kBlockRows, values);
      add_cross_products(values, values, sums);
    }
  };
  const std::size_t blocks = (features.design.rows + kBlockRows - 1) / kBlockRows;
  const std::vector<double> lower = sum_over_blocks(blocks, width * width, runner, add);
  std::vector<double> gram(columns * columns);
  for (std::size_t k = 0; k < columns; ++k) {
    for (std::size_t j = k; j < columns; ++j) {
      gram[j + k * columns] = gram[k + j * columns] = lower[j + k * width];
    }
  }
  return gram;
}

std::vector<double> feature_index(const Features& features, const double* slopes) {
  std::vector<double> index(features.design.rows);
  for (std::size_t j = 0; j < features.design.columns; ++j) {
    const auto feature = features.column(j);
    const double slope = slopes[j];
    for (std::size_t row = 0; row < index.size(); ++row) index[row] += slope * feature(row);
  }
  return index;
}

}  // namespace safepolicy
