#include "effect/grid.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace safepolicy::effect {
namespace {

constexpr int kCoarseBins = 8;
constexpr int kLeastFineBins = 32;
constexpr int kMostFineBins = 256;

// Merges neighbouring groups into about `count` bins of equal size, and returns each group's bin.
// Whole counts make the result the same in any order of the rows. A bin ends after each group that
// is `closed`, and few enough groups keep a bin each.
std::vector<int> merge_groups(const std::vector<int>& sizes, int count,
                              const std::vector<bool>& closed) {
  const std::int64_t rows = std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
  const bool few = static_cast<int>(sizes.size()) <= count;
  std::vector<int> bins(sizes.size(), 0);
  std::int64_t before = 0;
  std::int64_t last_slot = 0;
  for (std::size_t group = 0; group < sizes.size(); ++group) {
    const std::int64_t slot = (2 * before + sizes[group]) * count / (2 * rows);
    if (group > 0) bins[group] = bins[group - 1] + (few || closed[group - 1] || slot > last_slot);
    last_slot = slot;
    before += sizes[group];
  }
  return bins;
}

template <typename Codes>
std::vector<int> count_codes(const Codes& codes, int size) {
  std::vector<int> counts(size, 0);
  for (const int code : codes) ++counts[code];
  return counts;
}

template <typename Codes>
Axis make_axis(const Codes& codes, const std::vector<int>& bin_of_code,
               const std::vector<double>& shares) {
  Axis axis;
  axis.shares.assign(*std::max_element(bin_of_code.begin(), bin_of_code.end()) + 1, 0);
  axis.bin_of_row.resize(codes.size());
  for (std::size_t row = 0; row < codes.size(); ++row) {
    axis.bin_of_row[row] = static_cast<std::uint16_t>(bin_of_code[codes[row]]);
    axis.shares[axis.bin_of_row[row]] += shares[row];
  }
  return axis;
}

// Tukey's lambda approximation, which is within 0.01 between the 1% and 99% points.
double normal_quantile(double share) {
  return 4.91 * (std::pow(share, 0.14) - std::pow(std::max(0.0, 1 - share), 0.14));
}

// A cut's rank has a Beta(2, 2) prior, since one near either end says little. A missing value sits
// at the middle of a line.
void describe_numbers(Axis& axis, bool has_missing) {
  const int size = axis.size();
  double left = 0;
  for (int bin = 0; bin + 1 < size; ++bin) {
    left += axis.shares[bin];
    axis.cut_priors.push_back((axis.shares[bin] + axis.shares[bin + 1]) * left *
                              std::abs(1 - left));
  }
  const double sum = std::accumulate(axis.cut_priors.begin(), axis.cut_priors.end(), 0.0);
  for (double& prior : axis.cut_priors) prior /= sum;
  const int observed = size - (has_missing ? 1 : 0);
  if (observed <= 2) return;
  const double total = std::accumulate(axis.shares.begin(), axis.shares.begin() + observed, 0.0);
  axis.line.assign(size, 0);
  axis.rank.assign(size, 0);
  double below = 0;
  for (int bin = 0; bin < observed; ++bin) {
    const double middle = (below + axis.shares[bin] / 2) / total;
    axis.line[bin] = normal_quantile(middle);
    axis.rank[bin] = (middle - 0.5) * std::sqrt(12);
    below += axis.shares[bin];
  }
}

// Sorting chose the levels before a cut from all sets of as many, so they share one prior chance.
void describe_levels(Axis& axis, const std::vector<int>& bin_of_level) {
  const int levels = static_cast<int>(bin_of_level.size());
  double sets = 1;
  for (int left = 1; left < levels; ++left) {
    sets *= static_cast<double>(levels - left + 1) / left;
    if (bin_of_level[left] == bin_of_level[left - 1]) continue;
    axis.cut_priors.push_back(2 / sets / (levels - 1));
  }
}

std::vector<double> code_values(const Column& column, const RankedColumn& ranked) {
  std::vector<double> values(ranked.code_count());
  for (int row = 0; row < column.size; ++row) values[ranked.codes[row]] = column[row];
  return values;
}

void bin_numbers(Grid& grid, const Column& column, const RankedColumn& ranked,
                 const std::vector<double>& cuts, const std::vector<double>& shares) {
  const std::vector<double> values = code_values(column, ranked);
  const auto observed = values.begin() + ranked.distinct;
  std::vector<bool> closed(values.size(), false);
  for (const double cut : cuts) {
    const auto above = std::upper_bound(values.begin(), observed, cut);
    if (above != values.begin()) closed[above - values.begin() - 1] = true;
  }
  if (ranked.distinct > 0) closed[ranked.distinct - 1] = true;
  const int count =
      std::clamp(static_cast<int>(std::sqrt(column.size)), kLeastFineBins, kMostFineBins);
  const std::vector<int> bins =
      merge_groups(count_codes(ranked.codes, ranked.code_count()), count, closed);
  for (int code = 1; code < ranked.distinct; ++code) {
    if (bins[code] > bins[code - 1]) grid.edges.push_back(values[code - 1] / 2 + values[code] / 2);
  }
  grid.fine = make_axis(ranked.codes, bins, shares);
}

void bin_levels(Grid& grid, const Column& column, const RankedColumn& ranked,
                const std::vector<double>& scores, const std::vector<double>& shares) {
  const int size = ranked.code_count();
  std::vector<double> means(size, 0);
  std::vector<double> weights(size, 0);
  for (int row = 0; row < column.size; ++row) {
    means[ranked.codes[row]] += shares[row] * scores[row];
    weights[ranked.codes[row]] += shares[row];
  }
  // Shrunk as by one typical level of zeros, so that the rarest do not take both ends.
  for (int code = 0; code < size; ++code) means[code] /= weights[code] + 1.0 / size;
  std::vector<int> sorted(size);
  std::iota(sorted.begin(), sorted.end(), 0);
  std::stable_sort(sorted.begin(), sorted.end(), [&](int a, int b) { return means[a] < means[b]; });
  std::vector<int> bins(size);
  for (int bin = 0; bin < size; ++bin) bins[sorted[bin]] = bin;
  grid.fine = make_axis(ranked.codes, bins, shares);

  const std::vector<double> values = code_values(column, ranked);
  grid.bin_of_level.assign(column.levels + 1, -1);
  for (int code = 0; code < size; ++code) {
    const int level = code < ranked.distinct ? static_cast<int>(values[code]) - 1 : column.levels;
    grid.bin_of_level[level] = bins[code];
  }
}

}  // namespace

Grid make_grid(const Column& column, const RankedColumn& ranked, const std::vector<double>& cuts,
               const std::vector<double>& scores, const std::vector<double>& shares) {
  Grid grid;
  grid.has_missing = ranked.has_missing;
  if (ranked.unordered) {
    bin_levels(grid, column, ranked, scores, shares);
  } else {
    bin_numbers(grid, column, ranked, cuts, shares);
  }
  const int size = grid.fine.size();
  std::vector<bool> closed(size, false);
  if (!ranked.unordered && ranked.has_missing && size > 1) closed[size - 2] = true;
  grid.coarse_of_fine = merge_groups(count_codes(grid.fine.bin_of_row, size), kCoarseBins, closed);
  grid.coarse = make_axis(grid.fine.bin_of_row, grid.coarse_of_fine, shares);
  if (ranked.unordered) {
    std::vector<int> own(size);
    std::iota(own.begin(), own.end(), 0);
    describe_levels(grid.fine, own);
    describe_levels(grid.coarse, grid.coarse_of_fine);
  } else {
    describe_numbers(grid.fine, ranked.has_missing);
    describe_numbers(grid.coarse, ranked.has_missing);
  }
  return grid;
}

}  // namespace safepolicy::effect
