#include "search/tree/candidates.h"

#include <algorithm>
#include <numeric>

#include "search/tree/stump.h"

namespace safepolicy::tree {

Candidates::Candidates(const Node& node, const std::vector<Bins>& bins)
    : node_(node), bins_(bins), stump_bounds_(node), totals_(node.actions) {
  for (int bin = 0; bin <= bins[0].size(); ++bin) {
    add_values(totals_.data(), &bins[0].totals[index(bin, node.actions)], node.actions);
  }
}

void Candidates::clear() {
  left_counts_.clear();
  sums_.clear();
  sides_.clear();
}

void Candidates::add(const std::vector<double>& left_losses, int left_count) {
  for (int action = 0; action < node_.actions; ++action) {
    sums_.push_back(Pair{left_losses[action], totals_[action] - left_losses[action]});
  }
  sides_.push_back(leaves(size()));
  left_counts_.push_back(left_count);
  by_column_.resize(std::max(by_column_.size(), index(size(), node_.column_count())));
}

Pair Candidates::leaves(int candidate) const {
  return std::accumulate(sums(candidate), sums(candidate) + node_.actions, both(kInfinity), lesser);
}

double Candidates::total(int candidate) const {
  const int smaller = std::min(count(candidate, kLeft), count(candidate, kRight));
  return smaller < node_.min_leaf
             ? kInfinity
             : sides_[candidate][kLeft] + sides_[candidate][kRight] + node_.split_cost;
}

int Candidates::most_promising() const {
  int best = 0;
  for (int candidate = 1; candidate < size(); ++candidate) {
    if (total(candidate) < total(best)) best = candidate;
  }
  return best;
}

void Candidates::try_quickly(int candidate, const Cut& cut, Incumbent::Rank rank,
                             Incumbent& incumbent) const {
  const double limit = incumbent.limit(rank);
  if (total(candidate) >= limit) return;
  Pair losses = sides(candidate);
  for (const Side side : {kLeft, kRight}) {
    const Pair* bounds = by_column(candidate);
    const Pair* best = std::min_element(bounds, bounds + node_.column_count(),
                                        [&](Pair a, Pair b) { return a[side] < b[side]; });
    const Rows rows = rows_on_side(node_, all_rows(node_), side, cut, cut);
    losses[side] =
        best_stump(node_, static_cast<int>(best - bounds), rows, leaves(candidate)[side]).loss;
    if (losses[kLeft] + losses[kRight] + node_.split_cost >= limit) return;
  }
  incumbent.offer({losses[kLeft] + losses[kRight] + node_.split_cost, cut, {}}, rank);
}

}  // namespace safepolicy::tree
