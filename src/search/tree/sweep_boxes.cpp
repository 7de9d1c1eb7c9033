#include <algorithm>
#include <numeric>

#include "search/tree/sweep.h"

namespace safepolicy::tree {

// Bounds the stumps that use each action, which spares most of the pairs of actions.
void Sweep::bound_actions(int column, const GrowingSide::Stretch& stretch) {
  monitor_.check();
  const Bins& bins = bins_[column];
  const std::size_t actions = node_.actions;
  const double* missing = &losses_[bins.size() * actions];
  std::vector<Pair> sides(actions);  // The lanes are the rows before and after a bin.
  for (std::size_t a = 0; a < actions; ++a) {
    sides[a] = Pair{0, candidates_.sums(stretch.candidate)[a][side_->side] - missing[a]};
  }
  std::vector<Pair> bounds(actions, both(kInfinity));
  for (int bin = 0; bin < bins.size(); ++bin) {
    const double* loss = &losses_[bin * actions];
    const Pair left_out{bins.open[bin][0], 0};
    Pair least = both(kInfinity);
    for (std::size_t a = 0; a < actions; ++a) {
      sides[a] += Pair{1, -1} * loss[a];
      least = lesser(least, sides[a] - left_out * loss[a]);
    }
    for (std::size_t a = 0; a < actions; ++a) {
      bounds[a] = lesser(bounds[a], sides[a] - left_out * loss[a] + swapped(least));
    }
  }
  const double rest = *std::min_element(missing, missing + actions) + node_.split_cost;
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
  const Pair* sums = candidates_.sums(stretch.candidate);
  Pair bound = Pair{sums[box.after][side_->side], sums[box.before][side_->side]} + node_.split_cost;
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
  if (highest[0] >= 0) extend(column, stretch, lowest[0], highest[0], box);
  if (highest[1] >= 0) extend(column, stretch, lowest[1], highest[1], mirror);
}

// A small side leaves wide boxes. Searching a box and starting afresh costs one quick pass over
// the side, which is cheaper than keeping such a box, or than crossing a long gap in it.
void Sweep::extend(int column, const GrowingSide::Stretch& stretch, int first_bin, int last_bin,
                   Box& box) {
  if (box.first_cut >= 0) {
    const int size = side_->sizes[stretch.first];
    const bool narrows = size / 3 > side_->sizes[box.first_cut] &&
                         box.last_bin - box.first_bin > 2 * (last_bin - first_bin) + 3;
    const bool jumps = size - side_->sizes[box.last_cut] > node_.size / 8;
    if (narrows || jumps) try_box(column, box);
  }
  if (box.first_cut < 0) {
    box = {box.before, box.after, box.missing_left, stretch.first, 0, first_bin, 0};
  }
  box.last_cut = stretch.last;
  box.first_bin = std::min(box.first_bin, first_bin);
  box.last_bin = std::max(box.last_bin, last_bin);
}

// Gives a cell of the segment tree only to the codes that the first `size` rows have, which on a
// small side are few. Cell 0 stays empty. Returns the number of cells.
int Sweep::number_cells(int first_code, unsigned span, int size) {
  const bool is_narrow =
      span < static_cast<unsigned>(size) / 16;  // Not worth a pass over the rows.
  fill_zeros(cell_of_code_, span + 1);
  if (is_narrow) std::fill(cell_of_code_.begin(), cell_of_code_.end(), 1);
  for (int i = 0; i < size && !is_narrow; ++i) {
    cell_of_code_[std::min<unsigned>(codes_[i] - first_code, span)] = 1;
  }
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
  double outside = node_.split_cost;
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
