#include "search/tree/screen.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include "search/tree/stops.h"
#include "search/tree/sweep.h"

namespace safepolicy::tree {
namespace {

// A share of the root cuts for one thread: the thresholds of a column, or some sets of its levels.
struct Task {
  int column;
  bool missing_left;
  int first_set;
};

constexpr int kSetsPerTask = 2048;

class Screen {
 public:
  Screen(const Node& node, const std::vector<Bins>& bins, Incumbent& incumbent, Monitor& monitor)
      : node_(node),
        bins_(bins),
        incumbent_(incumbent),
        monitor_(monitor),
        stops_(node, bins),
        sweep_(node, bins, stops_, monitor) {}

  void search_thresholds(int column, bool missing_left);
  void search_levels(const CutFamily& family, int first_set);

 private:
  void line_up();
  template <int kActions>
  void bound_thresholds(int column);
  void sweep_survivors();
  const double* sorted_loss(int i) const {
    return &losses_[static_cast<std::size_t>(i) * node_.actions];
  }

  // The cut that sends the first `groups` groups left.
  Cut cut(int groups) const {
    return {column_, groups - (missing_left_ ? 2 : 1), missing_left_, {}};
  }
  Incumbent::Rank rank(int groups) const { return {2 * column_ + (missing_left_ ? 1 : 0), groups}; }

  const Node& node_;
  const std::vector<Bins>& bins_;
  Incumbent& incumbent_;
  Monitor& monitor_;
  Stops stops_;
  Sweep sweep_;
  std::vector<double> left_;  // The left side's losses in the bins of one column.

