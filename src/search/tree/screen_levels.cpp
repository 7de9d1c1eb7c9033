#include "search/tree/screen_levels.h"

#include <algorithm>
#include <numeric>

#include "search/tree/stops.h"

namespace safepolicy::tree {
namespace {

// In Gray-code order, so that each set differs from the one before by a single level.
std::vector<int> batch_of_sets(const CutFamily& family, int first_set) {
  std::vector<int> sets(std::min(kSetsPerBatch, family.size() - first_set));
  std::iota(sets.begin(), sets.end(), first_set);
  for (int& set : sets) set ^= set >> 1;
  return sets;
}

// Calls visit(stop, sums) for each set, where `by_level` has `width` numbers for each level.
template <typename Visit>
void visit_sums(const CutFamily& family, const std::vector<int>& sets,
                const std::vector<double>& by_level, int width, const Visit& visit) {
  std::vector<double> sums(width);
  int stop = 0;
  int previous = 0;
  for (const int set : sets) {
    for (int bit = 0, changed = set ^ previous; changed >> bit != 0; ++bit) {
      if ((changed >> bit & 1) == 0) continue;
      const double* level = &by_level[static_cast<std::size_t>(family.codes[bit]) * width];
      add_values(sums.data(), level, width, (set >> bit & 1) != 0 ? 1 : -1);
    }
    visit(stop++, sums);
    previous = set;
  }
}

std::vector<double> losses_by_level_and_bin(const Node& node, const RankedColumn& factor,
                                            const Bins& bins) {
  const std::size_t width = bins.totals.size();
  std::vector<double> losses((factor.distinct + 1) * width);
  for (int row = 0; row < node.size; ++row) {
    const std::size_t cell =
        factor.codes[row] * width + std::size_t{bins.of_row[row]} * node.actions;
    add_values(&losses[cell], node.loss(row), node.actions);
  }
  return losses;
}

}  // namespace

void screen_levels(const Node& node, const std::vector<Bins>& bins, const CutFamily& family,
                   int first_set, Incumbent& incumbent, Monitor& monitor) {
  const std::vector<int> sets = batch_of_sets(family, first_set);
  const RankedColumn& factor = node.columns[family.column];
  std::vector<double> counts(factor.distinct + 1);
  for (const int code : factor.codes) ++counts[code];
  std::vector<int> sizes;
  visit_sums(family, sets, counts, 1,
             [&](int, const auto& sums) { sizes.push_back(static_cast<int>(sums[0])); });
  Stops stops(node, bins);
  visit_sums(family, sets, bins[family.column].totals, node.actions,
             [&](int stop, const auto& sums) { stops.add(sums, sizes[stop]); });
  for (int column = 0; column < node.column_count(); ++column) {
    monitor.check();
    visit_sums(family, sets, losses_by_level_and_bin(node, factor, bins[column]),
               static_cast<int>(bins[column].totals.size()),
               [&](int stop, const auto& sums) { stops.bound(stop, column, sums.data()); });
  }

  std::vector<int> promising;
  const double limit = incumbent.limit({2 * family.column, 0});
  for (int stop = 0; stop < stops.size(); ++stop) {
    if (stops.total(stop) < limit) promising.push_back(stop);
  }
  std::sort(promising.begin(), promising.end(),
            [&](int a, int b) { return stops.total(a) < stops.total(b); });
  for (const int stop : promising) {
    monitor.check();
    stops.search(stop, family.cut(sets[stop]), {2 * family.column, sets[stop]}, node.column_count(),
                 incumbent);
  }
}

}  // namespace safepolicy::tree
