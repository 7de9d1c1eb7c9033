#include "search/tree_within.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>

#include "search/tree_side.h"

namespace safepolicy {
namespace {

// Work is counted in steps of a walk; the limit is a second or two.
constexpr std::int64_t kMostWork = 400000000;
constexpr std::int64_t kWorkToPair = 8;
constexpr std::int64_t kWorkToMove = 16;

class TreeSearch {
 public:
  TreeSearch(const std::vector<RankedColumn>& ranked, const std::vector<Totals>& rows,
             const Constraint& constraint, const Prices& prices, const int min_leaf,
             const std::int64_t to_beat)
      : ranked_(ranked),
        walks_(ranked.begin(), ranked.end()),
        constraint_(constraint),
        offset_(prices.offset),
        min_leaf_(min_leaf),
        best_score_(to_beat) {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows_.push_back({rows[row], prices.scores[row], 1});
    }
  }

  // Moving a row across the root adds at most its magnitude to the best priced score, so most
  // roots are passed over unseen.
  void try_roots(const int column, Monitor& monitor) {
    std::array<TreeSide, 2> sides{TreeSide(ranked_, walks_, rows_),
                                  TreeSide(ranked_, walks_, rows_)};
    for (std::size_t row = 0; row < rows_.size(); ++row) sides[1].move(static_cast<int>(row), 1);
    const SortedRows sorted = sort_rows(ranked_[column]);
    Stump root{{}, column, 0};
    double bound = try_root(root, sides);
    walks_[column].halved().run([&](const int code, const int sign) {
      if (gave_up()) return;
      ++root.steps;
      for (int k = sorted.starts[code]; k < sorted.starts[code + 1]; ++k) {
        sides[0].move(sorted.rows[k], sign);
        sides[1].move(sorted.rows[k], -sign);
        bound += std::abs(rows_[sorted.rows[k]].priced);
        // A walk through sets of levels moves each row many times.
        if (ranked_[column].unordered) work_left_ -= kWorkToMove * static_cast<int>(ranked_.size());
      }
      if (bound < needed() || std::min(sides[0].size(), sides[1].size()) < min_leaf_) return;
      monitor.check();
      bound = try_root(root, sides);
    });
  }

  bool gave_up() const { return work_left_ <= 0; }

  std::vector<Condition> conditions(const std::vector<Column>& columns) const {
    if (best_[0].column < 0) return {};
    const auto condition = [&](const Stump& stump, const std::vector<bool>& present) {
      if (stump.column < 0) return Condition{std::nullopt, stump.steps == 1};
      return as_condition(stump.column, columns[stump.column], ranked_[stump.column],
                          walks_[stump.column].after(stump.steps), present);
    };
    const CodeSet root = walks_[best_[0].column].after(best_[0].steps);
    std::vector<bool> holds;
    for (const int code : ranked_[best_[0].column].codes) holds.push_back(root[code]);
    std::vector<bool> fails = holds;
    fails.flip();
    return {condition(best_[0], {}), condition(best_[1], holds), condition(best_[2], fails)};
  }

 private:
  double needed() const { return static_cast<double>(best_score_) - offset_; }

  // Returns a bound on the priced score of the trees with this root.
  double try_root(const Stump& root, std::array<TreeSide, 2>& sides) {
    const std::array<double, 2> most{sides[0].best_priced(), sides[1].best_priced()};
    if (most[0] + most[1] >= needed()) {
      sides[0].list_stumps(needed() - most[1], min_leaf_, stumps_[0], work_left_);
      sides[1].list_stumps(needed() - most[0], min_leaf_, stumps_[1], work_left_);
      drop_hopeless(stumps_[0], stumps_[1]);
      drop_hopeless(stumps_[1], stumps_[0]);
      pair_stumps(root);
    }
    return most[0] + most[1];
  }

  static Totals best_case(const std::vector<Stump>& stumps) {
    Totals best = stumps[0].totals;
    for (const Stump& stump : stumps) {
      best = {std::max(best.score, stump.totals.score), std::min(best.load, stump.totals.load),
              std::max(best.spread, stump.totals.spread)};
    }
    return best;
  }

  void drop_hopeless(std::vector<Stump>& stumps, const std::vector<Stump>& partners) const {
    if (partners.empty()) return stumps.clear();
    const Totals partner = best_case(partners);
    const auto hopeless = [&](const Stump& stump) {
      const Totals both = stump.totals + partner;
      return both.score <= best_score_ || !constraint_.allows(both);
    };
    stumps.erase(std::remove_if(stumps.begin(), stumps.end(), hopeless), stumps.end());
  }

  // With one side's stumps in order of load, those that a partner can afford come first.
  void pair_stumps(const Stump& root) {
    const std::size_t fewer = stumps_[1].size() < stumps_[0].size() ? 1 : 0;
    std::vector<Stump>& sorted = stumps_[fewer];
    if (sorted.empty()) return;
    std::stable_sort(sorted.begin(), sorted.end(),
                     [](const Stump& a, const Stump& b) { return a.totals.load < b.totals.load; });
    const std::int64_t widest = best_case(sorted).spread;
    std::vector<Totals> best_so_far;
    for (const Stump& stump : sorted) {
      const std::int64_t before = best_so_far.empty() ? kNoScore : best_so_far.back().score;
      best_so_far.push_back({std::max(before, stump.totals.score), stump.totals.load, widest});
    }
    work_left_ -= kWorkToPair * static_cast<std::int64_t>(stumps_[0].size() + stumps_[1].size());
    for (const Stump& partner : stumps_[1 - fewer]) {
      const auto affordable = [&](const Totals& totals) {
        return constraint_.allows(totals + partner.totals);
      };
      auto k = std::partition_point(best_so_far.begin(), best_so_far.end(), affordable) -
               best_so_far.begin();
      while (--k >= 0 && best_so_far[k].score + partner.totals.score > best_score_) {
        if (--work_left_ <= 0) return;
        const Totals both = sorted[k].totals + partner.totals;
        if (both.score <= best_score_ || !constraint_.allows(both)) continue;
        best_score_ = both.score;
        best_[0] = root;
        best_[1 + fewer] = sorted[k];
        best_[2 - fewer] = partner;
      }
    }
  }

  const std::vector<RankedColumn>& ranked_;
  const std::vector<ConditionWalk> walks_;
  const Constraint constraint_;
  const double offset_;
  const int min_leaf_;
  std::vector<Group> rows_;
  std::array<std::vector<Stump>, 2> stumps_;
  std::int64_t best_score_;
  std::array<Stump, 3> best_;  // the root, and the stumps where it holds and where it fails
  std::int64_t work_left_ = kMostWork;
};

}  // namespace

Conditions best_tree_within(const std::vector<Column>& columns, const std::vector<Totals>& rows,
                            const Constraint& constraint, const Prices& prices, const int min_leaf,
                            const std::int64_t to_beat, Monitor& monitor) {
  const std::vector<RankedColumn> ranked = rank_each(columns, 1, monitor);
  if (ranked.empty() || !std::all_of(ranked.begin(), ranked.end(), can_list)) return {{}, false};
  TreeSearch search(ranked, rows, constraint, prices, min_leaf, to_beat);
  for (int column = 0; column < static_cast<int>(ranked.size()) && !search.gave_up(); ++column) {
    search.try_roots(column, monitor);
  }
  return {search.conditions(columns), !search.gave_up()};
}

}  // namespace safepolicy
