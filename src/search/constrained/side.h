#ifndef SAFEPOLICY_SEARCH_CONSTRAINED_SIDE_H
#define SAFEPOLICY_SEARCH_CONSTRAINED_SIDE_H

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "common/column.h"
#include "search/condition.h"
#include "search/condition_tracker.h"
#include "search/constraint.h"

namespace safepolicy {

// Some rows, summed.
struct Group {
  Totals totals;
  double lagrangian = 0;
  int size = 0;

  Group plus(const Group& other, const int sign = 1) const {
    return {totals + other.totals.times(sign), lagrangian + sign * other.lagrangian,
            size + sign * other.size};
  }
};

// Treats the condition that a column's ConditionWalk reaches after `steps`. With no column, it
// treats no one after 0 steps and everyone after 1.
struct Stump {
  Totals totals;
  int column = -1;
  int steps = 0;
};

// The rows on one side of a moving root split. Each column catches up only when it is needed.
class TreeSide {
 public:
  TreeSide(const std::vector<RankedColumn>& columns, const std::vector<Group>& rows, int min_leaf);

  void move(const int row, const int sign) {
    all_ = all_.plus(rows_[row], sign);
    moves_.emplace_back(row, sign);
  }

  // The best Lagrangian score of any stump, whatever its leaves' sizes.
  double best_lagrangian();

  // Lists the stumps whose Lagrangian score reaches `least`. Call best_lagrangian() first.
  void list_stumps(double least, std::vector<Stump>& stumps);

  // The steps taken since the last call.
  std::int64_t take_work() { return std::exchange(work_, 0); }

 private:
  // A column's rows summed by code, and by runs of 2^shift codes.
  struct Sums {
    std::vector<Group> codes;
    std::vector<Group> runs;
    unsigned shift = 0;
    std::size_t moves = 0;
  };

  const Sums& sums_of(int column);
  template <typename Consider>
  void list_sets(int column, const Consider& consider);
  template <typename Consider>
  void list_thresholds(int column, double least, const Consider& consider);

  const std::vector<RankedColumn>& columns_;
  const std::vector<Group>& rows_;
  const int min_leaf_;
  Group all_;
  std::vector<std::pair<int, int>> moves_;
  std::vector<ConditionTracker> trackers_;
  std::size_t tracked_ = 0;
  std::vector<Sums> sums_;
  std::int64_t work_ = 0;
};

}  // namespace safepolicy

#endif
