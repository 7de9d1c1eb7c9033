#include "search/split.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

namespace safepolicy {

Split describe_split(const int index, const Column& column, const std::vector<int>& left,
                     const std::vector<int>& right) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const bool left_is_larger = left.size() >= right.size();
  Split split{index, -kInfinity, kInfinity, {}, left_is_larger};
  std::vector<bool> level_goes_left(column.levels + 1, left_is_larger);
  for (const bool is_left : {true, false}) {
    for (const int row : is_left ? left : right) {
      const double value = column[row];
      if (std::isnan(value)) {
        split.missing_left = is_left;
      } else if (column.levels > 0) {
        level_goes_left[static_cast<std::size_t>(value)] = is_left;
      } else if (is_left) {
        split.left_max = std::max(split.left_max, value);
      } else {
        split.right_min = std::min(split.right_min, value);
      }
    }
  }
  for (int level = 1; level <= column.levels; ++level) {
    if (level_goes_left[level]) split.left_levels.push_back(level);
  }
  return split;
}

}  // namespace safepolicy
