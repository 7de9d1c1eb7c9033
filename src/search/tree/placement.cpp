#include "search/tree/placement.h"

#include <algorithm>

namespace safepolicy::tree {

// The fractional knapsack over the first `levels` levels: the cheapest rows come first.
double Placement::cost_to_fill(int leaf, int need, int levels) {
  costly_.clear();
  for (int level = 0; level < levels && need > 0; ++level) {
    const Share& one = shares_[level][leaf];
    if (one.extra == 0) {
      need -= one.rows;
    } else if (one.rows > 0) {
      costly_.push_back({one.extra / one.rows, one.rows});
    }
  }
  if (need <= 0) return 0;
  std::sort(costly_.begin(), costly_.end(), [](Share a, Share b) { return a.extra < b.extra; });
  constexpr double kBelowRounding = 1 - 1e-12;
  double cost = 0;
  for (const Share& each_row : costly_) {
    cost += each_row.extra * std::min(need, each_row.rows);
    need -= each_row.rows;
    if (need <= 0) return cost * kBelowRounding;
  }
  return kInfinity;
}

// A level can serve both leaves of a side, but not both sides.
double Placement::bound(const Needs& needs, int levels) {
  const auto cost = [&](int leaf) { return cost_to_fill(leaf, needs[leaf], levels); };
  return std::max(cost(0), cost(1)) + std::max(cost(2), cost(3));
}

double Placement::bound() {
  return bound({min_leaf_, min_leaf_, min_leaf_, min_leaf_}, static_cast<int>(shares_.size()));
}

std::pair<double, LevelSet> Placement::best(std::array<bool, 2> parts_levels, double budget) {
  parts_levels_ = parts_levels;
  best_ = {budget, {}};
  reached_.clear();
  place(static_cast<int>(shares_.size()), {min_leaf_, min_leaf_, min_leaf_, min_leaf_}, 0, {});
  return best_;
}

// Places the first `levels` levels, from the last of them down, the move with the lowest bound
// first.
void Placement::place(int levels, const Needs& needs, double extra, LevelSet left) {
  constexpr std::size_t kMostStates = 500000;
  if (levels == 0) {
    best_ = {extra, left};
    return;
  }
  if (reached_.size() > kMostStates) reached_.clear();
  double& least = reached_.try_emplace({levels, needs}, kInfinity).first->second;
  if (extra >= least) return;
  least = extra;
  monitor_.check();

  const int level = levels - 1;
  const std::array<Share, 4>& shares = shares_[level];
  std::array<Needs, 4> rests{needs, needs, needs, needs};
  std::array<double, 4> bounds{kInfinity, kInfinity, kInfinity, kInfinity};
  const auto leaves_joined = [&](int leaf) { return parts_levels_[leaf / 2] ? 1 : 2; };
  for (int leaf = 0; leaf < 4; leaf += leaves_joined(leaf)) {
    for (int joined = leaf; joined < leaf + leaves_joined(leaf); ++joined) {
      rests[leaf][joined] = std::max(needs[joined] - shares[joined].rows, 0);
    }
    const double spent = extra + shares[leaf].extra;
    if (spent < best_.first) bounds[leaf] = spent + bound(rests[leaf], level);
  }
  for (;;) {
    const auto leaf = std::min_element(bounds.begin(), bounds.end()) - bounds.begin();
    if (std::exchange(bounds[leaf], kInfinity) >= best_.first) return;
    place(level, rests[leaf], extra + shares[leaf].extra, left.set(level, leaf / 2 == kLeft));
  }
}

}  // namespace safepolicy::tree
