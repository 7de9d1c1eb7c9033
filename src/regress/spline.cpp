#include "regress/spline.h"

#include <cmath>

namespace safepolicy::regress {
namespace {

using Values = std::vector<double>;  // One for each knot.

constexpr std::size_t kMaxFunctions = 12;
constexpr double kPi = 3.14159265358979323846;

struct Knots {
  std::vector<int> edges;
  Values positions;  // From 0 to 1: the mean of the share of rows, and of the range, to the left.
};

// Even steps in position follow the data, yet leave no long tail without a knot.
Knots place_knots(const Histogram& histogram, std::size_t segments) {
  const int bins = histogram.grid.bins();
  const double per_row = 0.5 / static_cast<double>(histogram.total);
  const double per_bin = 0.5 / bins;
  const auto steps = static_cast<double>(segments);
  Knots knots{{0}, {0}};
  double rows = 0;
  double next = 1 / steps;
  for (int edge = 1; edge < bins; ++edge) {
    rows += histogram.counts[edge - 1];
    const double position = rows * per_row + edge * per_bin;
    if (position < next) continue;
    knots.edges.push_back(edge);
    knots.positions.push_back(position);
    next = (std::floor(position * steps + 1e-9) + 1) / steps;
  }
  knots.edges.push_back(bins);
  knots.positions.push_back(1);
  return knots;
}

// Each knot's share of the rows. A little is added so that no function grows large in a gap.
Values knot_masses(const Histogram& histogram, const std::vector<int>& edges,
                   double effective_size) {
  const auto rows = static_cast<double>(histogram.total);
  Values masses(edges.size(), 1 / effective_size + 5e-4);
  for (std::size_t k = 0; k + 1 < edges.size(); ++k) {
    double count = 0;
    double moment = 0;
    for (int bin = edges[k]; bin < edges[k + 1]; ++bin) {
      count += histogram.counts[bin];
      moment += histogram.counts[bin] * (bin - edges[k] + 0.5);
    }
    const double right = moment / (edges[k + 1] - edges[k]);
    masses[k] += (count - right) / rows;
    masses[k + 1] += right / rows;
  }
  return masses;
}

// A step of Gram-Schmidt. A function that the others already span is left out.
void add_orthonormal(Values values, const Values& masses, std::vector<Values>& basis) {
  const auto dot = [&](const Values& other) {
    double sum = 0;
    for (std::size_t k = 0; k < masses.size(); ++k) sum += masses[k] * values[k] * other[k];
    return sum;
  };
  const double before = dot(values);
  for (const Values& other : basis) {
    const double overlap = dot(other);
    for (std::size_t k = 0; k < values.size(); ++k) values[k] -= overlap * other[k];
  }
  const double after = dot(values);
  if (after <= 1e-9 * before) return;
  const double factor = 1 / std::sqrt(after);
  for (double& value : values) value *= factor;
  basis.push_back(std::move(values));
}

// 1, z and z^2, then cosines of rising frequency in the knots' positions.
std::vector<Values> orthonormal_functions(const Values& z, const Values& positions,
                                          const Values& masses, std::size_t count) {
  std::vector<Values> basis;
  Values power(z.size(), 1);
  for (int degree = 0; degree <= 2; ++degree) {
    add_orthonormal(power, masses, basis);
    for (std::size_t k = 0; k < z.size(); ++k) power[k] *= z[k];
  }
  Values first(z.size());
  for (std::size_t k = 0; k < z.size(); ++k) first[k] = std::cos(kPi * positions[k]);
  Values previous(z.size(), 1);
  Values cosine = first;
  for (std::size_t function = 3; function < count; ++function) {
    add_orthonormal(cosine, masses, basis);
    for (std::size_t k = 0; k < z.size(); ++k) previous[k] = 2 * first[k] * cosine[k] - previous[k];
    previous.swap(cosine);
  }
  return basis;
}

}  // namespace

SplineBasis::SplineBasis(const Histogram& histogram, const Scaling& scaling, double effective_size)
    : grid_(scaling(histogram.grid.lower()), scaling(histogram.grid.upper()),
            histogram.grid.bins()) {
  const auto max_size =
      std::clamp<std::size_t>(std::lround(std::cbrt(effective_size)), 2, kMaxFunctions);
  const Knots knots = place_knots(histogram, 2 * max_size + 4);
  for (std::size_t k = 0; k < knots.edges.size(); ++k) {
    knots_.push_back(grid_.edge(knots.edges[k]));
    if (k > 0) segment_of_bin_.resize(knots.edges[k], static_cast<std::uint8_t>(k - 1));
  }
  const std::vector<Values> basis = orthonormal_functions(
      knots_, knots.positions, knot_masses(histogram, knots.edges, effective_size), max_size + 2);
  for (std::size_t function = 2; function < basis.size(); ++function) add_function(basis[function]);
}

double SplineBasis::amplitude(std::size_t function) {
  // The first two are the same size; after them, sizes fall as the frequency to the power 1.5.
  const double frequency = std::max(2.0, static_cast<double>(function) + 1) / 2;
  return 1 / (frequency * std::sqrt(frequency));
}

void SplineBasis::add_function(const std::vector<double>& values) {
  const double scale = amplitude(size());
  std::vector<Line>& lines = pieces_.emplace_back(knots_.size() - 1);
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const double slope = scale * (values[k + 1] - values[k]) / (knots_[k + 1] - knots_[k]);
    lines[k] = {scale * values[k] - slope * knots_[k], slope};
  }
}

}  // namespace safepolicy::regress
