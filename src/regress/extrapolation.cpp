#include "regress/extrapolation.h"

#include <array>
#include <cmath>

#include "regress/screen.h"

namespace safepolicy::regress {
namespace {

// Weighted sums for a regression of y on x.
struct Sums {
  double w = 0, x = 0, y = 0, xx = 0, xy = 0, yy = 0;
  std::size_t rows = 0;

  void add(double at, double outcome, double weight) {
    const double wx = weight * at;
    const double wy = weight * outcome;
    *this = {w + weight, x + wx, y + wy, xx + wx * at, xy + wy * at, yy + wy * outcome, rows + 1};
  }
};

// The fall in squared error from continuing a line that has this `height` at x = 0.
double gain(const Sums& tail, double height, double slope) {
  return 2 * slope * (tail.xy - height * tail.x) - slope * slope * tail.xx;
}

}  // namespace

Tails confirmed_tails(const Points& points, const Range& bulk) {
  // In widths of the bulk, each from its own end of it.
  Sums inner;
  std::array<Sums, 2> tails;
  const double factor = 1 / (bulk.upper - bulk.lower);
  for (std::size_t i = 0; i < points.size; ++i) {
    const double x = (points.x[i] - bulk.lower) * factor;
    if (x < -1e-9) {
      tails[0].add(x, points.y[i], points.weights[i]);
    } else if (x > 1 + 1e-9) {
      tails[1].add(x - 1, points.y[i], points.weights[i]);
    } else {
      inner.add(x, points.y[i], points.weights[i]);
    }
  }
  const double spread = inner.xx - inner.x * inner.x / inner.w;
  if (inner.rows < 3 || spread <= 1e-9 * inner.w) return {};
  const double slope = (inner.xy - inner.x * inner.y / inner.w) / spread;
  const double height = (inner.y - slope * inner.x) / inner.w;
  const double squares = std::max(inner.yy - height * inner.y - slope * inner.xy, 1e-12 * inner.yy);
  const double critical = chance_level(2) * squares / static_cast<double>(inner.rows - 2);
  return {gain(tails[0], height, slope) > critical,
          gain(tails[1], height + slope, slope) > critical};
}

double leverage_weight(double x, const Range& bulk, const Tails& tails) {
  const double beyond =
      std::max(tails.lower ? bulk.lower - x : 0, tails.upper ? x - bulk.upper : 0);
  const double distance = std::max(1.0, beyond / (bulk.upper - bulk.lower));
  return 1 / (distance * distance);
}

double credible_value(double value, double fallback, double largest) {
  const double departure = value - fallback;
  const double limit = 2 * largest;
  return std::abs(departure) <= limit ? value : fallback + limit / departure * limit;
}

}  // namespace safepolicy::regress
