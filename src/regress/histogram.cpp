#include "regress/histogram.h"

#include <cmath>

namespace safepolicy::regress {
namespace {

// A far outlier lies more than this many widths beyond the range of the central 98% of the rows.
constexpr double kFenceWidths = 5;
constexpr int kMaxPasses = 20;

template <typename Iterator>
int trimmed_bins(Iterator count, std::size_t trimmed) {
  int bins = 0;
  for (std::size_t seen = *count; seen <= trimmed; seen += *++count) ++bins;
  return bins;
}

// Without up to so many rows at each end, and at least one.
Range trimmed_range(const Histogram& histogram, std::size_t rows) {
  const auto& [grid, counts, total] = histogram;
  const std::size_t trimmed = std::max<std::size_t>(1, rows);
  return {grid.edge(trimmed_bins(counts.begin(), trimmed)),
          grid.edge(grid.bins() - trimmed_bins(counts.rbegin(), trimmed))};
}

}  // namespace

Histogram count_values(const double* values, std::size_t size, double lower, double upper) {
  const Grid grid(lower, upper, fine_bins(size));
  std::vector<int> counts(grid.bins());
  for (std::size_t i = 0; i < size; ++i) ++counts[grid.bin(values[i])];
  return {grid, std::move(counts), size};
}

Range bulk_range(const Histogram& histogram) {
  const int fullest = *std::max_element(histogram.counts.begin(), histogram.counts.end());
  return trimmed_range(histogram, (histogram.total - fullest) / 20);
}

Histogram fenced_histogram(const double* values, std::size_t size, double lower, double upper) {
  Histogram histogram = count_values(values, size, lower, upper);
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    const Grid grid = histogram.grid;
    const auto [from, to] = trimmed_range(histogram, size / 100);
    const double low = std::max(grid.lower(), from - kFenceWidths * (to - from));
    const double high = std::min(grid.upper(), to + kFenceWidths * (to - from));
    if (high - low > 0.9 * (grid.upper() - grid.lower())) return histogram;
    if (high - low <= 1e-9 * std::abs(high) || high - low < 1e-290) break;
    histogram = count_values(values, size, low, high);
  }
  // Nearly all rows share one value, so the others are all that the column has to say.
  return count_values(values, size, lower, upper);
}

}  // namespace safepolicy::regress
