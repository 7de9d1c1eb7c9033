#include "search/tree/search.h"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>
#include <utility>

#include "search/tree/estimate.h"
#include "search/tree/solver.h"

namespace safepolicy::tree {
namespace {

Node make_node(const Problem& problem, double known_loss) {
  Losses losses = losses_from_rewards(problem.rewards, problem.size, problem.actions,
                                      problem.penalty, known_loss);
  return {problem.size, problem.actions,  problem.min_leaf, std::move(losses.by_row),
          {},           losses.split_cost};
}

// A tree of depth d has d splits or more, which together must cost less than a constant rule loses.
int affordable_depth(const Problem& problem, double constant_loss, double split_cost) {
  if (problem.columns.empty()) return 0;
  int depth = problem.depth;
  while (depth > 0 && depth * split_cost >= constant_loss) --depth;
  return depth;
}

std::vector<RankedColumn> ranked_columns(const Problem& problem, const Effort& effort) {
  const double steps = 20.0 * problem.size * static_cast<double>(problem.columns.size());
  std::vector<RankedColumn> columns =
      rank_each(problem.columns, effort.threads_for(steps), effort.monitor);
  const int most_levels = problem.depth > 2 ? kMostLevelsListed : kMostLevels - 1;
  for (const RankedColumn& column : columns) {
    if (column.unordered && column.code_count() > most_levels) {
      throw std::invalid_argument("A factor has too many levels.");
    }
  }
  return columns;
}

// Turns a solution into a tree, and finds the stumps that it leaves implicit.
class Grower {
 public:
  Grower(const Problem& problem, const Node& node, Solver& solver, const Effort& effort)
      : problem_(problem), node_(node), solver_(solver), effort_(effort), actions_(problem.size) {}

  Tree grow(const Rows& rows, int depth, const Solution& solution) {
    if (solution.is_leaf()) return leaf(rows);
    ++splits_;
    const int index = solution.cut.column;
    const Column& column = problem_.columns[index];
    std::array<Rows, 2> sides;
    Tree tree;
    for (const Side side : {kLeft, kRight}) {
      sides[side] = rows_on_side(node_, rows, side, solution.cut, solution.cut);
      tree.children.push_back(
          solution.children
              ? grow(sides[side], depth - 1, (*solution.children)[side])
              : grow(sides[side], std::min(depth - 1, 1), stump(sides[side], depth - 1)));
    }
    tree.split = describe_split(index, column, sides[kLeft].ids, sides[kRight].ids);
    if (column.levels == 0 && tree.split.left_max == -kInfinity) {
      // Missing values alone went left, but a Split keeps the observed ones there.
      tree.split = describe_split(index, column, sides[kRight].ids, sides[kLeft].ids);
      std::swap(tree.children[kLeft], tree.children[kRight]);
    }
    return tree;
  }

  Solution stump(const Rows& rows, int depth) {
    return depth == 0 ? Solution{kInfinity, {}, {}} : solver_.solve(rows, 1, kInfinity, effort_);
  }

  double value() const { return static_cast<double>(value_); }
  int splits() const { return splits_; }

  // The tree's loss and penalties before any rounding, in halves of a reward.
  double loss() const {
    double total = problem_.penalty / 2 * splits_;
    for (int row = 0; row < problem_.size; ++row) {
      double best = -kInfinity;
      for (int a = 0; a < problem_.actions; ++a) best = std::max(best, reward(row, a));
      total += best / 2 - reward(row, actions_[row]) / 2;
    }
    return total;
  }

 private:
  double reward(int row, int action) const {
    return problem_.rewards[static_cast<std::size_t>(action) * problem_.size + row];
  }

  Tree leaf(const Rows& rows) {
    const int action = best_leaf(node_, rows).action;
    for (const int row : rows.ids) {
      value_ += reward(row, action);
      actions_[row] = action;
    }
    return {action, {}, {}};
  }

  const Problem& problem_;
  const Node& node_;
  Solver& solver_;
  const Effort& effort_;
  std::vector<int> actions_;
  long double value_ = 0;
  int splits_ = 0;
};

// `known_loss` is lowered if the tree found loses so little that rounding may have hidden a better
// one.
Result search_once(const Problem& problem, double& known_loss, double most_seconds,
                   const Effort& effort) {
  Monitor& monitor = effort.monitor;
  monitor.enforce_time_limit(false);
  Node node = make_node(problem, known_loss);
  const Rows rows = all_rows(node);
  const double constant_loss = best_leaf(node, rows).loss;
  const int depth = affordable_depth(problem, constant_loss, node.split_cost);
  if (depth > 0) node.columns = ranked_columns(problem, effort);
  const double seconds = expected_seconds(node, depth);
  if (seconds > most_seconds) throw OutOfReach{seconds};

  Solver solver(node, depth);
  Incumbent incumbent(constant_loss);
  constexpr Incumbent::Rank kLosesTies{std::numeric_limits<int>::max(), 0};
  Result result;
  try {
    monitor.enforce_time_limit(depth > 1);
    if (depth > 2) {
      solver.improve(rows, 2, incumbent, effort);
      incumbent.offer(solver.deepen(incumbent.solution(), rows, depth, effort), kLosesTies);
    }
    solver.improve(rows, depth, incumbent, {monitor, effort.threads, 1});
  } catch (const Stopped&) {
    result.exact = false;
  }
  monitor.enforce_time_limit(false);
  Grower grower(problem, node, solver, effort);
  if (!result.exact) incumbent.offer(grower.stump(rows, depth), kLosesTies);
  result.tree = grower.grow(rows, depth, incumbent.solution());
  result.value = grower.value();
  result.splits = grower.splits();
  if (incumbent.solution().loss < 1e-3 * constant_loss) known_loss = grower.loss();
  return result;
}

}  // namespace

// Huge losses that no constant rule avoids use up the precision. A tree that avoids them shows
// that they can be capped, and the search then runs again.
Result search(const Problem& problem, int threads, double most_seconds, Monitor& monitor) {
  const auto objective = [&](const Result& result) {
    return result.value - problem.penalty * result.splits;
  };
  Result best{{}, -kInfinity};
  for (double known_loss = kInfinity;;) {
    const double before = known_loss;
    const Result result = search_once(problem, known_loss, most_seconds, {monitor, threads});
    if (result.exact || objective(result) >= objective(best)) best = result;
    best.exact = result.exact;
    if (!result.exact || known_loss == 0 || known_loss >= before / 2) return best;
  }
}

}  // namespace safepolicy::tree
