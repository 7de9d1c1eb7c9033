#include "search/half_plane.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <utility>

#include "search/region_search.h"
#include "search/strip_bound.h"

namespace safepolicy {
namespace {

// The relative error allowed in a coordinate: that of a number written with 15 digits.
constexpr double kRounding = 1e-14;

struct Point {
  double x;
  double y;
};

double dot(const Point& a, const Point& b) { return a.x * b.x + a.y * b.y; }
double cross(const Point& a, const Point& b) { return a.x * b.y - a.y * b.x; }
Point magnitude(const Point& a) { return {std::abs(a.x), std::abs(a.y)}; }

// The distinct points, then three corners of their bounding box, which carry no score.
struct Plane {
  std::vector<Point> points;
  std::vector<Totals> totals;
  Point extent{};    // the sides of the bounding box
  Point reach{};     // the largest magnitudes
  double doubt = 0;  // no orientation of three of the points has a larger rounding error
};

Plane merge_points(const std::vector<double>& x, const std::vector<double>& y,
                   const std::vector<Totals>& rows) {
  std::vector<std::pair<std::pair<double, double>, std::size_t>> sorted;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!rows[row].is_zero()) sorted.push_back({{x[row], y[row]}, row});
  }
  std::sort(sorted.begin(), sorted.end());
  Plane plane;
  for (std::size_t k = 0; k < sorted.size(); ++k) {
    if (k == 0 || sorted[k].first != sorted[k - 1].first) {
      plane.points.push_back({sorted[k].first.first, sorted[k].first.second});
      plane.totals.emplace_back();
    }
    plane.totals.back() += rows[sorted[k].second];
  }
  const auto [left, right] = std::minmax_element(x.begin(), x.end());
  const auto [bottom, top] = std::minmax_element(y.begin(), y.end());
  plane.points.insert(plane.points.end(), {{*left, *bottom}, {*right, *bottom}, {*left, *top}});
  plane.totals.resize(plane.points.size());
  plane.extent = {*right - *left, *top - *bottom};
  plane.reach = {std::max(-*left, *right), std::max(-*bottom, *top)};
  plane.doubt = 4 * kRounding * (plane.reach.x * plane.extent.y + plane.reach.y * plane.extent.x);
  return plane;
}

// 1 if p, q, r turn left, -1 if right, and 0 if rounding the coordinates could change the answer.
int turn(const Point& p, const Point& q, const Point& r) {
  const auto sensitivity = [](const Point& a, const Point& b, const Point& c) {
    return std::abs(a.x * (b.y - c.y)) + std::abs(a.y * (b.x - c.x));
  };
  const double left = (q.x - p.x) * (r.y - p.y);
  const double right = (q.y - p.y) * (r.x - p.x);
  const double doubt = kRounding * (sensitivity(p, q, r) + sensitivity(q, r, p) +
                                    sensitivity(r, p, q) + (std::abs(left) + std::abs(right)) / 16);
  return static_cast<int>(left - right > doubt) - static_cast<int>(right - left > doubt);
}

// A point, and whether the half-planes treat it (1) or not (-1).
struct Wall {
  int point;
  int side;
};

// The half-planes that put a few points on given sides. As coefficient vectors they form a convex
// cone, whose extreme rays are the lines through two neighbouring walls.
class Cone {
 public:
  Cone(const Plane& plane, const std::vector<Wall>& walls) : plane_(&plane) {
    rays_.reserve(walls.size());
    for (std::size_t k = 0; k < walls.size(); ++k) {
      rays_.push_back(ray_between(walls[k], walls[(k + 1) % walls.size()]));
    }
  }

  Verdict verdict(const int point) const {
    const Point& r = plane_->points[point];
    double low = std::numeric_limits<double>::infinity();
    double high = -low;
    for (const Ray& ray : rays_) {
      const double height = ray.height(r);
      low = std::min(low, height);
      high = std::max(high, height);
    }
    if (std::min(std::abs(low), std::abs(high)) > plane_->doubt)
      return verdict_of(high > 0, low < 0);
    bool above = false;
    bool below = false;
    for (const Ray& ray : rays_) {
      const int side = side_of(ray, point);
      above |= side > 0;
      below |= side < 0;
    }
    return verdict_of(above, below);
  }

