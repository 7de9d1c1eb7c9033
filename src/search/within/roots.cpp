#include "search/within/roots.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <tuple>

#include "search/quantise.h"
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

  tree::Node node{size, 2, min_leaf, {}, ranked};
  node.losses.reserve(2 * scores.size());
  for (const double score : scores) {
    node.losses.insert(node.losses.end(), {std::max(score, 0.0), std::max(-score, 0.0)});
  }
  const double scale = quantise(node.losses);
  // A tree scores this less its loss, at most: the margin covers rounding and the cost of splits.
  double perfect = size + 4 * tree::kSplitCost;
  for (int row = 0; row < size; ++row) perfect += node.loss(row)[0];

  const double limit = std::ceil(perfect - least * scale) + 1;
  tree::Incumbent incumbent(limit, kMostRoots);
  tree::search_by_screening(node, incumbent, {monitor, threads});

  std::vector<tree::Incumbent::Entry> entries = incumbent.shortlist();
  std::sort(entries.begin(), entries.end(), [](const auto& a, const auto& b) {
    return std::tie(a.rank, a.solution.loss) < std::tie(b.rank, b.solution.loss);
  });
  Roots roots{{}, (perfect - incumbent.solution().loss) / scale};
  if (incumbent.solution().is_leaf()) roots.most_of_rest = -tree::kInfinity;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const auto& [solution, rank] = entries[k];
    if (k == 0 || rank.first != entries[k - 1].rank.first) roots.families.emplace_back();
    roots.families.back().push_back({solution.cut, (perfect - solution.loss) / scale});
  }
  std::stable_sort(roots.families.begin(), roots.families.end(),
                   [](const auto& a, const auto& b) { return best_of(a) > best_of(b); });
  return roots;
}

}  // namespace safepolicy
