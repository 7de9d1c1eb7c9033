#ifndef SAFEPOLICY_SEARCH_TREE_SCREEN_THRESHOLDS_H
#define SAFEPOLICY_SEARCH_TREE_SCREEN_THRESHOLDS_H

#include <vector>

#include "search/tree/sweep.h"
#include "search/tree/threshold_candidates.h"

namespace safepolicy::tree {

// Offers the best tree of depth 2 whose root is a threshold on a given column. One object
// serves many columns, to keep its memory.
class ThresholdScreen {
 public:
  ThresholdScreen(const Node& node, const std::vector<Bins>& bins, Incumbent& incumbent,
                  Monitor& monitor)
      : node_(node),
        incumbent_(incumbent),
        monitor_(monitor),
        candidates_(node, bins),
        sweep_(node, bins, candidates_, monitor) {}

  void search(int column, bool missing_left);

 private:
  using Stretches = std::vector<GrowingSide::Stretch>;

  Stretches left_stretches(double limit) const;
  Stretches right_stretches(const std::vector<double>& left_losses, double limit) const;
  void sweep_survivors();

  Cut cut(int groups) const {
    return {column_, groups - (missing_left_ ? 2 : 1), missing_left_, {}};
  }
  Incumbent::Rank rank(int groups) const { return {2 * column_ + (missing_left_ ? 1 : 0), groups}; }

  const Node& node_;
  Incumbent& incumbent_;
  Monitor& monitor_;
  ThresholdCandidates candidates_;
  Sweep sweep_;
  int column_ = 0;
  bool missing_left_ = false;
};

}  // namespace safepolicy::tree

#endif
