#ifndef SAFEPOLICY_SEARCH_SPLIT_H
#define SAFEPOLICY_SEARCH_SPLIT_H

#include <vector>

#include "common/column.h"

namespace safepolicy {

// A test on one covariate, in the covariate's own values.
struct Split {
  int column = 0;
  // Numbers and ordered factors: the values on each side of the cut. An infinite `right_min`
  // parts the observed values from the missing ones.
  double left_max = 0;
  double right_min = 0;
  // Unordered factors: the levels that go left, counted from 1.
  std::vector<int> left_levels;
  bool missing_left = false;
};

// The split of column `index` that parts these rows. What they never show goes with the larger
// side.
Split describe_split(int index, const Column& column, const std::vector<int>& left,
                     const std::vector<int>& right);

}  // namespace safepolicy

#endif