  // Keeps the run of rays that put an open point on the wanted side, and closes it with a wall.
  Cone where(const int point, const bool treated) const {
    const Wall wall{point, treated ? 1 : -1};
    const std::size_t size = rays_.size();
    const auto kept = [&](const std::size_t k) {
      return side_of(rays_[k % size], point) == wall.side;
    };
    std::size_t k = 0;
    while (kept(k)) ++k;
    while (!kept(k)) ++k;
    Cone part(*plane_, {});
    part.rays_.reserve(size + 1);
    part.rays_.push_back(ray_between(wall, rays_[k % size].from));
    while (kept(k)) part.rays_.push_back(rays_[k++ % size]);
    part.rays_.push_back(ray_between(part.rays_.back().to, wall));
    return part;
  }

  // The slopes of a half-plane well inside the cone.
  Point central_slopes() const {
    Point sum{0, 0};
    for (const Ray& ray : rays_) {
      const double length = dot(magnitude(ray.normal), plane_->extent);
      if (length > 0) sum = {sum.x + ray.normal.x / length, sum.y + ray.normal.y / length};
    }
    return sum;
  }

  // Once the cone is narrow, its lines are all nearly level in coordinates that follow its centre.
  std::optional<std::int64_t> most_gain(const std::vector<int>& open) const {
    const double aspect = plane_->extent.y / plane_->extent.x;
    const Point up = central_slopes();
    const Point along{-up.y * aspect, up.x / aspect};
    double tilt = 0;
    for (const Ray& ray : rays_) {
      const double rise = cross(ray.normal, along);
      const double run = std::abs(cross(up, ray.normal));
      if (!(rise > run / 16)) return std::nullopt;
      tilt = std::max(tilt, run / rise);
    }
    std::vector<ScoredPoint> points(open.size());
    for (std::size_t k = 0; k < open.size(); ++k) {
      const Point& r = plane_->points[open[k]];
      points[k] = {dot(along, r), dot(up, r), plane_->totals[open[k]].score};
    }
    const double size =
        dot(magnitude(up), plane_->reach) + tilt * dot(magnitude(along), plane_->reach);
    return strip_bound(points, tilt, 4 * kRounding * size);
  }

 private:
  struct Ray {
    Point origin;
    Point normal;
    Wall from;
    Wall to;

    double height(const Point& r) const {
      return normal.x * (r.x - origin.x) + normal.y * (r.y - origin.y);
    }
  };

  Ray ray_between(const Wall& from, const Wall& to) const {
    const Point& p = plane_->points[from.point];
    const Point& q = plane_->points[to.point];
    const double sign = from.side * to.side;
    return {p, {sign * (p.y - q.y), sign * (q.x - p.x)}, from, to};
  }

  int side_of(const Ray& ray, const int point) const {
    const std::vector<Point>& points = plane_->points;
    const double height = ray.height(points[point]);
    if (std::abs(height) > plane_->doubt) return height > 0 ? 1 : -1;
    return ray.from.side * ray.to.side *
           turn(points[ray.from.point], points[ray.to.point], points[point]);
  }

  const Plane* plane_;
  std::vector<Ray> rays_;
};

// All half-planes, by the sides on which they put the three corners.
std::vector<Cone> octants(const Plane& plane) {
  const int corner = static_cast<int>(plane.points.size()) - 3;
  std::vector<Cone> cones;
  for (const int a : {-1, 1}) {
    for (const int b : {-1, 1}) {
      for (const int c : {-1, 1}) {
        std::vector<Wall> walls{{corner, a}, {corner + 1, b}, {corner + 2, c}};
        if (a * b * c < 0) std::swap(walls[1], walls[2]);  // so that the rays point inwards
        cones.emplace_back(plane, walls);
      }
    }
  }
  return cones;
}

}  // namespace

std::optional<HalfPlane> best_half_plane(const std::vector<double>& x, const std::vector<double>& y,
                                         const std::vector<Totals>& rows,
                                         const Constraint& constraint, const std::int64_t to_beat,
                                         const int threads, Monitor& monitor) {
  const Plane plane = merge_points(x, y, rows);
  const auto best =
      RegionSearch<Cone>(plane.totals, constraint, monitor).run(octants(plane), to_beat, threads);
  if (!best.region) return std::nullopt;
  const Point slopes = best.region->central_slopes();
  return HalfPlane{{slopes.x, slopes.y}, best.score};
}

}  // namespace safepolicy
