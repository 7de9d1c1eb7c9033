#include "regress/dense_ranges.h"

#include <algorithm>
#include <limits>
#include <numeric>
#include <optional>

namespace safepolicy::regress {
namespace {

// A dense range is a shortest interval with a given share of the values (a shorth). It counts if
// its width is under 1 / kWidthsInRange of the whole range, and is then widened by kReach widths on
// each side, which for normal values is seven standard deviations.
constexpr double kDenseShare = 1.0 / 3;
constexpr double kWidthsInRange = 40;
constexpr double kReach = 8;
// A wider one counts if single linkage, over gaps of up to kGapWidths times the cluster's width,
// leaves out at least kLeastShareApart of the values.
constexpr double kGapWidths = 2;
constexpr double kLeastShareApart = 0.01;
constexpr std::size_t kMostRanges = 6;
constexpr double kClearlyLess = 1 - 1e-9;  // Rounding must not break a tie.
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Ties at either end count once, so that a common code or a mass of zeros is no dense range.
struct Bin {
  Range seen{kInfinity, -kInfinity};
  std::size_t count = 0;
  std::size_t at_lower = 0;
  std::size_t at_upper = 0;

  void add(double value) {
    ++count;
    if (value <= seen.lower) at_lower = value < seen.lower ? 1 : at_lower + 1;
    if (value >= seen.upper) at_upper = value > seen.upper ? 1 : at_upper + 1;
    seen = {std::min(seen.lower, value), std::max(seen.upper, value)};
  }
  double mass() const {
    return seen.lower == seen.upper ? 1 : static_cast<double>(count - at_lower - at_upper + 2);
  }
};

using Bins = std::vector<Bin>;

// Those that hold a value, in order.
Bins occupied_bins(const double* values, std::size_t size, const Range& range) {
  const Grid grid(range.lower / 2, range.upper / 2, fine_bins(size));  // Halves cannot overflow.
  Bins bins(grid.bins());
  for (std::size_t i = 0; i < size; ++i) {
    const double value = values[i];
    if (value >= range.lower && value <= range.upper) bins[grid.bin(value / 2)].add(value);
  }
  const auto is_empty = [](const Bin& bin) { return bin.count == 0; };
  bins.erase(std::remove_if(bins.begin(), bins.end(), is_empty), bins.end());
  return bins;
}

// The narrowest run of bins that has this mass, if it is narrower than `width`.
std::optional<Range> narrowest_run(const Bins& bins, double mass, double width) {
  std::optional<Range> best;
  double held = 0;
  for (std::size_t first = 0, last = 0; last < bins.size(); ++last) {
    for (held += bins[last].mass(); held >= mass; held -= bins[first++].mass()) {
      const Range run{bins[first].seen.lower, bins[last].seen.upper};
      if (run.upper - run.lower >= kClearlyLess * width) continue;
      width = run.upper - run.lower;
      best = run;
    }
  }
  return best;
}

// Removes the bins within reach of a dense range, and returns the range of their values.
Range take_around(Bins& bins, const Range& dense) {
  const double reach = (kReach + 1e-6) * (dense.upper - dense.lower);
  const auto is_below = [&](const Bin& bin) { return bin.seen.upper < dense.lower - reach; };
  const auto is_not_above = [&](const Bin& bin) { return bin.seen.lower <= dense.upper + reach; };
  const auto first = std::partition_point(bins.begin(), bins.end(), is_below);
  const auto end = std::partition_point(first, bins.end(), is_not_above);
  const Range taken{first->seen.lower, (end - 1)->seen.upper};
  bins.erase(first, end);
  return taken;
}

// The single-linkage cluster around a dense range, if it leaves out enough of the values.
std::optional<Range> isolated_cluster(const Bins& bins, Range grown) {
  const auto reach = [&] { return (kGapWidths + 1e-6) * (grown.upper - grown.lower); };
  auto first = std::find_if(bins.begin(), bins.end(),
                            [&](const Bin& bin) { return bin.seen.lower == grown.lower; });
  auto end = first;
  while (true) {
    if (end != bins.end() && end->seen.lower - grown.upper <= reach()) {
      grown.upper = std::max(grown.upper, (end++)->seen.upper);
    } else if (first != bins.begin() && grown.lower - (first - 1)->seen.upper <= reach()) {
      grown.lower = (--first)->seen.lower;
    } else {
      break;
    }
  }
  const auto add = [](double sum, const Bin& bin) { return sum + static_cast<double>(bin.count); };
  const double all = std::accumulate(bins.begin(), bins.end(), 0.0, add);
  if (all - std::accumulate(first, end, 0.0, add) < kLeastShareApart * all) return std::nullopt;
  return grown;
}

void add_dense_ranges(const double* values, std::size_t size, Range range,
                      std::vector<Range>& found) {
  Bins bins = occupied_bins(values, size, range);
  double total = 0;
  for (const Bin& bin : bins) total += bin.mass();
  const double mass = std::max(2.0, kDenseShare * total);
  const double width = range.upper / kWidthsInRange - range.lower / kWidthsInRange;
  const auto keep = [&](const std::optional<Range>& kept) {
    if (kept && !is_rounding(kept->lower, kept->upper)) found.push_back(*kept);
  };
  std::optional<Range> dense = narrowest_run(bins, mass, kInfinity);
  if (dense && dense->upper - dense->lower >= kClearlyLess * width)
    return keep(isolated_cluster(bins, *dense));
  for (; dense && found.size() < kMostRanges; dense = narrowest_run(bins, mass, width)) {
    keep(take_around(bins, *dense));
  }
}

}  // namespace

std::vector<Range> dense_ranges(const double* values, std::size_t size) {
  Range whole{kInfinity, -kInfinity};
  for (std::size_t i = 0; i < size; ++i) {
    whole = {std::min(whole.lower, values[i]), std::max(whole.upper, values[i])};
  }
  std::vector<Range> found;
  if (whole.lower < whole.upper) add_dense_ranges(values, size, whole, found);
  for (std::size_t k = 0; k < found.size() && found.size() < kMostRanges; ++k) {
    add_dense_ranges(values, size, found[k], found);
  }
  return found;
}

}  // namespace safepolicy::regress