  // The thresholds in hand. A group is the rows that share a value.
  int column_ = 0;
  bool missing_left_ = false;
  SortedRows sorted_;
  std::vector<double> losses_;       // Of the sorted rows.
  std::vector<int> groups_at_stop_;  // The stops are the edges of the column's bins.
};

void Screen::search_thresholds(int column, bool missing_left) {
  column_ = column;
  missing_left_ = missing_left;
  line_up();
  for (int other = 0; other < node_.column_count(); ++other) {
    if (node_.size > 10000) monitor_.check();
    node_.actions == 2 ? bound_thresholds<2>(other) : bound_thresholds<0>(other);
  }
  // The most promising stop makes a strong incumbent for the sweep to beat.
  int best = 0;
  for (int stop = 1; stop < stops_.size(); ++stop) {
    if (stops_.total(stop) < stops_.total(best)) best = stop;
  }
  stops_.search(best, cut(groups_at_stop_[best]), rank(groups_at_stop_[best]), 1, incumbent_);
  sweep_survivors();
}

void Screen::line_up() {
  const RankedColumn& ranked = node_.columns[column_];
  sorted_ = sort_rows(ranked);
  groups_at_stop_ = bins_[column_].first_code;
  if (ranked.has_missing) {
    groups_at_stop_.push_back(ranked.distinct + 1);
  } else {
    sorted_.starts.pop_back();
  }
  if (missing_left_) {
    const int observed = sorted_.starts[ranked.distinct];
    std::rotate(sorted_.rows.begin(), sorted_.rows.begin() + observed, sorted_.rows.end());
    const auto shift = [](std::vector<int>& edges, int by) {
      for (std::size_t i = edges.size() - 1; i > 0; --i) edges[i] = edges[i - 1] + by;
    };
    shift(sorted_.starts, node_.size - observed);
    shift(groups_at_stop_, 1);
  }
  fill_zeros(losses_, node_.losses.size());
  double* next = losses_.data();
  for (const int row : sorted_.rows) {
    add_values(next, node_.loss(row), node_.actions);
    next += node_.actions;
  }
  stops_.clear();
  std::vector<double> sums(node_.actions);
  int i = 0;
  for (const int groups : groups_at_stop_) {
    for (; i < sorted_.starts[groups]; ++i) add_values(sums.data(), sorted_loss(i), node_.actions);
    stops_.add(sums, i);
  }
}

// `kActions` is 0 where the number of actions is not known at compile time.
template <int kActions>
void Screen::bound_thresholds(int column) {
  const int actions = kActions > 0 ? kActions : node_.actions;
  const std::uint16_t* bin_of_row = bins_[column].of_row.data();
  fill_zeros(left_, bins_[column].totals.size());
  double* left = left_.data();
  const int* row = sorted_.rows.data();
  const double* loss = losses_.data();
  for (int stop = 0; stop < stops_.size(); ++stop) {
    const int* end = sorted_.rows.data() + sorted_.starts[groups_at_stop_[stop]];
    for (; row != end; ++row, loss += actions) {
      add_values(left + static_cast<std::size_t>(bin_of_row[*row]) * actions, loss, actions);
    }
    stops_.bound(stop, column, left);
  }
}

// The cuts from one stop up to the next lose at least what the left side loses at the first and
// the right side at the second.
void Screen::sweep_survivors() {
  const std::vector<int>& starts = sorted_.starts;
  const int groups = static_cast<int>(starts.size()) - 1;
  const auto first_with = [&](int rows) {
    return static_cast<int>(std::lower_bound(starts.begin(), starts.end(), rows) - starts.begin());
  };
  const int first_allowed = first_with(node_.min_leaf);
  const int last_allowed = first_with(node_.size - node_.min_leaf + 1) - 1;
  const double limit = incumbent_.limit(rank(0)) - kSplitCost;
  GrowingSide left{kLeft, sorted_.rows.data(), losses_.data(), 1, {}, {}};
  const auto right_stop = [&](int stop, int last) {
    return last > groups_at_stop_[stop] ? stop + 1 : stop;
  };
  for (int stop = 0; stop + 1 < stops_.size(); ++stop) {
    const int first = std::max(groups_at_stop_[stop], first_allowed);
    const int last = std::min(groups_at_stop_[stop + 1] - 1, last_allowed);
    const double left_limit = limit - stops_.sides(right_stop(stop, last))[kRight];
    if (first <= last && stops_.sides(stop)[kLeft] < left_limit)
      left.stretches.push_back({first, last, stop, left_limit});
  }
  if (left.stretches.empty()) return;
  left.sizes = starts;
  const std::vector<GrowingSide::Stretch> survivors = left.stretches;
  const std::vector<double> left_losses = sweep_.least_losses(left);

  // The exact losses on the left leave the right fewer stretches, and lower limits.
  GrowingSide right{kRight, &sorted_.rows.back(), sorted_loss(node_.size - 1), -1, {}, {}};
  for (auto one = survivors.rbegin(); one != survivors.rend(); ++one) {
    const double least = *std::min_element(&left_losses[one->first], &left_losses[one->last] + 1);
    if (least >= one->limit) continue;
    right.stretches.push_back(
        {groups - one->last, groups - one->first, right_stop(one->stop, one->last), limit - least});
  }
  if (right.stretches.empty()) return;
  right.sizes.assign(starts.rbegin(), starts.rend());
  for (int& size : right.sizes) size = node_.size - size;
  const std::vector<double> right_losses = sweep_.least_losses(right);

  std::pair<double, int> best{limit, 0};
  for (const auto& stretch : right.stretches) {
    for (int at = stretch.first; at <= stretch.last; ++at) {
      best = std::min(best, {left_losses[groups - at] + right_losses[at], groups - at});
    }
  }
  if (best.first < limit)
    incumbent_.offer({best.first + kSplitCost, cut(best.second), {}}, rank(best.second));
}

// Visits sets of levels in Gray-code order, so that each differs from the last by one level.
void Screen::search_levels(const CutFamily& family, int first_set) {
  std::vector<int> sets(std::min(kSetsPerTask, family.size() - first_set));
  std::iota(sets.begin(), sets.end(), first_set);
  for (int& set : sets) set ^= set >> 1;
  const RankedColumn& ranked = node_.columns[family.column];
  // Keeps `left_` at the sum of the `width` values of each level in the set.
  const auto walk = [&](const std::vector<double>& by_level, int width, const auto& visit) {
    fill_zeros(left_, width);
    for (int stop = 0, previous = 0; stop < static_cast<int>(sets.size());
         previous = sets[stop++]) {
      for (int bit = 0, changed = sets[stop] ^ previous; changed >> bit != 0; ++bit) {
        if ((changed >> bit & 1) == 0) continue;
        const double* level = &by_level[static_cast<std::size_t>(family.codes[bit]) * width];
        add_values(left_.data(), level, width, (sets[stop] >> bit & 1) != 0 ? 1 : -1);
      }
      visit(stop);
    }
  };

  std::vector<int> counts(ranked.distinct + 1);
  for (const int code : ranked.codes) ++counts[code];
  stops_.clear();
  walk(bins_[family.column].totals, node_.actions, [&](int stop) {
    int count = 0;
    for (int bit = 0; sets[stop] >> bit != 0; ++bit)
      count += (sets[stop] >> bit & 1) * counts[family.codes[bit]];
    stops_.add(left_, count);
  });
  std::vector<double> by_level;
  for (int column = 0; column < node_.column_count(); ++column) {
    monitor_.check();
    const Bins& bins = bins_[column];
    const std::size_t width = bins.totals.size();
    fill_zeros(by_level, counts.size() * width);
    for (int row = 0; row < node_.size; ++row) {
      const std::size_t cell =
          ranked.codes[row] * width + std::size_t{bins.of_row[row]} * node_.actions;
      add_values(&by_level[cell], node_.loss(row), node_.actions);
    }
    walk(by_level, static_cast<int>(width),
         [&](int stop) { stops_.bound(stop, column, left_.data()); });
  }

  std::vector<std::pair<double, int>> promising;
  const double limit = incumbent_.limit({2 * family.column, 0});
  for (int stop = 0; stop < stops_.size(); ++stop) {
    if (stops_.total(stop) < limit) promising.emplace_back(stops_.total(stop), stop);
  }
  std::sort(promising.begin(), promising.end());
  for (const auto& [bound, stop] : promising) {
    monitor_.check();
    stops_.search(stop, family.cut(sets[stop]), {2 * family.column, sets[stop]},
                  node_.column_count(), incumbent_);
  }
}

}  // namespace

void search_by_screening(const Node& node, Incumbent& incumbent, const Effort& effort) {
  const int columns = node.column_count();
  std::vector<Task> tasks;
  std::vector<CutFamily> factors(columns);
  for (int column = 0; column < columns; ++column) {
    const RankedColumn& ranked = node.columns[column];
    if (ranked.unordered) {
      for (const CutFamily& family : cut_families(node, all_rows(node), column)) {
        factors[column] = family;
        for (int set = 0; set < family.size(); set += kSetsPerTask)
          tasks.push_back({column, false, set});
      }
    } else if (ranked.code_count() > 1) {
      tasks.push_back({column, false, 0});
      if (ranked.has_missing && ranked.distinct > 1) tasks.push_back({column, true, 0});
    }
  }
  const int count = static_cast<int>(tasks.size());
  const int threads = effort.threads_for(4.0 * node.size * columns * count);
  std::vector<Bins> bins(columns);
  effort.monitor.run_tasks(columns, threads,
                           [&](int column, int) { bins[column] = Bins(node, column); });
  std::vector<std::optional<Screen>> screens(std::min(threads, count));
  effort.monitor.run_tasks(count, threads, [&](int index, int worker) {
    std::optional<Screen>& slot = screens[worker];
    Screen& screen = slot ? *slot : slot.emplace(node, bins, incumbent, effort.monitor);
    const Task& task = tasks[index];
    if (node.columns[task.column].unordered) {
      screen.search_levels(factors[task.column], task.first_set);
    } else {
      screen.search_thresholds(task.column, task.missing_left);
    }
    effort.advance(1.0 / count);
  });
}

}  // namespace safepolicy::tree
