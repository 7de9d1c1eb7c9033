#ifndef SAFEPOLICY_SEARCH_TREE_NODE_H
#define SAFEPOLICY_SEARCH_TREE_NODE_H

#include <cstddef>
#include <limits>
#include <vector>

#include "common/column.h"

namespace safepolicy::tree {

// The search minimises loss: what each row gives up against its own best action. Losses are whole
// numbers (see quantise.h), so sums are exact. They are never negative, so the least loss of a set
// of rows cannot fall when rows join it. Every bound rests on that.
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Beside any penalty, each split is charged 1e-11 of the total loss at most: enough to outweigh
// rounding, so that the smaller of two equally good trees wins.
constexpr double kTieBreakCost = 4096;

// Some rows of a node. Those from `real` on are ghosts, which stand for rows that may yet fall on
// this side of an undecided cut: they have no loss, but help a leaf to reach its minimum size.
struct Rows {
  std::vector<int> ids;
  int real = 0;

  int size() const { return static_cast<int>(ids.size()); }
};

// The data of one search problem.
struct Node {
  int size = 0;
  int actions = 0;
  int min_leaf = 1;
  std::vector<double> losses;  // By row, then action.
  std::vector<RankedColumn> columns;
  double split_cost = kTieBreakCost;  // A whole number, added to a tree's loss for each split.

  int column_count() const { return static_cast<int>(columns.size()); }
  const double* loss(int row) const { return &losses[static_cast<std::size_t>(row) * actions]; }
};

Rows all_rows(const Node& node);

struct Losses {
  std::vector<double> by_row;
  double split_cost;
};

// `rewards` is a column-major matrix of finite numbers, and each split costs `penalty` of them.
// Some tree is known to lose no more than `known_loss`, in halves of a reward, with its penalties.
Losses losses_from_rewards(const double* rewards, int size, int actions, double penalty,
                           double known_loss);

// A copy of the rows, with ordered columns ranked afresh. Factors keep their codes.
Node subset(const Node& node, const Rows& rows);

struct Leaf {
  double loss;
  int action;
};

Leaf best_leaf(const Node& node, const Rows& rows);

}  // namespace safepolicy::tree

#endif
