#include "regress/histogram.h"

#include <cmath>

namespace safepolicy::regress {
namespace {

// The bulk is all but a hundredth of the rows at each end, and at least all but one. A far outlier
// lies more than this many of the bulk's widths beyond it.
constexpr double kFenceWidths = 5;
constexpr int kMaxPasses = 20;

Histogram count_values(const double* values, std::size_t size, double lower, double upper) {
  const Grid grid(lower, upper, fine_bins(size));
  std::vector<int> counts(grid.bins());
  for (std::size_t i = 0; i < size; ++i) ++counts[grid.bin(values[i])];
  return {grid, std::move(counts), size};
}

template <typename Iterator>
int bins_outside_bulk(Iterator count, std::size_t total) {
  const std::size_t trimmed = std::max<std::size_t>(1, total / 100);
  int bins = 0;
  for (std::size_t seen = *count; seen <= trimmed; seen += *++count) ++bins;
  return bins;
}

}  // namespace

Histogram fenced_histogram(const double* values, std::size_t size, double lower, double upper) {
  Histogram histogram = count_values(values, size, lower, upper);
  for (int pass = 0; pass < kMaxPasses; ++pass) {
    const Grid grid = histogram.grid;
    const double from = grid.edge(bins_outside_bulk(histogram.counts.begin(), size));
    const double to = grid.edge(grid.bins() - bins_outside_bulk(histogram.counts.rbegin(), size));
    const double low = std::max(grid.lower(), from - kFenceWidths * (to - from));
    const double high = std::min(grid.upper(), to + kFenceWidths * (to - from));
    if (high - low > 0.9 * (grid.upper() - grid.lower())) return histogram;
    if (high - low <= 1e-9 * std::abs(high) || high - low < 1e-290) break;
    histogram = count_values(values, size, low, high);
  }
  // The bulk is a single value, so the other rows are all that the column has to say.
  return count_values(values, size, lower, upper);
}

}  // namespace safepolicy::regress
