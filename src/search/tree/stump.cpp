#include "search/tree/stump.h"

#include <algorithm>
#include <numeric>

namespace safepolicy::tree {
namespace {

void improve_by_threshold(const Node& node, const Tally& tally, Cut cut, Solution& best) {
  const int min_leaf = node.min_leaf;
  const double split_cost = node.split_cost;
  const int missing = tally.cells() - 1;
  const int size = tally.total_count();
  const std::vector<double> totals = tally.total_losses();
  std::vector<double> left(tally.actions());
  int left_count = cut.missing_left ? tally.count(missing) : 0;
  for (int a = 0; cut.missing_left && a < tally.actions(); ++a) left[a] = tally.loss(missing, a);
  for (cut.last = 0; cut.last < missing; ++cut.last) {
    double left_loss = kInfinity;
    double right_loss = kInfinity;
    for (int a = 0; a < tally.actions(); ++a) {
      left[a] += tally.loss(cut.last, a);
      left_loss = std::min(left_loss, left[a]);
      right_loss = std::min(right_loss, totals[a] - left[a]);
    }
    left_count += tally.count(cut.last);
    const double loss = left_loss + right_loss + split_cost;
    if (loss < best.loss && left_count >= min_leaf && size - left_count >= min_leaf) {
      best.loss = loss;
      best.cut = cut;
    }
  }
}

// Some levels assigned to sides. `extra` is the loss beyond giving each its better action.
struct Assignment {
  int left_count;
  double extra;
  LevelSet left;
};

// Keeps the best assignment for each size of the left side. All in which both sides are already
// large enough count as one, so at most 2 * min_leaf + 1 remain.
void keep_best_by_size(std::vector<Assignment>& assignments, int assigned, int min_leaf) {
  const auto state = [&](const Assignment& one) {
    const bool enough = one.left_count >= min_leaf && assigned - one.left_count >= min_leaf;
    return enough ? min_leaf : one.left_count;
  };
  std::stable_sort(assignments.begin(), assignments.end(), [&](const auto& a, const auto& b) {
    return std::make_pair(state(a), a.extra) < std::make_pair(state(b), b.extra);
  });
  const auto same = [&](const auto& a, const auto& b) { return state(a) == state(b); };
  assignments.erase(std::unique(assignments.begin(), assignments.end(), same), assignments.end());
}

// Moving the cheapest rows to the left, until it is large enough.
struct Greedy {
  double multiplier = 0;  // The cost of a row in the last level moved.
  double extra = 0;       // Infinite if the right is then too small.
};

Greedy fill_left(const Tally& tally, int a, int b, int min_leaf) {
  std::vector<std::pair<double, int>> by_unit_cost;
  by_unit_cost.reserve(tally.cells());
  const auto cost = [&](int level) {
    return std::max(tally.loss(level, a) - tally.loss(level, b), 0.0);
  };
  for (int level = 0; level < tally.cells(); ++level) {
    if (tally.count(level) > 0) by_unit_cost.emplace_back(cost(level) / tally.count(level), level);
  }
  std::sort(by_unit_cost.begin(), by_unit_cost.end());
  Greedy greedy;
  int count = 0;
  for (const auto& [multiplier, level] : by_unit_cost) {
    if (multiplier > 0 && count >= min_leaf) break;
    greedy = {multiplier, greedy.extra + cost(level)};
    count += tally.count(level);
  }
  if (tally.total_count() - count < min_leaf) greedy.extra = kInfinity;
  return greedy;
}

// Where too few rows prefer action a, the choice of levels is a knapsack problem. Paying the greedy
// multiplier for each row sent left gives a Lagrangian bound, which leaves few assignments to
// extend.
Assignment cheapest_feasible(const Tally& tally, int a, int b, int min_leaf, double budget) {
  const int most = tally.total_count() - min_leaf;
  const Greedy greedy = fill_left(tally, a, b, min_leaf);
  budget = std::min(budget, greedy.extra + 1);
  const auto gap = [&](int level) { return tally.loss(level, a) - tally.loss(level, b); };
  const auto profit = [&](int level) {
    return std::max(greedy.multiplier * tally.count(level) - std::max(gap(level), 0.0), 0.0);
  };
  double to_come = 1e-12 * greedy.multiplier * tally.total_count();  // Covers the rounding.
  for (int level = 0; level < tally.cells(); ++level) to_come += profit(level);

  std::vector<Assignment> assignments{{0, 0, {}}};
  std::vector<Assignment> extended;
  int assigned = 0;
  const auto consider = [&](const Assignment& one) {
    const bool fits = one.left_count <= most && assigned - one.left_count <= most;
    const double to_fill = std::max(greedy.multiplier * (min_leaf - one.left_count) - to_come, 0.0);
    if (fits && one.extra + to_fill < budget) extended.push_back(one);
  };
  for (int level = 0; level < tally.cells() && !assignments.empty(); ++level) {
    if (tally.count(level) == 0) continue;
    assigned += tally.count(level);
    to_come -= profit(level);
    extended.clear();
    for (const Assignment& one : assignments) {
      consider({one.left_count, one.extra + std::max(-gap(level), 0.0), one.left});
      consider({one.left_count + tally.count(level), one.extra + std::max(gap(level), 0.0),
                LevelSet(one.left).set(level)});
    }
    if (extended.size() > 1) keep_best_by_size(extended, assigned, min_leaf);
    assignments.swap(extended);
  }
  return assignments.empty() ? Assignment{0, kInfinity, {}} : assignments.front();
}

// The best set of levels to give one of the actions a and b, with the rest given the other.
void improve_by_levels(const Node& node, const Tally& tally, int a, int b, int column,
                       Solution& best) {
  const int min_leaf = node.min_leaf;
  double loss = node.split_cost;
  for (int level = 0; level < tally.cells(); ++level) {
    loss += std::min(tally.loss(level, a), tally.loss(level, b));
  }
  if (loss >= best.loss) return;
  Assignment chosen{0, 0, {}};
  for (int level = 0; level < tally.cells(); ++level) {
    chosen.left[level] = tally.loss(level, a) < tally.loss(level, b);
    if (chosen.left[level]) chosen.left_count += tally.count(level);
  }
  if (chosen.left_count < min_leaf) {
    chosen = cheapest_feasible(tally, a, b, min_leaf, best.loss - loss);
  } else if (tally.total_count() - chosen.left_count < min_leaf) {
    chosen = cheapest_feasible(tally, b, a, min_leaf, best.loss - loss);
  }
  if (loss + chosen.extra < best.loss) {
    best = {loss + chosen.extra, {column, -1, false, chosen.left}, {}};
  }
}

}  // namespace

int Tally::total_count() const { return std::accumulate(counts_.begin(), counts_.end(), 0); }

std::vector<double> Tally::total_losses() const {
  std::vector<double> totals(actions_);
  for (int action = 0; action < actions_; ++action) {
    double total = 0;
    for (int cell = 0; cell < cells(); ++cell) total += loss(cell, action);
    totals[action] = total;
  }
  return totals;
}

Solution best_stump(const Node& node, int column, const Tally& tally, double limit) {
  Solution best{limit, {}, {}};
  if (node.columns[column].unordered) {
    for (int a = 0; a < node.actions; ++a) {
      for (int b = 0; b < a; ++b) improve_by_levels(node, tally, a, b, column, best);
    }
    return best;
  }
  improve_by_threshold(node, tally, {column, -1, false, {}}, best);
  if (tally.count(tally.cells() - 1) > 0) {
    improve_by_threshold(node, tally, {column, -1, true, {}}, best);
  }
  return best;
}

Solution best_stump(const Node& node, int column, const Rows& rows, double limit) {
  const RankedColumn& ranked = node.columns[column];
  Tally tally(ranked.distinct + 1, node.actions);
  for (const int row : rows.ids) tally.add(ranked.codes[row], node.loss(row));
  return best_stump(node, column, tally, limit);
}

}  // namespace safepolicy::tree
