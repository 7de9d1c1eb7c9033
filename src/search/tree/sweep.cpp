#include "search/tree/sweep.h"

#include <algorithm>

#include "search/tree/stump.h"

namespace safepolicy::tree {

std::vector<double> Sweep::least_losses(GrowingSide& side) {
  side_ = &side;
  fill_zeros(least_, side.sizes.size());  // No loss is below 0, so other cuts cost little.
  try_leaves();
  for (int column = 0; column < node_.column_count(); ++column) {
    const auto lives = [&](const auto& stretch) { return is_live(stretch, column); };
    if (std::none_of(side.stretches.begin(), side.stretches.end(), lives)) continue;
    if (bins_[column].unordered) {
      try_levels(column);
    } else {
      node_.actions == 2 ? try_thresholds<2>(column) : try_thresholds<0>(column);
    }
    for (auto& stretch : side.stretches) {
      if (lives(stretch)) {
        stretch.limit = *std::max_element(&least_[stretch.first], &least_[stretch.last] + 1);
      }
    }
  }
  if (node_.size > 100000) prefixes_ = {};  // Lowers the peak memory of a large search.
  return std::move(least_);
}

void Sweep::try_leaves() {
  for (const auto& stretch : side_->stretches) {
    std::fill(&least_[stretch.first], &least_[stretch.last] + 1, stretch.limit);
    for (int action = 0; action < node_.actions; ++action) {
      double sum = candidates_.sums(stretch.candidate)[action][side_->side];
      int joined = candidates_.count(stretch.candidate, side_->side);
      for (int cut = stretch.first; cut <= stretch.last && sum < stretch.limit; ++cut) {
        for (; joined < side_->sizes[cut]; ++joined) sum += loss(joined)[action];
        least_[cut] = std::min(least_[cut], sum);
      }
    }
  }
}

void Sweep::try_levels(int column) {
  const RankedColumn& ranked = node_.columns[column];
  Tally tally(ranked.distinct + 1, node_.actions);
  int joined = 0;
  for (const auto& stretch : side_->stretches) {
    if (!is_live(stretch, column)) continue;
    monitor_.check();
    for (int cut = stretch.first; cut <= stretch.last; ++cut) {
      for (; joined < side_->sizes[cut]; ++joined) {
        tally.add(ranked.codes[row(joined)], loss(joined));
      }
      least_[cut] = best_stump(node_, column, tally, least_[cut]).loss;
    }
  }
}

// `kActions` is 0 where the number of actions is not known at compile time.
template <int kActions>
void Sweep::try_thresholds(int column) {
  const int actions = kActions > 0 ? kActions : node_.actions;
  boxes_.clear();
  for (int a = 0; a < actions; ++a) {
    for (int b = 0; b < a; ++b) {
      boxes_.insert(boxes_.end(), {{a, b, false}, {b, a, false}});
      if (node_.columns[column].has_missing) {
        boxes_.insert(boxes_.end(), {{a, b, true}, {b, a, true}});
      }
    }
  }
  const std::uint16_t* bin_of_row = bins_[column].of_row.data();
  fill_zeros(losses_, bins_[column].totals.size());
  fill_zeros(counts_, bins_[column].first_code.size());
  codes_.resize(node_.size);
  const int* codes = node_.columns[column].codes.data();
  int copied = 0;
  int joined = 0;
  int counted = node_.min_leaf > 1 ? 0 : node_.size;  // A minimum of 1 needs no counts.
  for (const auto& stretch : side_->stretches) {
    if (!is_live(stretch, column)) continue;
    for (const int end = candidates_.count(stretch.candidate, side_->side); joined < end;
         ++joined) {
      add_values(&losses_[std::size_t{bin_of_row[row(joined)]} * actions],
                 side_->losses + joined * side_->stride * actions, actions);
    }
    for (const int end = side_->sizes[stretch.last]; counted < end; ++counted) {
      ++counts_[bin_of_row[row(counted)]];
    }
    for (const int end = side_->sizes[stretch.last]; copied < end; ++copied) {
      codes_[copied] = codes[row(copied)];
    }
    if (actions > 2) bound_actions(column, stretch);
    for (std::size_t i = 0; i < boxes_.size(); i += 2) {
      Box& box = boxes_[i];
      if (actions > 2 && std::max(by_action_[box.before], by_action_[box.after]) >= stretch.limit) {
        continue;
      }
      widen(column, stretch, box, boxes_[i + 1]);
    }
  }
  for (Box& box : boxes_) try_box(column, box);
}

}  // namespace safepolicy::tree
