#include "search/tree/sweep.h"

#include <algorithm>

namespace safepolicy::tree {

std::vector<double> Sweep::least_losses(const GrowingSide& side) {
  side_ = &side;
  least_.assign(side.sizes.size(), -kInfinity);  // Nothing improves on this, so gaps cost little.
  try_leaves();
  for (int column = 0; column < node_.column_count(); ++column) {
    const auto is_live = [&](const auto& part) {
      return part.bounds[column][side.lane] < part.limit;
    };
    if (std::none_of(side.stretches.begin(), side.stretches.end(), is_live)) continue;
    if (bins_[column].unordered) {
      try_levels(column);
      continue;
    }
    for (const Box& box : find_boxes(column)) {
      if (box.first_cut >= 0) try_box(column, box);
    }
  }
  std::replace(least_.begin(), least_.end(), -kInfinity, kInfinity);
  return std::move(least_);
}

void Sweep::try_leaves() {
  std::vector<double> sums(node_.actions);
  int joined = 0;
  for (const auto& stretch : side_->stretches) {
    for (int cut = stretch.first; cut <= stretch.last; ++cut) {
      for (; joined < side_->sizes[cut]; ++joined)
        add_values(sums.data(), loss(joined), node_.actions);
      least_[cut] = std::min(stretch.limit, *std::min_element(sums.begin(), sums.end()));
    }
  }
}

void Sweep::try_levels(int column) {
  const RankedColumn& ranked = node_.columns[column];
  Tally tally(ranked.distinct + 1, node_.actions);
  int joined = 0;
  for (const auto& stretch : side_->stretches) {
    for (int cut = stretch.first; cut <= stretch.last; ++cut) {
      if (stretch.bounds[column][side_->lane] >= least_[cut]) continue;
      for (; joined < side_->sizes[cut]; ++joined)
        tally.add(ranked.codes[row(joined)], loss(joined));
      least_[cut] = best_stump(node_, column, tally, least_[cut]).loss;
      monitor_.check();
    }
  }
}

// Repeats the bound of StumpBounds in detail. The tally has the losses of the rows that are on the
// side throughout a stretch, and the counts of those that are there by its end.
std::vector<Sweep::Box> Sweep::find_boxes(int column) const {
  const Bins& bins = bins_[column];
  std::vector<Box> boxes;
  for (int pair = 0; pair < node_.actions * node_.actions; ++pair) {
    const int before = pair / node_.actions;
    const int after = pair % node_.actions;
    if (before == after) continue;
    boxes.push_back({before, after, false});
    if (node_.columns[column].has_missing) boxes.push_back({before, after, true});
  }
  const int missing = bins.size();
  const int min_leaf = node_.min_leaf > 1 ? node_.min_leaf : 0;  // A minimum of 1 needs no counts.
  Tally tally(missing + 1, node_.actions);
  std::vector<double> sums(node_.actions);
  int joined = 0;
  int counted = 0;
  for (const auto& stretch : side_->stretches) {
    if (stretch.bounds[column][side_->lane] >= stretch.limit) continue;
    for (; joined < side_->sizes[stretch.first]; ++joined) {
      tally.add_loss(bins.of_row[row(joined)], loss(joined));
    }
    const int size = side_->sizes[stretch.last];
    for (; min_leaf > 0 && counted < size; ++counted) tally.add_count(bins.of_row[row(counted)]);
    sums = tally.total_losses();
    for (Box& box : boxes) {
      const auto change = [&](int bin) {
        return tally.loss(bin, box.before) - tally.loss(bin, box.after);
      };
      double bound = sums[box.after] + kSplitCost + (box.missing_left ? change(missing) : 0);
      int count = box.missing_left ? tally.count(missing) : 0;
      for (int bin = 0; bin < missing; ++bin) {
        bound += change(bin);
        count += tally.count(bin);
        if (bound - bins.open[bin] * tally.loss(bin, box.before) >= stretch.limit) continue;
        if (count < min_leaf || size - count + bins.open[bin] * tally.count(bin) < min_leaf)
          continue;
        if (box.first_cut < 0) box.first_cut = stretch.first;
        box.last_cut = stretch.last;
        box.first_bin = std::min(box.first_bin, bin);
        box.last_bin = std::max(box.last_bin, bin);
      }
    }
    if (node_.actions > 2) monitor_.check();
  }
  return boxes;
}

// A stump's loss is that of giving every row the action `after`, plus a prefix sum of the changes
// to the action `before`. Only rows inside the box need the segment tree.
void Sweep::try_box(int column, const Box& box) {
  monitor_.check();
  const RankedColumn& ranked = node_.columns[column];
  const int first_code = bins_[column].first_code[box.first_bin];
  const unsigned cells = bins_[column].first_code[box.last_bin + 1] - first_code;
  const int left_missing = box.missing_left ? ranked.distinct : -1;
  prefixes_.reset(static_cast<int>(cells));
  double outside = kSplitCost;
  int below = 0;
  int joined = 0;
  const auto join_until = [&](int size, const auto& add_inside) {
    for (; joined < size; ++joined) {
      const int code = ranked.codes[row(joined)];
      const double* losses = loss(joined);
      const int is_below = (code < first_code) | (code == left_missing);
      below += is_below;
      outside += losses[box.after + is_below * (box.before - box.after)];
      if (static_cast<unsigned>(code - first_code) < cells) {
        add_inside(code - first_code, losses[box.before] - losses[box.after]);
      }
    }
  };
  join_until(side_->sizes[box.first_cut],
             [&](int cell, double change) { prefixes_.add_later(cell, change); });
  prefixes_.rebuild();
  for (int cut = box.first_cut; cut <= box.last_cut; ++cut) {
    join_until(side_->sizes[cut], [&](int cell, double change) { prefixes_.add(cell, change); });
    const int fewest = node_.min_leaf - below;
    const int most = joined - node_.min_leaf - below;
    least_[cut] = outside + prefixes_.least(fewest, most, least_[cut] - outside);
  }
}

}  // namespace safepolicy::tree
