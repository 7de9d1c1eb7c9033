#include "search/tree/node.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "search/quantise.h"
#include "search/tree/pair.h"

namespace safepolicy::tree {
namespace {

RankedColumn subset_column(const RankedColumn& column, const Rows& rows, std::vector<int>& ranks) {
  RankedColumn part{std::vector<int>(rows.ids.size()), column.distinct, false, column.unordered};
  fill_zeros(ranks, column.distinct + 1);
  for (int i = 0; i < rows.size(); ++i) {
    part.codes[i] = column.codes[rows.ids[i]];
    ranks[part.codes[i]] = 1;
  }
  part.has_missing = ranks.back() != 0;
  if (column.unordered) return part;
  int next = 0;
  for (int& rank : ranks) next += std::exchange(rank, next);
  part.distinct = ranks.back();
  for (int& code : part.codes) code = ranks[code];
  return part;
}

}  // namespace

Rows all_rows(const Node& node) {
  Rows rows{std::vector<int>(node.size), node.size};
  std::iota(rows.ids.begin(), rows.ids.end(), 0);
  return rows;
}

Losses losses_from_rewards(const double* rewards, int size, int actions, double penalty,
                           double known_loss) {
  const std::size_t rows = size;
  std::vector<double> losses(rows * actions + 1);  // The last is the penalty, to share their scale.
  std::vector<double> totals(actions);
  double largest = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    double* loss = &losses[row * actions];
    Pair least = both(kInfinity);  // Of the rewards, and of their negatives.
    for (int a = 0; a < actions; ++a) {
      loss[a] = rewards[a * rows + row] / 2;  // Differences of halves cannot overflow.
      least = lesser(least, Pair{loss[a], -loss[a]});
    }
    const double best = -least[1];
    for (int a = 0; a < actions; ++a) totals[a] += loss[a] = best - loss[a];
    largest = std::max(largest, best - least[0]);
  }
  // No optimal tree incurs a loss above that of a known one, such as a constant. Capping such
  // losses keeps the very low reward of a forbidden action from using up the precision.
  const double cap = 2 * std::min(known_loss, *std::min_element(totals.begin(), totals.end()));
  losses.back() = std::min(penalty / 2, cap);
  const double total = std::accumulate(totals.begin(), totals.end(), 0.0);
  if ((cap == 0 || largest <= cap) && total < kInfinity) {
    quantise(losses, largest, total / largest);
  } else {
    for (double& loss : losses) loss = std::min(loss, cap > 0 ? cap : kInfinity);
    quantise(losses);
  }
  const double split_cost = losses.back() + kTieBreakCost;
  losses.pop_back();
  return {std::move(losses), split_cost};
}

Node subset(const Node& node, const Rows& rows) {
  Node part{rows.size(), node.actions, node.min_leaf, {}, {}, node.split_cost};
  part.losses.resize(rows.ids.size() * node.actions);
  double* next = part.losses.data();
  for (int i = 0; i < rows.real; ++i) {
    for (int a = 0; a < node.actions; ++a) *next++ = node.loss(rows.ids[i])[a];
  }
  std::vector<int> ranks;
  part.columns.reserve(node.columns.size());
  for (const RankedColumn& column : node.columns) {
    part.columns.push_back(subset_column(column, rows, ranks));
  }
  return part;
}

Leaf best_leaf(const Node& node, const Rows& rows) {
  std::vector<double> sums(node.actions);
  for (int i = 0; i < rows.real; ++i) add_values(sums.data(), node.loss(rows.ids[i]), node.actions);
  const auto best = std::min_element(sums.begin(), sums.end());
  return {*best, static_cast<int>(best - sums.begin())};
}

}  // namespace safepolicy::tree
