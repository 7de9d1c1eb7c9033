#ifndef SAFEPOLICY_SEARCH_STRIP_BOUND_H
#define SAFEPOLICY_SEARCH_STRIP_BOUND_H

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace safepolicy {

struct ScoredPoint {
  double along;
  double up;
  std::int64_t score;
};

// A bound on the total score above any line that climbs or falls by at most `tilt` for each unit
// along. Within a narrow strip such a line is almost level: it crosses a few neighbouring cells of
// a grid, and takes all of the cells above those. So most of the noise cancels, and m points give
// a bound of order m^(2/3), where the sum of their positive scores is of order m. `blur` is the
// rounding error of `up`.
inline std::int64_t strip_bound(const std::vector<ScoredPoint>& points, const double tilt,
                                const double blur) {
  constexpr std::size_t kCrossed = 6;
  ScoredPoint low = points[0];
  ScoredPoint high = low;
  for (const ScoredPoint& point : points) {
    low = {std::min(low.along, point.along), std::min(low.up, point.up), 0};
    high = {std::max(high.along, point.along), std::max(high.up, point.up), 0};
  }
  const auto count = static_cast<double>(points.size());
  const double width = (high.along - low.along) / std::ceil(2 * std::cbrt(count));
  const double height = std::max((1.01 * tilt * width + 2 * blur) / (kCrossed - 1),
                                 (high.up - low.up) / (16 * std::cbrt(count)));
  const auto strip_of = [&, scale = width > 0 ? 1 / width : 0](const ScoredPoint& point) {
    return static_cast<int>((point.along - low.along) * scale);
  };
  const auto level_of = [&, scale = 1 / height](const ScoredPoint& point) {
    return static_cast<int>((high.up - point.up) * scale);
  };

  struct Cell {
    std::int64_t sum = 0;
    std::int64_t loss = 0;
  };
  const std::size_t levels = level_of(low) + 1;
  std::vector<Cell> cells((strip_of(high) + 1) * levels);
  for (const ScoredPoint& point : points) {
    Cell& cell = cells[strip_of(point) * levels + level_of(point)];
    cell.sum += point.score;
    cell.loss += std::min<std::int64_t>(point.score, 0);
  }
  std::int64_t bound = 0;
  for (std::size_t top = 0; top < cells.size(); top += levels) {
    std::int64_t gain = 0;
    std::int64_t best = 0;
    for (std::size_t level = 0; level < levels; ++level) {
      gain += cells[top + level].sum - cells[top + level].loss;
      if (level >= kCrossed) gain += cells[top + level - kCrossed].loss;
      best = std::max(best, gain);
    }
    bound += best;
  }
  return bound;
}

}  // namespace safepolicy

#endif
