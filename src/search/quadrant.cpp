#include "search/quadrant.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

#include "search/condition_tracker.h"
#include "search/quadrant_bounds.h"
#include "search/shared_score.h"

namespace safepolicy {
namespace {

// The scores by outer code: those of code c are entries[starts[c]] up to entries[starts[c + 1]].
struct Groups {
  std::vector<std::pair<int, double>> entries;  // an inner code and its score
  std::vector<std::size_t> starts{0};
};

Groups group_scores(const RankedColumn& outer, const RankedColumn& inner,
                    const std::vector<double>& scores) {
  const SortedRows sorted = sort_rows(outer);
  Groups groups;
  std::vector<double> merged(inner.code_count());
  for (int code = 0; code < outer.code_count(); ++code) {
    const bool merge = sorted.starts[code + 1] - sorted.starts[code] > inner.code_count();
    for (int k = sorted.starts[code]; k < sorted.starts[code + 1]; ++k) {
      const int row = sorted.rows[k];
      if (merge) {
        merged[inner.codes[row]] += scores[row];
      } else if (scores[row] != 0) {
        groups.entries.emplace_back(inner.codes[row], scores[row]);
      }
    }
    for (int other = 0; merge && other < inner.code_count(); ++other) {
      groups.entries.emplace_back(other, std::exchange(merged[other], 0));
    }
    groups.starts.push_back(groups.entries.size());
  }
  return groups;
}

// The best score rises by at most the gains added, so most steps need not ask the tracker.
void search_pair(ColumnPair& pair, const ConditionWalk& walk, const Groups& groups,
                 const RankedColumn& inner, SharedScore<double>& incumbent, Monitor& monitor) {
  constexpr int kStepsPerCheck = 16384;
  ConditionTracker tracker(inner);
  double bound = 0;
  int steps = 0;
  walk.run([&](const int code, const int sign) {
    if (++steps % kStepsPerCheck == 0) monitor.check();
    for (std::size_t k = groups.starts[code]; k < groups.starts[code + 1]; ++k) {
      const double change = sign * groups.entries[k].second;
      tracker.add(groups.entries[k].first, change);
      bound += (change + std::abs(change)) / 2;
    }
    if (bound <= pair.score || incumbent.beats(bound)) return;
    bound = tracker.best_score();
    if (bound <= pair.score) return;
    pair.score = bound;
    pair.steps = steps;
    incumbent.offer(bound);
  });
}

// A walk is cheap on values in order, however many, and dear on a factor with many levels.
std::vector<ColumnPair> list_pairs(const std::vector<RankedColumn>& ranked, const double to_beat) {
  const auto dearness = [&](const int index) {
    return ranked[index].code_count() * (ranked[index].unordered ? 1 : -1);
  };
  std::vector<ColumnPair> pairs;
  const int count = static_cast<int>(ranked.size());
  for (int a = 0; a < count; ++a) {
    for (int b = ranked[a].unordered ? a + 1 : a; b < count; ++b) {
      pairs.push_back(dearness(a) <= dearness(b) ? ColumnPair{a, b, to_beat}
                                                 : ColumnPair{b, a, to_beat});
    }
  }
  return pairs;
}

}  // namespace

std::vector<ColumnPair> search_pairs(const std::vector<RankedColumn>& ranked,
                                     const std::vector<double>& scores, const double to_beat,
                                     const bool best_only, const int threads, Monitor& monitor) {
  std::vector<ColumnPair> pairs = list_pairs(ranked, to_beat);
  const auto bounds = quadrant_bounds(ranked, scores, threads, monitor);
  const auto bound = [&](const ColumnPair* pair) {
    return std::min(bounds[pair->outer][pair->inner], bounds[pair->inner][pair->outer]);
  };
  std::vector<ColumnPair*> queue;
  for (ColumnPair& pair : pairs) {
    if (bound(&pair) > to_beat) queue.push_back(&pair);
  }
  std::sort(queue.begin(), queue.end(), [&](auto* a, auto* b) { return bound(a) > bound(b); });
  SharedScore<double> shared(to_beat);
  monitor.run_tasks(static_cast<int>(queue.size()), threads, [&](const int index, int) {
    ColumnPair& pair = *queue[index];
    if (shared.beats(bound(&pair))) return;
    const RankedColumn& outer = ranked[pair.outer];
    const RankedColumn& inner = ranked[pair.inner];
    SharedScore<double> own(to_beat);
    search_pair(pair, ConditionWalk(outer), group_scores(outer, inner, scores), inner,
                best_only ? shared : own, monitor);
  });
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const ColumnPair& a, const ColumnPair& b) { return a.score > b.score; });
  return pairs;
}

Conditions best_quadrant(const std::vector<Column>& columns, const std::vector<double>& scores,
                         const double to_beat, const int threads, Monitor& monitor) {
  const std::vector<RankedColumn> ranked = rank_each(columns, threads, monitor);
  const std::vector<ColumnPair> pairs =
      search_pairs(ranked, scores, to_beat, true, threads, monitor);
  const auto best = pairs.begin();
  if (best == pairs.end() || best->steps == 0) return {};

  const RankedColumn& outer = ranked[best->outer];
  const RankedColumn& inner = ranked[best->inner];
  const CodeSet holds = ConditionWalk(outer).after(best->steps);
  ConditionTracker tracker(inner);
  for (std::size_t row = 0; row < scores.size(); ++row) {
    if (holds[outer.codes[row]]) tracker.add(inner.codes[row], scores[row]);
  }
  return {{as_condition(best->outer, columns[best->outer], outer, holds),
           as_condition(best->inner, columns[best->inner], inner, tracker.best_codes())}};
}

}  // namespace safepolicy
