#include "search/tree/sweep.h"

#include <algorithm>
#include <numeric>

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
      if (lives(stretch))
        stretch.limit = *std::max_element(&least_[stretch.first], &least_[stretch.last] + 1);
    }
  }
  if (node_.size > 100000) prefixes_ = {};  // Lowers the peak memory of a large search.
  return std::move(least_);
}

void Sweep::try_leaves() {
  for (const auto& stretch : side_->stretches) {
    std::fill(&least_[stretch.first], &least_[stretch.last] + 1, stretch.limit);
    for (int action = 0; action < node_.actions; ++action) {
      double sum = stops_.sums(stretch.stop)[action][side_->side];
      int joined = stops_.count(stretch.stop, side_->side);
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
      for (; joined < side_->sizes[cut]; ++joined)
        tally.add(ranked.codes[row(joined)], loss(joined));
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
      if (node_.columns[column].has_missing)
        boxes_.insert(boxes_.end(), {{a, b, true}, {b, a, true}});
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
    for (const int end = stops_.count(stretch.stop, side_->side); joined < end; ++joined) {
      add_values(&losses_[std::size_t{bin_of_row[row(joined)]} * actions],
                 side_->losses + joined * side_->stride * actions, actions);
    }
    for (const int end = side_->sizes[stretch.last]; counted < end; ++counted)
      ++counts_[bin_of_row[row(counted)]];
    for (const int end = side_->sizes[stretch.last]; copied < end; ++copied)
      codes_[copied] = codes[row(copied)];
    if (actions > 2) bound_actions(column, stretch);
    for (std::size_t i = 0; i < boxes_.size(); i += 2) {
      Box& box = boxes_[i];
      if (actions > 2 && std::max(by_action_[box.before], by_action_[box.after]) >= stretch.limit)
        continue;
      widen(column, stretch, box, boxes_[i + 1]);
    }
  }
  for (Box& box : boxes_) try_box(column, box);
}

// Bounds the stumps that use each action, which spares most of the pairs of actions.
void Sweep::bound_actions(int column, const GrowingSide::Stretch& stretch) {
  monitor_.check();
  const Bins& bins = bins_[column];
  const std::size_t actions = node_.actions;
  const double* missing = &losses_[bins.size() * actions];
  std::vector<Pair> sides(actions);  // The lanes are the rows before and after a bin.
  for (std::size_t a = 0; a < actions; ++a)
    sides[a] = Pair{0, stops_.sums(stretch.stop)[a][side_->side] - missing[a]};
  std::vector<Pair> bounds(actions, both(kInfinity));
  for (int bin = 0; bin < bins.size(); ++bin) {
    const double* loss = &losses_[bin * actions];
    const Pair left_out{bins.open[bin][0], 0};
    Pair least = both(kInfinity);
    for (std::size_t a = 0; a < actions; ++a) {
      sides[a] += Pair{1, -1} * loss[a];
      least = lesser(least, sides[a] - left_out * loss[a]);
    }
    for (std::size_t a = 0; a < actions; ++a)
      bounds[a] = lesser(bounds[a], sides[a] - left_out * loss[a] + swapped(least));
  }
  const double rest = *std::min_element(missing, missing + actions) + kSplitCost;
  by_action_.clear();
  for (const Pair bound : bounds) by_action_.push_back(std::min(bound[0], bound[1]) + rest);
}

// Repeats the bound of StumpBounds bin by bin, and now with the leaf minimum. The lanes are a box
// and its mirror image, which swaps the actions.
void Sweep::widen(int column, const GrowingSide::Stretch& stretch, Box& box, Box& mirror) {
  const Bins& bins = bins_[column];
  const auto losses = [&, a = box.before, b = box.after](int bin) {
    const double* by_action = &losses_[static_cast<std::size_t>(bin) * node_.actions];
    return Pair{by_action[a], by_action[b]};
  };
  int first = 0;
  int end = bins.size();
  if (node_.min_leaf > 1) {
    int before = (box.missing_left ? counts_[end] : 0) + counts_[first];
    int after = (box.missing_left ? 0 : counts_[end]) + counts_[end - 1];
    while (before < node_.min_leaf && first < end) before += counts_[++first];
    while (after < node_.min_leaf && --end > first) after += counts_[end - 1];
  }
  const Pair* sums = stops_.sums(stretch.stop);
  Pair bound = Pair{sums[box.after][side_->side], sums[box.before][side_->side]} + kSplitCost;
  if (box.missing_left) bound += losses(bins.size()) - swapped(losses(bins.size()));
  const Pair limit = both(stretch.limit);
  int lowest[] = {end, end};
  int highest[] = {-1, -1};
  for (int bin = 0; bin < end; ++bin) {
    const Pair loss = losses(bin);
    bound += loss - swapped(loss);
    const Pair here = bound - loss * bins.open[bin];
    if (!either_below(here, limit) || bin < first) continue;
    for (const int lane : {0, 1}) {
      if (here[lane] >= limit[lane]) continue;
      lowest[lane] = std::min(lowest[lane], bin);
      highest[lane] = bin;
    }
  }
  for (const int lane : {0, 1}) {
    if (highest[lane] < 0) continue;
    Box& one = lane == 0 ? box : mirror;
    // A small side leaves wide boxes. Starting afresh costs one quick pass over the side, which
    // is cheaper than keeping such a box, or than crossing a long gap in it.
    if (one.first_cut >= 0) {
      const int size = side_->sizes[stretch.first];
      const int kept = one.last_bin - one.first_bin + 1;
      const bool narrows =
          size > 3 * side_->sizes[one.first_cut] && kept > 2 * (highest[lane] - lowest[lane] + 2);
      const bool jumps = 8 * (size - side_->sizes[one.last_cut]) > node_.size;
      if (narrows || jumps) try_box(column, one);
    }
    if (one.first_cut < 0)
      one = {one.before, one.after, one.missing_left, stretch.first, 0, lowest[lane], 0};
    one.last_cut = stretch.last;
    one.first_bin = std::min(one.first_bin, lowest[lane]);
    one.last_bin = std::max(one.last_bin, highest[lane]);
  }
}

// Gives a cell of the segment tree only to the codes that the first `size` rows have, which on a
// small side are few. Cell 0 stays empty. Returns the number of cells.
int Sweep::number_cells(int first_code, unsigned span, int size) {
  fill_zeros(cell_of_code_, span + 1);
  for (int i = 0; i < size; ++i)
    cell_of_code_[std::min<unsigned>(codes_[i] - first_code, span)] = 1;
  cell_of_code_.pop_back();
  std::partial_sum(cell_of_code_.begin(), cell_of_code_.end(), cell_of_code_.begin());
  return cell_of_code_.back() + 1;
}

// A stump's loss is that of giving every row the action `after`, plus a prefix sum of the changes
// to the action `before`. Only rows inside the box need the segment tree. Empties the box.
void Sweep::try_box(int column, Box& box) {
  if (box.first_cut < 0) return;
  if (node_.size > 1000) monitor_.check();
  const RankedColumn& ranked = node_.columns[column];
  const int first_code = bins_[column].first_code[box.first_bin];
  const unsigned span = bins_[column].first_code[box.last_bin + 1] - first_code;
  const int left_missing = box.missing_left ? ranked.distinct : -1;
  const int actions[] = {box.after, box.before};
  const int min_leaf = node_.min_leaf;
  prefixes_.reset(number_cells(first_code, span, side_->sizes[box.last_cut]));
  double outside = kSplitCost;
  int below = 0;
  const int* codes = codes_.data();
  const double* first_loss = side_->losses;
  const std::ptrdiff_t stride = side_->stride * node_.actions;
  std::ptrdiff_t joined = 0;
  const auto join_until = [&](int size, const auto& add_inside) {
    for (; joined < size; ++joined) {
      const int code = codes[joined];
      const double* losses = first_loss + joined * stride;
      const int is_below = (code < first_code) | (code == left_missing);
      below += is_below;
      outside += losses[actions[is_below]];
      const auto offset = static_cast<unsigned>(code - first_code);
      if (offset < span) add_inside(cell_of_code_[offset], losses[actions[1]] - losses[actions[0]]);
    }
  };
  join_until(side_->sizes[box.first_cut],
             [&](int cell, double change) { prefixes_.add_later(cell, change); });
  prefixes_.rebuild();
  for (int cut = box.first_cut, last = box.last_cut; cut <= last; ++cut) {
    const int size = side_->sizes[cut];
    join_until(size, [&](int cell, double change) { prefixes_.add(cell, change); });
    double least = prefixes_.least();
    if (min_leaf > 1 && outside + least < least_[cut]) {
      least = prefixes_.least(min_leaf - below, size - min_leaf - below, least_[cut] - outside);
    }
    least_[cut] = std::min(least_[cut], outside + least);
  }
  box.first_cut = -1;
}

}  // namespace safepolicy::tree
