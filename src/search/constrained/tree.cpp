#include "search/constrained/tree.h"

#include <algorithm>
#include <array>
#include <cstddef>

#include "search/constrained/roots.h"
#include "search/constrained/side.h"

namespace safepolicy {
namespace {

// Work is counted in simple steps; the limit is about a second.
constexpr std::int64_t kMostWork = 200000000;
constexpr std::int64_t kWorkToPair = 8;

class TreeSearch {
 public:
  TreeSearch(const std::vector<RankedColumn>& ranked, const std::vector<Totals>& rows,
             const Constraint& constraint, const Lagrangian& lagrangian, const int min_leaf,
             const std::int64_t to_beat)
      : ranked_(ranked),
        constraint_(constraint),
        offset_(lagrangian.offset),
        min_leaf_(min_leaf),
        best_score_(to_beat) {
    rows_.reserve(rows.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
      rows_.push_back({rows[row], lagrangian.scores[row], 1});
    }
  }

  // The Lagrangian score without which a tree cannot beat the best so far.
  double needed() const { return static_cast<double>(best_score_) - offset_; }
  bool gave_up() const { return work_left_ <= 0; }

  void try_roots(const std::vector<Root>& family, Monitor& monitor) {
    const auto is_live = [&](const Root& root) { return !gave_up() && root.most >= needed(); };
    const auto first = std::find_if(family.begin(), family.end(), is_live);
    if (first == family.end()) return;
    tree::Cut cut = first->cut;
    const RankedColumn& column = ranked_[cut.column];
    const SortedRows sorted = sort_rows(column);
    Sides sides{TreeSide(ranked_, rows_, min_leaf_), TreeSide(ranked_, rows_, min_leaf_)};
    for (int row = 0; row < static_cast<int>(rows_.size()); ++row) {
      sides[cut.sends_left(column, column.codes[row]) ? 0 : 1].move(row, 1);
    }
    for (const Root& root : family) {
      if (!is_live(root)) continue;
      monitor.check();
      move_root(cut, root.cut, sorted, sides);
      cut = root.cut;
      try_root(cut, sides);
    }
  }

  std::vector<Condition> conditions(const std::vector<Column>& columns) const {
    if (best_root_.column < 0) return {};
    const auto condition = [&](const Stump& stump, const std::vector<bool>& present) {
      if (stump.column < 0) return Condition{std::nullopt, stump.steps == 1};
      const RankedColumn& ranked = ranked_[stump.column];
      return as_condition(stump.column, columns[stump.column], ranked,
                          ConditionWalk(ranked).after(stump.steps), present);
    };
    const int index = best_root_.column;
    const RankedColumn& column = ranked_[index];
    CodeSet root(column.code_count());
    for (int code = 0; code < column.code_count(); ++code) {
      root[code] = best_root_.sends_left(column, code);
    }
    std::vector<bool> holds;
    for (const int code : column.codes) holds.push_back(root[code]);
    std::vector<bool> fails = holds;
    fails.flip();
    return {as_condition(index, columns[index], column, root), condition(best_[0], holds),
            condition(best_[1], fails)};
  }

 private:
  using Sides = std::array<TreeSide, 2>;

  // The two cuts are of one family, so missing values of an ordered column stay where they are.
  void move_root(const tree::Cut& from, const tree::Cut& to, const SortedRows& sorted,
                 Sides& sides) const {
    const RankedColumn& column = ranked_[to.column];
    const int end = column.unordered ? column.code_count() : std::max(from.last, to.last) + 1;
    for (int code = std::min(from.last, to.last) + 1; code < end; ++code) {
      const int sign = to.sends_left(column, code) - from.sends_left(column, code);
      for (int k = sorted.starts[code]; sign != 0 && k < sorted.starts[code + 1]; ++k) {
        sides[0].move(sorted.rows[k], sign);
        sides[1].move(sorted.rows[k], -sign);
      }
    }
  }

  void try_root(const tree::Cut& root, Sides& sides) {
    const std::array<double, 2> most{sides[0].best_lagrangian(), sides[1].best_lagrangian()};
    sides[0].list_stumps(needed() - most[1], stumps_[0]);
    sides[1].list_stumps(needed() - most[0], stumps_[1]);
    work_left_ -= sides[0].take_work() + sides[1].take_work();
    drop_hopeless(stumps_[0], stumps_[1]);
    drop_hopeless(stumps_[1], stumps_[0]);
    pair_stumps(root);
  }

  static Totals best_case(const std::vector<Stump>& stumps) {
    Totals best = stumps[0].totals;
    for (const Stump& stump : stumps) {
      best = {std::max(best.score, stump.totals.score),
              std::min(best.contrast, stump.totals.contrast),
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

  // With one side's stumps in order of contrast, those that a partner can afford come first.
  void pair_stumps(const tree::Cut& root) {
    const std::size_t fewer = stumps_[1].size() < stumps_[0].size() ? 1 : 0;
    std::vector<Stump>& sorted = stumps_[fewer];
    if (sorted.empty()) return;
    std::stable_sort(sorted.begin(), sorted.end(), [](const Stump& a, const Stump& b) {
      return a.totals.contrast < b.totals.contrast;
    });
    const std::int64_t widest = best_case(sorted).spread;
    std::vector<Totals> best_so_far;
    for (const Stump& stump : sorted) {
      const std::int64_t before = best_so_far.empty() ? kNoScore : best_so_far.back().score;
      best_so_far.push_back({std::max(before, stump.totals.score), stump.totals.contrast, widest});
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
        best_root_ = root;
        best_[fewer] = sorted[k];
        best_[1 - fewer] = partner;
      }
    }
  }

  const std::vector<RankedColumn>& ranked_;
  const Constraint constraint_;
  const double offset_;
  const int min_leaf_;
  std::vector<Group> rows_;
  std::array<std::vector<Stump>, 2> stumps_;
  std::int64_t best_score_;
  tree::Cut best_root_;
  std::array<Stump, 2> best_;  // On its left and its right.
  std::int64_t work_left_ = kMostWork;
};

}  // namespace

Conditions best_constrained_tree(const std::vector<Column>& columns,
                                 const std::vector<Totals>& rows, const Constraint& constraint,
                                 const Lagrangian& lagrangian, const int min_leaf,
                                 const std::int64_t to_beat, const int threads, Monitor& monitor) {
  const std::vector<RankedColumn> ranked = rank_each(columns, threads, monitor);
  if (ranked.empty() || !std::all_of(ranked.begin(), ranked.end(), can_list)) return {{}, false};
  TreeSearch search(ranked, rows, constraint, lagrangian, min_leaf, to_beat);
  const Roots roots =
      promising_roots(ranked, lagrangian.scores, search.needed(), min_leaf, threads, monitor);
  for (const std::vector<Root>& family : roots.families) search.try_roots(family, monitor);
  return {search.conditions(columns), !search.gave_up() && roots.most_of_rest < search.needed()};
}

}  // namespace safepolicy
