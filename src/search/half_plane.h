#ifndef SAFEPOLICY_SEARCH_HALF_PLANE_H
#define SAFEPOLICY_SEARCH_HALF_PLANE_H

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "common/monitor.h"
#include "search/constraint.h"

namespace safepolicy {

// Treating where slopes[0] x + slopes[1] y exceeds some cut gives this score.
struct HalfPlane {
  std::array<double, 2> slopes;
  std::int64_t score;
};

// The allowed half-plane with the largest total score, if it beats `to_beat`. Neither x nor y may
// be constant. Points that are collinear to within the rounding error of their coordinates, such as
// (0.1, 0.3), (0.2, 0.6) and (0.3, 0.9), count as collinear.
std::optional<HalfPlane> best_half_plane(const std::vector<double>& x, const std::vector<double>& y,
                                         const std::vector<Totals>& rows,
                                         const Constraint& constraint, std::int64_t to_beat,
                                         int threads, Monitor& monitor);

}  // namespace safepolicy

#endif
