#include "search/tree/threshold_candidates.h"

#include <algorithm>

namespace safepolicy::tree {

void ThresholdCandidates::place(int column, bool missing_left, Monitor& monitor) {
  sort_groups(column, missing_left);
  add_edges(bins_[column]);
  for (int other = 0; other < node_.column_count(); ++other) {
    node_.actions == 2 ? bound_all<2>(other, monitor) : bound_all<0>(other, monitor);
  }
}

void ThresholdCandidates::sort_groups(int column, bool missing_left) {
  const RankedColumn& ranked = node_.columns[column];
  sorted_ = sort_rows(ranked);
  groups_at_candidate_ = bins_[column].first_code;
  if (ranked.has_missing) {
    groups_at_candidate_.push_back(ranked.distinct + 1);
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
    shift(groups_at_candidate_, 1);
  }
  fill_zeros(losses_, node_.losses.size());
  double* next = losses_.data();
  for (const int row : sorted_.rows) {
    add_values(next, node_.loss(row), node_.actions);
    next += node_.actions;
  }
}

void ThresholdCandidates::add_edges(const Bins& bins) {
  std::vector<double> sums(node_.actions);
  clear();
  add(sums, 0);
  for (int candidate = 1; candidate < static_cast<int>(groups_at_candidate_.size()); ++candidate) {
    const std::size_t passed =
        bins.of_row[sorted_.rows[sorted_.starts[groups_at_candidate_[candidate]] - 1]];
    add_values(sums.data(), &bins.totals[passed * node_.actions], node_.actions);
    add(sums, sorted_.starts[groups_at_candidate_[candidate]]);
  }
}

// `kActions` is 0 where the number of actions is not known at compile time.
template <int kActions>
void ThresholdCandidates::bound_all(int column, Monitor& monitor) {
  const int actions = kActions > 0 ? kActions : node_.actions;
  const std::uint16_t* bin_of_row = bins_[column].of_row.data();
  fill_zeros(left_, bins_[column].totals.size());
  double* left = left_.data();
  const int* row = sorted_.rows.data();
  const double* loss = losses_.data();
  for (int candidate = 0; candidate < size(); ++candidate) {
    const int* end = sorted_.rows.data() + sorted_.starts[groups_at_candidate_[candidate]];
    for (; row != end; ++row, loss += actions) {
      add_values(left + static_cast<std::size_t>(bin_of_row[*row]) * actions, loss, actions);
    }
    bound(candidate, column, left);
    if (candidate % 128 == 127) monitor.check();
  }
}

}  // namespace safepolicy::tree
