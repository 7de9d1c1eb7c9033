#include "search/tree/stops.h"

#include <algorithm>

#include "search/tree/stump.h"

namespace safepolicy::tree {

Stops::Stops(const Node& node, const std::vector<Bins>& bins)
    : node_(node), bins_(bins), stump_bounds_(node.actions), totals_(node.actions) {
  for (int bin = 0; bin <= bins[0].size(); ++bin) {
    add_values(totals_.data(), &bins[0].totals[index(bin, node.actions)], node.actions);
  }
}

void Stops::clear() {
  left_counts_.clear();
  sums_.clear();
  sides_.clear();
}

void Stops::add(const std::vector<double>& left_losses, int left_count) {
  Pair leaves = both(kInfinity);
  for (int action = 0; action < node_.actions; ++action) {
    sums_.push_back(Pair{left_losses[action], totals_[action] - left_losses[action]});
    leaves = lesser(leaves, sums_.back());
  }
  sides_.push_back(leaves);
  left_counts_.push_back(left_count);
  by_column_.resize(std::max(by_column_.size(), index(size(), node_.column_count())));
}

double Stops::total(int stop) const {
  const int smaller = std::min(count(stop, kLeft), count(stop, kRight));
  return smaller < node_.min_leaf ? kInfinity
                                  : sides_[stop][kLeft] + sides_[stop][kRight] + kSplitCost;
}

void Stops::search(int stop, const Cut& cut, Incumbent::Rank rank, int tries,
                   Incumbent& incumbent) const {
  const double limit = incumbent.limit(rank);
  if (total(stop) >= limit) return;
  const RankedColumn& ranked = node_.columns[cut.column];
  std::vector<int> rows(node_.size);
  int next[] = {0, left_counts_[stop]};
  for (int row = 0; row < node_.size; ++row) {
    rows[next[cut.sends_left(ranked, ranked.codes[row]) ? kLeft : kRight]++] = row;
  }

  const double left_limit = limit - kSplitCost - sides_[stop][kRight];
  const double left = least_loss(stop, kLeft, rows, tries, left_limit);
  if (left >= left_limit) return;
  const double right_limit = limit - kSplitCost - left;
  const double right = least_loss(stop, kRight, rows, tries, right_limit);
  if (right < right_limit) incumbent.offer({left + right + kSplitCost, cut, {}}, rank);
}

// `rows` has the left side and then the right.
double Stops::least_loss(int stop, Side side, const std::vector<int>& rows, int tries,
                         double limit) const {
  const int* first = rows.data() + (side == kLeft ? 0 : left_counts_[stop]);
  const int* last = first + count(stop, side);
  for (int action = 0; action < node_.actions; ++action) {
    limit = std::min(limit, sums(stop)[action][side]);
  }
  std::vector<double> bounds(node_.columns.size());
  for (int column = 0; column < node_.column_count(); ++column) {
    bounds[column] = by_column(stop)[column][side];
  }
  for (; tries > 0; --tries) {
    const auto next = std::min_element(bounds.begin(), bounds.end());
    if (*next >= limit) break;
    limit = best_stump(node_, static_cast<int>(next - bounds.begin()), first, last, limit).loss;
    *next = kInfinity;
  }
  return limit;
}

}  // namespace safepolicy::tree
