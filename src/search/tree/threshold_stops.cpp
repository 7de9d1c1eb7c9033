#include "search/tree/threshold_stops.h"

#include <algorithm>

namespace safepolicy::tree {

void ThresholdStops::place(int column, bool missing_left, Monitor& monitor) {
  sort_groups(column, missing_left);
  add_edges(bins_[column]);
  for (int other = 0; other < node_.column_count(); ++other) {
    node_.actions == 2 ? bound_all<2>(other, monitor) : bound_all<0>(other, monitor);
  }
}

void ThresholdStops::sort_groups(int column, bool missing_left) {
  const RankedColumn& ranked = node_.columns[column];
  sorted_ = sort_rows(ranked);
  groups_at_stop_ = bins_[column].first_code;
  if (ranked.has_missing) {
    groups_at_stop_.push_back(ranked.distinct + 1);
  } else {
    sorted_.starts.pop_back();
  }
  if (missing_left) {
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

void ThresholdStops::add_edges(const Bins& bins) {
  std::vector<double> sums(node_.actions);
  clear();
  add(sums, 0);
  for (int stop = 1; stop < static_cast<int>(groups_at_stop_.size()); ++stop) {
    const std::size_t passed = bins.of_row[sorted_.rows[sorted_.starts[groups_at_stop_[stop]] - 1]];
    add_values(sums.data(), &bins.totals[passed * node_.actions], node_.actions);
    add(sums, sorted_.starts[groups_at_stop_[stop]]);
  }
}

// `kActions` is 0 where the number of actions is not known at compile time.
template <int kActions>
void ThresholdStops::bound_all(int column, Monitor& monitor) {
  const int actions = kActions > 0 ? kActions : node_.actions;
  const std::uint16_t* bin_of_row = bins_[column].of_row.data();
  fill_zeros(left_, bins_[column].totals.size());
  double* left = left_.data();
  const int* row = sorted_.rows.data();
  const double* loss = losses_.data();
  for (int stop = 0; stop < size(); ++stop) {
    const int* end = sorted_.rows.data() + sorted_.starts[groups_at_stop_[stop]];
    for (; row != end; ++row, loss += actions) {
      add_values(left + static_cast<std::size_t>(bin_of_row[*row]) * actions, loss, actions);
    }
    bound(stop, column, left);
    if (stop % 128 == 127) monitor.check();
  }
}

}  // namespace safepolicy::tree
