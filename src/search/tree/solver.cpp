#include "search/tree/solver.h"

#include <algorithm>

#include "search/tree/branch.h"
#include "search/tree/screen.h"
#include "search/tree/stump.h"

namespace safepolicy::tree {
namespace {

constexpr std::size_t kCacheBytes = std::size_t{64} << 20U;
constexpr std::size_t kBytesPerEntry = 400;  // Beside its key.

std::string cache_key(const Node& node, const Rows& rows, int depth) {
  std::string key(node.size / 8 + 2, 0);
  for (const int row : rows.ids) key[row / 8] = static_cast<char>(key[row / 8] | 1 << row % 8);
  key.back() = static_cast<char>(depth);
  return key;
}

}  // namespace

void Solver::improve(const Rows& rows, int depth, Incumbent& incumbent, const Effort& effort) {
  if (depth == 0 || rows.size() / 2 < node_.min_leaf ||
      incumbent.limit({0, 0}) <= node_.split_cost) {
    return;
  }
  if (depth == 1) return improve_depth_one(rows, incumbent, effort);
  if (depth == 2) return improve_depth_two(rows, incumbent, effort);
  const auto solve = [&](const Rows& side, double limit) {
    return solve_side(side, depth - 1, limit, effort.monitor);
  };
  branch_and_bound(node_, rows, depth, solve, incumbent, effort);
}

Solution Solver::solve(const Rows& rows, int depth, double limit, const Effort& effort) {
  Incumbent incumbent(std::min(limit, best_leaf(node_, rows).loss));
  improve(rows, depth, incumbent, effort);
  return incumbent.solution();
}

// Two splits in either order lead to the same rows, so subproblems repeat from two levels down.
Solution Solver::solve_side(const Rows& rows, int depth, double limit, Monitor& monitor) {
  if (depth > depth_ - 2 || rows.real < rows.size()) return solve(rows, depth, limit, {monitor});
  std::string key = cache_key(node_, rows, depth);
  std::unique_lock<std::mutex> lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end()) {
    const Known& known = found->second;
    if (known.is_optimal || known.solution.loss >= limit) return known.solution;
  }
  lock.unlock();
  if (depth == 2 && table_.suits(rows.size())) limit = kInfinity;  // It would save no work.
  Solution solution = solve(rows, depth, limit, {monitor});
  lock.lock();
  if (known_.size() * (key.size() + kBytesPerEntry) > kCacheBytes) known_.clear();
  known_[std::move(key)] = {solution, solution.loss < limit};
  return solution;
}

void Solver::improve_depth_one(const Rows& rows, Incumbent& incumbent, const Effort& effort) const {
  const int threads = effort.threads_for(4.0 * node_.size * node_.column_count());
  effort.monitor.run_tasks(node_.column_count(), threads, [&](int column, int) {
    Solution stump = best_stump(node_, column, rows, incumbent.limit({column, 0}));
    if (!stump.is_leaf()) incumbent.offer(std::move(stump), {column, 0});
  });
}

void Solver::improve_depth_two(const Rows& rows, Incumbent& incumbent, const Effort& effort) const {
  if (table_.suits(rows.size())) return incumbent.offer(table_.best_split(rows, effort), {0, 0});
  if (rows.real == node_.size) return search_by_screening(node_, incumbent, effort);
  const Node part = subset(node_, rows);
  Incumbent local(incumbent.limit({0, 0}));
  search_by_screening(part, local, effort);
  Solution best = local.solution();
  if (best.is_leaf()) return;
  if (best.cut.last >= 0) {  // Back from the part's ranks to the node's.
    const std::vector<int>& codes = part.columns[best.cut.column].codes;
    const auto position = std::find(codes.begin(), codes.end(), best.cut.last) - codes.begin();
    best.cut.last = node_.columns[best.cut.column].codes[rows.ids[position]];
  }
  incumbent.offer(std::move(best), {0, 0});
}

Solution Solver::deepen(const Solution& tree, const Rows& rows, int depth, const Effort& effort) {
  if (depth == 2 || tree.is_leaf()) return tree;
  const auto below = [&](Side side) {
    const Rows part = rows_on_side(node_, rows, side, tree.cut, tree.cut);
    return deepen(solve(part, 2, kInfinity, effort), part, depth - 1, effort);
  };
  return join(node_, tree.cut, {below(kLeft), below(kRight)});
}

}  // namespace safepolicy::tree
