#include "search/tree/bins.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "search/tree/cut.h"

namespace safepolicy::tree {
namespace {

Pair on_sides(const Bins& bins, const double* left, int index) {
  return Pair{left[index], bins.totals[index] - left[index]};
}

// With two actions, the lanes are the action after the cut. Returns a bound on what giving the
// other action before a cut in this bin adds to the loss, and moves `before` past the bin.
Pair next_change(Pair loss, Pair open, Pair& before) {
  const Pair change = before - loss * open;
  before += swapped(loss) - loss;
  return change;
}

}  // namespace

Bins::Bins(const Node& node, int column) : of_row(node.size) {
  constexpr double kMostBins = 16384;
  const RankedColumn& ranked = node.columns[column];
  unordered = ranked.unordered;
  const double wanted = std::min(1.5 * std::sqrt(node.size * (node.actions / 2.0)), kMostBins);
  const bool keep_codes = unordered || ranked.distinct <= wanted;
  const int width = keep_codes ? -1 : static_cast<int>(node.size / wanted);

  std::vector<int> of_code(ranked.distinct + 1);  // First the code's rows, then its bin.
  for (const int code : ranked.codes) ++of_code[code];
  int filled = 0;
  for (int code = 0; code <= ranked.distinct; ++code) {
    if (code == 0 || code == ranked.distinct || filled + of_code[code] > width) {
      first_code.push_back(code);
      filled = 0;
    }
    filled += std::exchange(of_code[code], size());
  }
  open.resize(first_code.size());
  for (int bin = 0; bin < size(); ++bin) {
    open[bin] = both(first_code[bin + 1] - first_code[bin] > 1 ? 1 : 0);
  }

  totals.resize(first_code.size() * node.actions);
  for (int row = 0; row < node.size; ++row) {
    const std::size_t bin = of_code[ranked.codes[row]];
    of_row[row] = static_cast<std::uint16_t>(bin);
    add_values(&totals[bin * node.actions], node.loss(row), node.actions);
  }
  if (node.actions != 2) return;
  changes.resize(size());
  Pair before = both(0);
  for (std::size_t bin = 0; bin < changes.size(); ++bin) {
    changes[bin] = next_change(load_pair(&totals[2 * bin]), open[bin], before);
  }
}

std::vector<Bins> bin_each(const Node& node, int threads, Monitor& monitor) {
  std::vector<Bins> bins(node.columns.size());
  monitor.run_tasks(node.column_count(), threads,
                    [&](int column, int) { bins[column] = Bins(node, column); });
  return bins;
}

Pair StumpBounds::operator()(const Bins& bins, const double* left, const Pair* sums) {
  if (bins.unordered) return of_levels(bins, left) + split_cost_;
  Pair missing = both(kInfinity);
  for (int action = 0; action < actions_; ++action) {
    const Pair loss = on_sides(bins, left, bins.size() * actions_ + action);
    missing = lesser(missing, loss);
    sums_[action] = sums[action] - loss;
  }
  const Pair observed =
      actions_ == 2 ? of_two_action_thresholds(bins, left) : of_thresholds(bins, left);
  return observed + missing + split_cost_;
}

Pair StumpBounds::of_levels(const Bins& bins, const double* left) const {
  Pair best = both(kInfinity);
  for (int a = 0; a < actions_; ++a) {
    for (int b = 0; b < a; ++b) {
      Pair loss = both(0);
      for (int at = 0; at <= bins.size() * actions_; at += actions_) {
        loss += lesser(on_sides(bins, left, at + a), on_sides(bins, left, at + b));
      }
      best = lesser(best, loss);
    }
  }
  return best;
}

Pair StumpBounds::of_thresholds(const Bins& bins, const double* left) {
  std::fill(before_.begin(), before_.end(), both(0));
  Pair best = both(kInfinity);
  for (int bin = 0; bin < bins.size(); ++bin) {
    Pair least_before = both(kInfinity);
    Pair least_after = both(kInfinity);
    for (int action = 0; action < actions_; ++action) {
      const Pair loss = on_sides(bins, left, bin * actions_ + action);
      least_before = lesser(least_before, before_[action]);
      least_after = lesser(least_after, sums_[action] - before_[action] - loss * bins.open[bin]);
      before_[action] += loss;
    }
    best = lesser(best, least_before + least_after);
  }
  return best;
}

// The innermost loop of most searches.
Pair StumpBounds::of_two_action_thresholds(const Bins& bins, const double* left) const {
  Pair before = both(0);
  Pair left_least = both(kInfinity);
  Pair right_least = both(kInfinity);
  for (std::size_t bin = 0; bin < bins.changes.size(); ++bin) {
    const Pair change = next_change(load_pair(left + 2 * bin), bins.open[bin], before);
    left_least = lesser(left_least, change);
    right_least = lesser(right_least, bins.changes[bin] - change);
  }
  return lesser(sums_[0] + Pair{left_least[0], right_least[0]},
                sums_[1] + Pair{left_least[1], right_least[1]});
}

}  // namespace safepolicy::tree
