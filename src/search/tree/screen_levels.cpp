#include "search/tree/screen_levels.h"

#include <algorithm>
#include <numeric>

#include "search/tree/candidates.h"
#include "search/tree/stump.h"

namespace safepolicy::tree {
namespace {

// Sums some numbers over a set of levels, by adding and removing the levels that have changed.
class LevelSums {
 public:
  LevelSums(const CutFamily& family, std::size_t codes, std::size_t width)
      : family_(family), by_level_(codes * width), sums_(width) {}

  double* of_level(int code) { return &by_level_[code * sums_.size()]; }

  const std::vector<double>& of_set(int set) {
    for (int bit = 0, changed = set ^ set_; changed >> bit != 0; ++bit) {
      if ((changed >> bit & 1) == 0) continue;
      add_values(sums_.data(), of_level(family_.codes[bit]), static_cast<int>(sums_.size()),
                 (set >> bit & 1) != 0 ? 1 : -1);
    }
    set_ = set;
    return sums_;
  }

 private:
  const CutFamily& family_;
  std::vector<double> by_level_;
  std::vector<double> sums_;
  int set_ = 0;
};

class LevelScreen {
 public:
  LevelScreen(const Node& node, const std::vector<Bins>& bins, const CutFamily& family,
              int first_set, Monitor& monitor)
      : node_(node),
        bins_(bins),
        family_(family),
        factor_(node.columns[family.column]),
        monitor_(monitor),
        candidates_(node, bins),
        sets_(std::min(kSetsPerBatch, family.size() - first_set)) {
    // In Gray-code order, each set differs from the one before by a single level.
    std::iota(sets_.begin(), sets_.end(), first_set);
    for (int& set : sets_) set ^= set >> 1;
  }

  void search(Incumbent& incumbent) {
    bound_candidates();
    const int best = candidates_.most_promising();
    candidates_.try_quickly(best, family_.cut(sets_[best]), rank(sets_[best]), incumbent);
    const double limit = incumbent.limit(rank(0));
    // A loss of 0 rules out the candidates that do not survive.
    std::vector<Pair> least(sets_.size());
    for (int candidate = 0; candidate < candidates_.size(); ++candidate) {
      if (candidates_.total(candidate) >= limit) continue;
      least[candidate] = lesser(candidates_.leaves(candidate),
                                limit - node_.split_cost - swapped(candidates_.sides(candidate)));
    }
    for (int column = 0; column < node_.column_count(); ++column) {
      for (const Side side : {kLeft, kRight}) try_column(column, side, least);
    }
    for (int candidate = 0; candidate < candidates_.size(); ++candidate) {
      const double loss = least[candidate][kLeft] + least[candidate][kRight] + node_.split_cost;
      if (candidates_.total(candidate) >= limit || loss >= limit) continue;
      incumbent.offer({loss, family_.cut(sets_[candidate]), {}}, rank(sets_[candidate]));
    }
  }

 private:
  Incumbent::Rank rank(int set) const { return {2 * family_.column, set}; }

  LevelSums losses_by_bin(const Bins& bins) const {
    LevelSums sums(family_, factor_.distinct + 1, bins.totals.size());
    for (int row = 0; row < node_.size; ++row) {
      const std::size_t bin = bins.of_row[row];
      add_values(sums.of_level(factor_.codes[row]) + bin * node_.actions, node_.loss(row),
                 node_.actions);
    }
    return sums;
  }

  LevelSums counts_by_bin(const Bins& bins) const {
    LevelSums sums(family_, factor_.distinct + 1, bins.first_code.size());
    for (int row = 0; row < node_.size; ++row) {
      ++sums.of_level(factor_.codes[row])[bins.of_row[row]];
    }
    return sums;
  }

  void bound_candidates() {
    LevelSums sums(family_, factor_.distinct + 1, node_.actions);
    LevelSums counts(family_, factor_.distinct + 1, 1);
    for (int row = 0; row < node_.size; ++row) {
      add_values(sums.of_level(factor_.codes[row]), node_.loss(row), node_.actions);
      ++*counts.of_level(factor_.codes[row]);
    }
    for (const int set : sets_) {
      candidates_.add(sums.of_set(set), static_cast<int>(counts.of_set(set)[0]));
    }
    for (int column = 0; column < node_.column_count(); ++column) {
      monitor_.check();
      LevelSums losses = losses_by_bin(bins_[column]);
      for (int candidate = 0; candidate < candidates_.size(); ++candidate) {
        candidates_.bound(candidate, column, losses.of_set(sets_[candidate]).data());
      }
    }
  }

