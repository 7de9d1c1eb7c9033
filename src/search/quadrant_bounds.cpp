#include "search/quadrant_bounds.h"

#include <algorithm>

#include "search/score_node.h"
#include "search/tree/threshold_candidates.h"

namespace safepolicy {
namespace {

using tree::kLeft;
using tree::kRight;

// A quadrant is a tree with a stump on one side of its root, and no one treated on the other.
double least_loss(const tree::ThresholdCandidates& candidates, const int inner) {
  double least = tree::kInfinity;
  for (int left = 0; left + 1 < candidates.size(); ++left) {
    const int right = candidates.right_candidate(left, candidates.groups_at(left + 1) - 1);
    least = std::min(
        {least, candidates.by_column(left)[inner][kLeft] + candidates.sums(right)[0][kRight],
         candidates.sums(left)[0][kLeft] + candidates.by_column(right)[inner][kRight]});
  }
  return least;
}

}  // namespace

std::vector<std::vector<double>> quadrant_bounds(const std::vector<RankedColumn>& ranked,
                                                 const std::vector<double>& scores,
                                                 const int threads, Monitor& monitor) {
  const ScoreNode losses(ranked, scores, 1);
  const std::vector<tree::Bins> bins = tree::bin_each(losses.node(), threads, monitor);
  const int count = losses.node().column_count();
  std::vector<std::vector<double>> bounds(count);
  monitor.run_tasks(count, threads, [&](const int outer, int) {
    const RankedColumn& column = ranked[outer];
    std::vector<double>& most = bounds[outer];
    if (column.unordered || column.distinct == 0) return most.assign(count, tree::kInfinity);
    most.assign(count, -tree::kInfinity);
    tree::ThresholdCandidates candidates(losses.node(), bins);
    for (const bool missing_left : {false, true}) {
      if (missing_left && !column.has_missing) continue;
      candidates.place(outer, missing_left, monitor);
      for (int inner = 0; inner < count; ++inner) {
        most[inner] = std::max(most[inner], losses.most_score(least_loss(candidates, inner)));
      }
    }
  });
  return bounds;
}

}  // namespace safepolicy
