#include "search/tree/screen_thresholds.h"

#include <algorithm>

namespace safepolicy::tree {

void ThresholdScreen::search(int column, bool missing_left) {
  column_ = column;
  missing_left_ = missing_left;
  sort_groups();
  place_stops();
  for (int other = 0; other < node_.column_count(); ++other) {
    node_.actions == 2 ? bound_stops<2>(other) : bound_stops<0>(other);
  }
  const int best = stops_.most_promising();
  stops_.try_quickly(best, cut(groups_at_stop_[best]), rank(groups_at_stop_[best]), incumbent_);
  sweep_survivors();
}

void ThresholdScreen::sort_groups() {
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
}

void ThresholdScreen::place_stops() {
  const Bins& bins = bins_[column_];
  std::vector<double> sums(node_.actions);
  stops_.clear();
  stops_.add(sums, 0);
  for (int stop = 1; stop < static_cast<int>(groups_at_stop_.size()); ++stop) {
    const std::size_t passed = bins.of_row[sorted_.rows[sorted_.starts[groups_at_stop_[stop]] - 1]];
    add_values(sums.data(), &bins.totals[passed * node_.actions], node_.actions);
    stops_.add(sums, sorted_.starts[groups_at_stop_[stop]]);
  }
}

// `kActions` is 0 where the number of actions is not known at compile time.
template <int kActions>
void ThresholdScreen::bound_stops(int column) {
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
    if (stop % 128 == 127) monitor_.check();
  }
}

// The cuts from one stop up to the next lose at least what the left side loses at the first and
// the right side at the second.
ThresholdScreen::Stretches ThresholdScreen::left_stretches(double limit) const {
  const auto first_with = [&starts = sorted_.starts](int rows) {
    return static_cast<int>(std::lower_bound(starts.begin(), starts.end(), rows) - starts.begin());
  };
  const int first_allowed = first_with(node_.min_leaf);
  const int last_allowed = first_with(node_.size - node_.min_leaf + 1) - 1;
  Stretches stretches;
  for (int stop = 0; stop + 1 < stops_.size(); ++stop) {
    const int first = std::max(groups_at_stop_[stop], first_allowed);
    const int last = std::min(groups_at_stop_[stop + 1] - 1, last_allowed);
    const double left_limit = limit - stops_.sides(right_stop(stop, last))[kRight];
    if (first > last || stops_.sides(stop)[kLeft] >= left_limit) continue;
    stretches.push_back({first, last, stop, left_limit});
  }
  return stretches;
}

// The exact losses on the left leave the right fewer stretches, and lower limits. The right side
// numbers its cuts from the other end.
ThresholdScreen::Stretches ThresholdScreen::right_stretches(const std::vector<double>& left_losses,
                                                            double limit) const {
  Stretches stretches;
  for (const auto& left : left_stretches(limit)) {
    const double least = *std::min_element(&left_losses[left.first], &left_losses[left.last] + 1);
    if (least >= left.limit) continue;
    stretches.push_back({group_count() - left.last, group_count() - left.first,
                         right_stop(left.stop, left.last), limit - least});
  }
  std::reverse(stretches.begin(), stretches.end());
  return stretches;
}

void ThresholdScreen::sweep_survivors() {
  double limit = incumbent_.limit(rank(0)) - kSplitCost;
  GrowingSide side{kLeft, sorted_.rows.data(), losses_.data(), 1, {}, left_stretches(limit)};
  if (side.stretches.empty()) return;
  side.sizes = sorted_.starts;
  const std::vector<double> left_losses = sweep_.least_losses(side);

  side = {kRight, &sorted_.rows.back(),  sorted_loss(node_.size - 1),
          -1,     std::move(side.sizes), right_stretches(left_losses, limit)};
  if (side.stretches.empty()) return;
  std::reverse(side.sizes.begin(), side.sizes.end());
  for (int& size : side.sizes) size = node_.size - size;
  const std::vector<double> right_losses = sweep_.least_losses(side);

  for (const auto& stretch : side.stretches) {
    for (int right = stretch.first; right <= stretch.last; ++right) {
      const int left = group_count() - right;
      const double loss = left_losses[left] + right_losses[right];
      if (loss >= limit) continue;
      incumbent_.offer({loss + kSplitCost, cut(left), {}}, rank(left));
      limit = incumbent_.limit(rank(0)) - kSplitCost;
    }
  }
}

}  // namespace safepolicy::tree
