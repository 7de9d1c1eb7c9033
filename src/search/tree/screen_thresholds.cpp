#include "search/tree/screen_thresholds.h"

#include <algorithm>

namespace safepolicy::tree {

void ThresholdScreen::search(int column, bool missing_left) {
  column_ = column;
  missing_left_ = missing_left;
  candidates_.place(column, missing_left, monitor_);
  const int best = candidates_.most_promising();
  candidates_.try_quickly(best, cut(candidates_.groups_at(best)), rank(candidates_.groups_at(best)),
                          incumbent_);
  sweep_survivors();
}

// The cuts from one candidate up to the next lose at least what the left side loses at the first
// and the right side at the second.
ThresholdScreen::Stretches ThresholdScreen::left_stretches(double limit) const {
  const auto first_with = [&starts = candidates_.sorted().starts](int rows) {
    return static_cast<int>(std::lower_bound(starts.begin(), starts.end(), rows) - starts.begin());
  };
  const int first_allowed = first_with(node_.min_leaf);
  const int last_allowed = first_with(node_.size - node_.min_leaf + 1) - 1;
  Stretches stretches;
  for (int candidate = 0; candidate + 1 < candidates_.size(); ++candidate) {
    const int first = std::max(candidates_.groups_at(candidate), first_allowed);
    const int last = std::min(candidates_.groups_at(candidate + 1) - 1, last_allowed);
    const double left_limit =
        limit - candidates_.sides(candidates_.right_candidate(candidate, last))[kRight];
    if (first > last || candidates_.sides(candidate)[kLeft] >= left_limit) continue;
    stretches.push_back({first, last, candidate, left_limit});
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
    stretches.push_back({candidates_.group_count() - left.last,
                         candidates_.group_count() - left.first,
                         candidates_.right_candidate(left.candidate, left.last), limit - least});
  }
  std::reverse(stretches.begin(), stretches.end());
  return stretches;
}

void ThresholdScreen::sweep_survivors() {
  double limit = incumbent_.limit(rank(0)) - node_.split_cost;
  GrowingSide side{kLeft,
                   candidates_.sorted().rows.data(),
                   candidates_.sorted_loss(0),
                   1,
                   {},
                   left_stretches(limit)};
  if (side.stretches.empty()) return;
  side.sizes = candidates_.sorted().starts;
  const std::vector<double> left_losses = sweep_.least_losses(side);

  side = {kRight,
          &candidates_.sorted().rows.back(),
          candidates_.sorted_loss(node_.size - 1),
          -1,
          std::move(side.sizes),
          right_stretches(left_losses, limit)};
  if (side.stretches.empty()) return;
  std::reverse(side.sizes.begin(), side.sizes.end());
  for (int& size : side.sizes) size = node_.size - size;
  const std::vector<double> right_losses = sweep_.least_losses(side);

  for (const auto& stretch : side.stretches) {
    for (int right = stretch.first; right <= stretch.last; ++right) {
      const int left = candidates_.group_count() - right;
      const double loss = left_losses[left] + right_losses[right];
      if (loss >= limit) continue;
      incumbent_.offer({loss + node_.split_cost, cut(left), {}}, rank(left));
      limit = incumbent_.limit(rank(0)) - node_.split_cost;
    }
  }
}

}  // namespace safepolicy::tree
