#include "search/tree/screen_pairs.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "search/tree/placement.h"
#include "search/tree/stump_sets.h"

namespace safepolicy::tree {
namespace {

// Branch and bound over pairs of sets of stumps. The order of the visits does not depend on the
// incumbent, so neither does the first of several equally good trees.
class PairScreen {
 public:
  PairScreen(const Node& node, const CutFamily& root, Incumbent& incumbent, Monitor& monitor)
      : root_(root),
        levels_(static_cast<int>(root.codes.size())),
        min_leaf_(node.min_leaf),
        split_cost_(node.split_cost),
        rank_(2 * root.column, 0),
        incumbent_(incumbent),
        monitor_(monitor),
        sets_(node, root),
        placement_(levels_, node.min_leaf, monitor),
        limit_(incumbent.limit(rank_)) {}

  void search() {
    std::vector<StumpSet> sets = sets_.all();
    const auto promise = [](const StumpSet& set) {
      return std::accumulate(set.least.begin(), set.least.end(), 0.0);
    };
    std::stable_sort(sets.begin(), sets.end(),
                     [&](const auto& a, const auto& b) { return promise(a) < promise(b); });
    for (auto left = sets.begin(); left != sets.end(); ++left) {
      monitor_.check();
      for (auto right = left; right != sets.end(); ++right) {
        visit(*left, *right, bound(*left, *right));
      }
    }
  }

 private:
  // Each level takes its own best stump of either set. The innermost loop.
  double bound(const StumpSet& left, const StumpSet& right) const {
    Pair sum{split_cost_ * (1 + left.splits() + right.splits()), 0};
    int level = 0;
    for (; level + 1 < levels_; level += 2) {
      sum += lesser(load_pair(&left.least[level]), load_pair(&right.least[level]));
    }
    return sum[0] + sum[1] +
           (level < levels_ ? std::min(left.least[level], right.least[level]) : 0);
  }

  void visit(StumpSet& left, StumpSet& right, double loss) {
    if (loss >= limit_) return;
    if (++visits_ % 64 == 0) {
      monitor_.check();
      limit_ = incumbent_.limit(rank_);
    }
    if (!has_large_leaves(left, right) || (left.is_single() && right.is_single())) {
      share_out(left, right);
      if (loss + placement_.bound() >= limit_) return;
    }
    if (!left.is_single() && (right.is_single() || left.breadth >= right.breadth)) {
      visit_halves(left, right);
    } else if (!right.is_single()) {
      visit_halves(right, left);
    } else if (&left != &right) {  // The same subtree twice is no better than once.
      offer(left, right, loss);
    }
  }

  void visit_halves(StumpSet& set, StumpSet& other) {
    constexpr int kMostKept = 2000000;  // Levels of kept halves: about 100 MB.
    const bool is_new = set.halves.empty();
    if (is_new) set.halves = sets_.halve(set);
    StumpSet& low = set.halves[0];
    StumpSet& high = set.halves[1];
    if (&set == &other) {
      visit(low, high, bound(low, high));
      for (StumpSet& half : set.halves) visit(half, half, bound(half, half));
    } else {
      const std::array<double, 2> losses{bound(low, other), bound(high, other)};
      const int better = losses[1] < losses[0] ? 1 : 0;
      for (const int half : {better, 1 - better}) visit(set.halves[half], other, losses[half]);
    }
    if (is_new && kept_ > kMostKept) set.halves.clear();
    if (is_new && kept_ <= kMostKept) kept_ += levels_;
  }

  // The most rows of a level that a stump of the set puts before its cut, and after it.
  std::array<int, 2> most_rows(const StumpSet& set, int level) const {
    return {set.rows_before[level] + set.rows_open[level],
            sets_.by_level().count(level) - set.rows_before[level]};
  }

  // A quick sign that the leaf minimum would add nothing to the bound.
  bool has_large_leaves(const StumpSet& left, const StumpSet& right) const {
    std::array<int, 4> rows{};
    for (int level = levels_ - 1; level >= 0; --level) {
      const int goes_left = left.least[level] <= right.least[level] ? 1 : 0;
      for (const int leaf : {0, 1}) {
        rows[leaf] += most_rows(left, level)[leaf] * goes_left;
        rows[2 + leaf] += most_rows(right, level)[leaf] * (1 - goes_left);
      }
      if (std::min({rows[0], rows[1], rows[2], rows[3]}) >= min_leaf_) return true;
    }
    return false;
  }

  void share_out(const StumpSet& left, const StumpSet& right) {
    for (int leaf = 0; leaf < 4; ++leaf) {
      const StumpSet& set = leaf < 2 ? left : right;
      const int action = leaf % 2 == 0 ? set.before : set.after;
      for (int level = 0; level < levels_; ++level) {
        const double loss =
            set.column == root_.column ? sets_.by_level().loss(level, action) : set.least[level];
        placement_.share(level, leaf) = {loss - std::min(left.least[level], right.least[level]),
                                         most_rows(set, level)[leaf % 2]};
      }
    }
  }

  void offer(const StumpSet& left, const StumpSet& right, double loss) {
    const auto [extra, levels] =
        placement_.best({left.column == root_.column, right.column == root_.column}, limit_ - loss);
    if (loss + extra >= limit_) return;
    Cut cut{root_.column, -1, false, {}};
    for (int level = 0; level < levels_; ++level) cut.levels[root_.codes[level]] = levels[level];
    incumbent_.offer({loss + extra, cut, {}}, rank_);
    limit_ = incumbent_.limit(rank_);
  }

  const CutFamily& root_;
  const int levels_;
  const int min_leaf_;
  const double split_cost_;
  const Incumbent::Rank rank_;
  Incumbent& incumbent_;
  Monitor& monitor_;
  const StumpSets sets_;
  Placement placement_;
  double limit_;
  unsigned visits_ = 0;
  int kept_ = 0;
};

}  // namespace

void screen_pairs(const Node& node, const CutFamily& root, Incumbent& incumbent, Monitor& monitor) {
  PairScreen(node, root, incumbent, monitor).search();
}

// On pure noise, the bounds leave about as many ranges of thresholds as the root has levels.
double pairs_cost_in_sets(const Node& node, int column) {
  const double levels = node.columns[column].code_count();
  double stumps = 0;
  double bins = 0;
  for (const RankedColumn& other : node.columns) {
    const double codes = other.code_count();
    bins += std::min(codes, 1.5 * std::sqrt(node.size));
    if (&other == &node.columns[column]) continue;
    stumps += other.unordered ? std::exp2(codes - 1)
                              : std::min(codes, levels) * (other.has_missing ? 2 : 1);
  }
  stumps *= node.actions * (node.actions - 1.0);
  return (stumps * stumps * levels / 16 + 20.0 * node.size * node.column_count()) / bins;
}

bool suits_pairs(const Node& node, int column, int levels) {
  return levels > kMostLevelsListed || pairs_cost_in_sets(node, column) < std::exp2(levels - 1);
}

}  // namespace safepolicy::tree
