#ifndef SAFEPOLICY_SEARCH_TREE_SCREEN_THRESHOLDS_H
#define SAFEPOLICY_SEARCH_TREE_SCREEN_THRESHOLDS_H

#include <vector>

#include "search/tree/stops.h"
#include "search/tree/sweep.h"

namespace safepolicy::tree {

// Offers the best tree of depth 2 whose root is a threshold on a given column. The stops are the
// edges of the column's bins. One object serves many columns, to keep its memory.
class ThresholdScreen {
 public:
  ThresholdScreen(const Node& node, const std::vector<Bins>& bins, Incumbent& incumbent,
                  Monitor& monitor)
      : node_(node),
        bins_(bins),
        incumbent_(incumbent),
        monitor_(monitor),
        stops_(node, bins),
        sweep_(node, bins, stops_, monitor) {}

  void search(int column, bool missing_left);

 private:
  using Stretches = std::vector<GrowingSide::Stretch>;

  void sort_groups();
  void place_stops();
  template <int kActions>
  void bound_stops(int column);
  Stretches left_stretches(double limit) const;
  Stretches right_stretches(const std::vector<double>& left_losses, double limit) const;
  void sweep_survivors();

  // A group is the rows that share a value. A cut is named by the number of groups left of it.
  int group_count() const { return static_cast<int>(sorted_.starts.size()) - 1; }
  Cut cut(int groups) const {
    return {column_, groups - (missing_left_ ? 2 : 1), missing_left_, {}};
  }
  Incumbent::Rank rank(int groups) const { return {2 * column_ + (missing_left_ ? 1 : 0), groups}; }
  // The stop that bounds the right side of the cuts from `stop` to `last`.
  int right_stop(int stop, int last) const {
    return last > groups_at_stop_[stop] ? stop + 1 : stop;
  }
  const double* sorted_loss(int i) const {
    return &losses_[static_cast<std::size_t>(i) * node_.actions];
  }

  const Node& node_;
  const std::vector<Bins>& bins_;
  Incumbent& incumbent_;
  Monitor& monitor_;
  Stops stops_;
  Sweep sweep_;
  int column_ = 0;
  bool missing_left_ = false;
  SortedRows sorted_;
  std::vector<double> losses_;  // Of the sorted rows.
  std::vector<int> groups_at_stop_;
  std::vector<double> left_;  // The left side's losses in the bins of one column.
};

}  // namespace safepolicy::tree

#endif
