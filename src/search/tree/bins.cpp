#include "search/tree/bins.h"

#include <algorithm>
#include <cmath>

#include "search/tree/cut.h"

namespace safepolicy::tree {
namespace {

Pair on_sides(const Bins& bins, const double* left, int index) {
  return Pair{left[index], bins.totals[index] - left[index]};
}

}  // namespace

Bins::Bins(const Node& node, int column) : of_row(node.size) {
  constexpr double kMostBins = 16384;
  const RankedColumn& ranked = node.columns[column];
  unordered = ranked.unordered;
  const double wanted = std::min(1.5 * std::sqrt(node.size), kMostBins);
  const int width = unordered || ranked.distinct <= wanted ? -1 : std::ceil(node.size / wanted);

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
  for (int bin = 0; bin < size(); ++bin) open[bin] = first_code[bin + 1] - first_code[bin] > 1;

  totals.resize(first_code.size() * node.actions);
  for (int row = 0; row < node.size; ++row) {
    const std::size_t bin = of_code[ranked.codes[row]];
    of_row[row] = static_cast<std::uint16_t>(bin);
    add_values(&totals[bin * node.actions], node.loss(row), node.actions);
  }
}

Pair StumpBounds::operator()(const Bins& bins, const double* left, const Pair* sums) {
  if (bins.unordered) return of_levels(bins, left) + kSplitCost;
  Pair missing = both(kInfinity);
  for (int action = 0; action < actions_; ++action) {
    const Pair loss = on_sides(bins, left, bins.size() * actions_ + action);
    missing = lesser(missing, loss);
    sums_[action] = sums[action] - loss;
  }
  const Pair observed =
      actions_ == 2 ? of_two_action_thresholds(bins, left) : of_thresholds(bins, left);
  return observed + missing + kSplitCost;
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

// The innermost loop of most searches. Here the two lanes are the two actions after the cut, and
// `change` is what giving the other action before the cut adds to the loss.
Pair StumpBounds::of_two_action_thresholds(const Bins& bins, const double* left) const {
  const auto step = [](Pair loss, Pair open, Pair& change, Pair& least) {
    least = lesser(least, change - loss * open);
    change += Pair{loss[1], loss[0]} - loss;
  };
  Pair left_change = both(0);
  Pair right_change = both(0);
  Pair left_least = both(kInfinity);
  Pair right_least = both(kInfinity);
  const double* total = bins.totals.data();
  for (int bin = 0; bin < bins.size(); ++bin, left += 2, total += 2) {
    const Pair open = both(bins.open[bin]);
    step(load_pair(left), open, left_change, left_least);
    step(load_pair(total) - load_pair(left), open, right_change, right_least);
  }
  return lesser(sums_[0] + Pair{left_least[0], right_least[0]},
                sums_[1] + Pair{left_least[1], right_least[1]});
}

}  // namespace safepolicy::tree
