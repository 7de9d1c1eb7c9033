#include "search/threshold.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>

namespace safepolicy {
namespace {

// The size of each leaf as a walk moves codes from one side of the branch to the other.
class LeafSizes {
 public:
  LeafSizes(const RankedColumn& column, const LeafLimit& limit)
      : min_leaf_(limit.min_leaf),
        sizes_(limit.leaves),
        changes_(sizes_.size() * column.code_count()) {
    for (std::size_t row = 0; row < limit.if_holds.size(); ++row) {
      const std::size_t first = sizes_.size() * column.codes[row];
      ++changes_[first + limit.if_holds[row]];
      --changes_[first + limit.if_fails[row]];
      ++sizes_[limit.if_fails[row]];
    }
  }

  void move(const int code, const int sign) {
    for (std::size_t leaf = 0; leaf < sizes_.size(); ++leaf) {
      sizes_[leaf] += sign * changes_[sizes_.size() * code + leaf];
    }
  }

  bool are_enough() const {
    return std::all_of(sizes_.begin(), sizes_.end(), [&](int size) { return size >= min_leaf_; });
  }

 private:
  int min_leaf_;
  std::vector<int> sizes_;
  std::vector<int> changes_;
};

// The greedy order of a knapsack: by score for each unit of contrast.
std::vector<int> by_yield(const std::vector<Totals>& codes) {
  const auto yield = [&](const int code) {
    return static_cast<double>(codes[code].score) /
           (1 + std::abs(static_cast<double>(codes[code].contrast)));
  };
  std::vector<int> order(codes.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) { return yield(a) > yield(b); });
  return order;
}

struct Candidate {
  std::int64_t score = kNoScore;
  CodeSet holds;
  bool exact = true;
};

Candidate best_on_column(const RankedColumn& ranked, const std::vector<Totals>& rows,
                         const Constraint& constraint, const LeafLimit& limit) {
  std::vector<Totals> codes(ranked.code_count());
  for (std::size_t row = 0; row < rows.size(); ++row) codes[ranked.codes[row]] += rows[row];

  Candidate best;
  // With nothing to respect, the best set of levels is simply those that gain.
  const bool is_free = std::isinf(constraint.limit) && limit.leaves == 0;
  const bool greedy = ranked.unordered && (is_free || !can_list(ranked));
  best.exact = is_free || !greedy;
  const ConditionWalk walk = greedy ? ConditionWalk(by_yield(codes)) : ConditionWalk(ranked);
  LeafSizes sizes(ranked, limit);
  Totals treated;
  int steps = 0;
  int best_steps = 0;
  walk.run([&](const int code, const int sign) {
    ++steps;
    treated += codes[code].times(sign);
    sizes.move(code, sign);
    if (treated.score > best.score && constraint.allows(treated) && sizes.are_enough()) {
      best.score = treated.score;
      best_steps = steps;
    }
  });
  best.holds = walk.after(best_steps);
  return best;
}

}  // namespace

Threshold best_threshold(const std::vector<Column>& columns, const std::vector<Totals>& rows,
                         const Constraint& constraint, const LeafLimit& limit, const int threads,
                         Monitor& monitor) {
  const std::vector<RankedColumn> ranked = rank_each(columns, threads, monitor);
  std::vector<Candidate> found(columns.size());
  monitor.run_tasks(static_cast<int>(columns.size()), threads, [&](const int index, int) {
    found[index] = best_on_column(ranked[index], rows, constraint, limit);
  });
  Threshold best;
  if (constraint.allows({})) best.score = 0;
  const Totals all = std::accumulate(rows.begin(), rows.end(), Totals{});
  if (all.score > best.score && constraint.allows(all)) best = {all.score, {std::nullopt, true}};
  int winner = -1;
  for (int index = 0; index < static_cast<int>(found.size()); ++index) {
    best.exact = best.exact && found[index].exact;
    if (found[index].score <= best.score) continue;
    best.score = found[index].score;
    winner = index;
  }
  if (winner >= 0) {
    best.condition = as_condition(winner, columns[winner], ranked[winner], found[winner].holds);
  }
  return best;
}

}  // namespace safepolicy
