#include "search/constrained/roots.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <tuple>

#include "search/score_node.h"
#include "search/tree/screen.h"

namespace safepolicy {
namespace {

constexpr std::size_t kMostRoots = 50000;
constexpr double kMostStepsOnSets = 3e8;

// Each set of a factor's levels is bounded from about sqrt(n) bins of every column.
bool has_too_many_sets(const std::vector<RankedColumn>& ranked, const double size) {
  double sets = 0;
  for (const RankedColumn& column : ranked) {
    if (column.unordered) sets += std::exp2(column.code_count() - 1);
  }
  return sets * static_cast<double>(ranked.size()) * std::sqrt(size) > kMostStepsOnSets;
}

double best_of(const std::vector<Root>& family) {
  const auto lower = [](const Root& a, const Root& b) { return a.most < b.most; };
  return std::max_element(family.begin(), family.end(), lower)->most;
}

}  // namespace

Roots promising_roots(const std::vector<RankedColumn>& ranked, const std::vector<double>& scores,
                      const double least, const int min_leaf, const int threads, Monitor& monitor) {
  const int size = static_cast<int>(scores.size());
  if (has_too_many_sets(ranked, size)) return {{}, tree::kInfinity};
  if (size / 2 < min_leaf) return {{}, -tree::kInfinity};

  const ScoreNode losses(ranked, scores, min_leaf);
  tree::Incumbent incumbent(losses.loss_limit(least), kMostRoots);
  tree::search_by_screening(losses.node(), incumbent, {monitor, threads});

  std::vector<tree::Incumbent::Entry> entries = incumbent.shortlist();
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
    return std::tie(a.rank, a.solution.loss) < std::tie(b.rank, b.solution.loss);
  });
  Roots roots{{}, losses.most_score(incumbent.solution().loss)};
  if (incumbent.solution().is_leaf()) roots.most_of_rest = -tree::kInfinity;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const auto& [solution, rank] = entries[k];
    if (k == 0 || rank.first != entries[k - 1].rank.first) roots.families.emplace_back();
    roots.families.back().push_back({solution.cut, losses.most_score(solution.loss)});
  }
  std::stable_sort(roots.families.begin(), roots.families.end(),
                   [](const auto& a, const auto& b) { return best_of(a) > best_of(b); });
  return roots;
}

}  // namespace safepolicy