  // Lowers `least` to the loss of the best stump on this column, wherever its bound is lower.
  void try_column(int column, Side side, std::vector<Pair>& least) const {
    const auto is_live = [&](int candidate) {
      return candidates_.by_column(candidate)[column][side] < least[candidate][side];
    };
    int candidate = 0;
    while (candidate < candidates_.size() && !is_live(candidate)) ++candidate;
    if (candidate == candidates_.size()) return;
    const Bins& bins = bins_[column];
    const SortedRows sorted = sort_rows(node_.columns[column]);
    LevelSums losses_on_side = losses_by_bin(bins);
    LevelSums counts_on_side = counts_by_bin(bins);
    const int all_levels = family_.size() - 1 + family_.size();
    for (; candidate < candidates_.size(); ++candidate) {
      if (!is_live(candidate)) continue;
      monitor_.check();
      const int set = side == kLeft ? sets_[candidate] : all_levels - sets_[candidate];
      const Tally tally =
          tally_for_stump(bins, sorted, family_.cut(set).levels, losses_on_side.of_set(set),
                          counts_on_side.of_set(set), least[candidate][side]);
      least[candidate][side] = best_stump(node_, column, tally, least[candidate][side]).loss;
    }
  }

  // Has a cell for each code of the bins in which a cut could bring the loss below the limit, and
  // one cell for each other bin.
  Tally tally_for_stump(const Bins& bins, const SortedRows& sorted, const LevelSet& levels,
                        const std::vector<double>& losses, const std::vector<double>& counts,
                        double limit) const {
    const std::size_t actions = node_.actions;
    const double* missing = &losses[bins.size() * actions];
    limit -= *std::min_element(missing, missing + actions) + node_.split_cost;
    std::vector<Pair> sides(actions);  // The lanes are the rows before and after a bin.
    for (std::size_t bin = 0; bin + 1 < counts.size(); ++bin) {
      for (std::size_t a = 0; a < actions; ++a) sides[a] += Pair{0, losses[bin * actions + a]};
    }
    Tally tally(0, node_.actions);
    tally.reserve(2 * counts.size());
    for (int bin = 0; bin <= bins.size(); ++bin) {
      const double* loss = &losses[bin * actions];
      Pair bound = both(kInfinity);
      Pair earlier =
          both(kInfinity);  // The least over the earlier actions, as the two must differ.
      for (std::size_t a = 0; a < actions; ++a) {
        const Pair outside = sides[a] - Pair{0, loss[a]};
        bound = lesser(bound, outside + swapped(earlier));
        earlier = lesser(earlier, outside);
        sides[a] += Pair{loss[a], -loss[a]};
      }
      if (bins.open[bin][0] == 0 || counts[bin] == 0 || !either_below(bound, both(limit))) {
        tally.add(tally.new_cell(), loss, static_cast<int>(counts[bin]));
        continue;
      }
      for (int code = bins.first_code[bin]; code < bins.first_code[bin + 1]; ++code) {
        const int cell = tally.new_cell();
        for (int i = sorted.starts[code]; i < sorted.starts[code + 1]; ++i) {
          if (levels[factor_.codes[sorted.rows[i]]]) tally.add(cell, node_.loss(sorted.rows[i]));
        }
      }
    }
    return tally;
  }

  const Node& node_;
  const std::vector<Bins>& bins_;
  const CutFamily& family_;
  const RankedColumn& factor_;
  Monitor& monitor_;
  Candidates candidates_;
  std::vector<int> sets_;  // One for each candidate.
};

}  // namespace

void screen_levels(const Node& node, const std::vector<Bins>& bins, const CutFamily& family,
                   int first_set, Incumbent& incumbent, Monitor& monitor) {
  LevelScreen(node, bins, family, first_set, monitor).search(incumbent);
}

}  // namespace safepolicy::tree
