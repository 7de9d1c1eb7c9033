#include <algorithm>
#include <cmath>
#include <cstdint>

#include "confounding/patterns.h"
#include "regress/histogram.h"

namespace safepolicy::confounding {
namespace {

constexpr int kSweeps = 2;
constexpr int kCoarseBins = 31;
constexpr double kCutPlaces = 15;  // About how many independent places a cut has in a covariate.

using Bins = std::vector<std::uint16_t>;

// Bit k of a row's cell says whether it lies above cut k.
struct Partition {
  std::vector<std::uint8_t> cells;
  std::size_t cuts = 0;
  double statistic = 0;
};

struct Cut {
  std::size_t column = 0;
  int edge = 0;  // The first bin above it.
  double statistic = -1;
};

class CellSearch {
 public:
  CellSearch(const Features& z, const Residuals& residuals, int bins)
      : residuals_(residuals), grid_(-kClip, kClip, bins) {
    for (const Values& column : z) {
      Bins& own = bins_.emplace_back(column.size());
      std::transform(column.begin(), column.end(), own.begin(),
                     [&](double value) { return grid_.bin(value); });
    }
  }

  Partition at_means(const Triple& columns) const {
    Partition partition{std::vector<std::uint8_t>(residuals_.rows.size())};
    for (const std::size_t j : columns) place(partition, partition.cuts++, {j, grid_.bin(0)});
    return partition;
  }

  // Moves each cut in turn to its best place in any covariate.
  void polish(Partition& partition, int sweeps) const {
    for (std::size_t step = 0; step < sweeps * partition.cuts; ++step) {
      move(partition, step % partition.cuts);
    }
  }

  void add_cut(Partition& partition) const { move(partition, partition.cuts++); }

  // The statistic less what chance gives the best of so many partitions.
  double margin(const Partition& partition) const {
    const auto cuts = static_cast<double>(partition.cuts);
    const double places = kCutPlaces * static_cast<double>(bins_.size());
    const double partitions = std::pow(places, cuts) / std::tgamma(cuts + 1);
    return partition.statistic - residuals_.critical_value(partitions) - std::exp2(cuts);
  }

 private:
  void place(Partition& partition, std::size_t bit, const Cut& cut) const {
    const Bins& bins = bins_[cut.column];
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const unsigned above = bins[i] >= cut.edge ? 1U : 0U;
      partition.cells[i] = (partition.cells[i] & ~(1U << bit)) | (above << bit);
    }
    partition.statistic = cut.statistic;
  }

  void move(Partition& partition, std::size_t bit) const {
    Cut best;
    for (std::size_t column = 0; column < bins_.size(); ++column) {
      const Cut cut = best_cut(partition, bit, column);
      if (beats(cut.statistic, best.statistic)) best = cut;
    }
    place(partition, bit, best);
  }

  // For each bin, the running totals in each cell of the other cuts.
  std::vector<Evidence> running_totals(const Partition& partition, std::size_t bit,
                                       std::size_t column) const {
    const std::size_t count = std::size_t{1} << (partition.cuts - 1);
    const std::size_t lower_bits = (std::size_t{1} << bit) - 1;
    std::vector<Evidence> totals(grid_.bins() * count);
    const Bins& bins = bins_[column];
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const std::size_t cell = partition.cells[i];
      const std::size_t other = (cell & lower_bits) | ((cell >> 1) & ~lower_bits);
      totals[bins[i] * count + other].add(residuals_.rows[i]);
    }
    for (std::size_t at = count; at < totals.size(); ++at) totals[at].add(totals[at - count]);
    return totals;
  }

  Cut best_cut(const Partition& partition, std::size_t bit, std::size_t column) const {
    const std::vector<Evidence> totals = running_totals(partition, bit, column);
    const std::size_t count = totals.size() / grid_.bins();
    const Evidence* whole = &totals[totals.size() - count];
    Cut best;
    for (int edge = 1; edge < grid_.bins(); ++edge) {
      std::array<double, 2> statistics{};
      for (std::size_t cell = 0; cell < count; ++cell) {
        const Evidence& below = totals[(edge - 1) * count + cell];
        const Evidence above = whole[cell].without(below);
        for (const std::size_t k : {0, 1}) statistics[k] += below.statistic(k) + above.statistic(k);
      }
      const double statistic = std::max(statistics[0], statistics[1]);
      if (beats(statistic, best.statistic)) best = {column, edge, statistic};
    }
    return best;
  }

  const Residuals& residuals_;
  regress::Grid grid_;
  std::vector<Bins> bins_;
};

}  // namespace

Features find_cells(const Features& z, const Residuals& residuals,
                    const std::vector<Triple>& starts) {
  const CellSearch search(z, residuals, kCoarseBins);
  Partition best;
  for (const Triple& start : starts) {
    Partition partition = search.at_means(start);
    search.polish(partition, kSweeps);
    if (beats(partition.statistic, best.statistic)) best = std::move(partition);
  }
  if (best.cuts == 0) return {};
  Partition finer = best;
  search.add_cut(finer);
  search.polish(finer, 1);
  if (search.margin(finer) > search.margin(best)) best = std::move(finer);
  if (search.margin(best) <= 0) return {};
  CellSearch(z, residuals, regress::fine_bins(best.cells.size())).polish(best, 1);
  Features indicators(std::size_t{1} << best.cuts, Values(best.cells.size()));
  for (std::size_t i = 0; i < best.cells.size(); ++i) indicators[best.cells[i]][i] = 1;
  return indicators;
}

}  // namespace safepolicy::confounding
