#include "safety/bound.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace safepolicy::safety {
namespace {

constexpr int kMostSteps = 100;
constexpr double kTolerance = 1e-9;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

double excess(const Unit& unit, double value) { return unit.total - value * unit.weight; }

// Keeps a root search inside the interval that is known to hold the root.
struct Bracket {
  double low;
  double high;

  double step(double from, bool root_is_above, double proposal) {
    (root_is_above ? low : high) = from;
    return proposal > low && proposal < high ? proposal : (low + high) / 2;
  }
};

struct Saddle {
  double tilt;
  double curvature;
};

// The sum of E * excess has the cumulant function -sum(log(1 + tilt * excess)) at -tilt. This finds
// its minimum by Newton's method, for a value between the smallest unit's mean and the overall one.
Saddle find_saddle(const std::vector<Unit>& units, double value, double start) {
  double lowest = 0;
  for (const Unit& unit : units) lowest = std::min(lowest, excess(unit, value));
  Bracket bracket{0, -1 / lowest};
  Saddle saddle{start < bracket.high ? start : bracket.high / 2, 0};
  for (int step = 0; step < kMostSteps; ++step) {
    double slope = 0;
    saddle.curvature = 0;
    for (const Unit& unit : units) {
      const double own = excess(unit, value);
      const double term = own / (1 + saddle.tilt * own);
      slope += term;
      saddle.curvature += term * term;
    }
    if (std::abs(slope) <= kTolerance * std::sqrt(saddle.curvature)) break;
    saddle.tilt = bracket.step(saddle.tilt, slope > 0, saddle.tilt + slope / saddle.curvature);
  }
  return saddle;
}

struct Tail {
  double deviate;  // Barndorff-Nielsen's r*: the chance of a mean below the value is Phi(-r*)
  double slope;    // about how fast r* falls as the value rises
};

Tail lower_tail(const std::vector<Unit>& units, double value, const Saddle& saddle) {
  double log_ratio = 0;
  double weight = 0;
  for (const Unit& unit : units) {
    const double shift = saddle.tilt * excess(unit, value);
    log_ratio += std::log1p(shift);
    weight += unit.weight / (1 + shift);
  }
  if (log_ratio <= 0) return {0, kInfinity};
  const double root = std::sqrt(2 * log_ratio);
  const double wald = saddle.tilt * std::sqrt(saddle.curvature);
  return {root + std::log(wald / root) / root, saddle.tilt * weight / root};
}

}  // namespace

double bootstrap_quantile(const std::vector<Unit>& units, double critical) {
  Unit all{0, 0};
  double least = kInfinity;
  for (const Unit& unit : units) {
    all.total += unit.total;
    all.weight += unit.weight;
    least = std::min(least, unit.total / unit.weight);
  }
  const double mean = all.total / all.weight;
  if (mean - least <= kTolerance * std::abs(mean)) return least;
  double squares = 0;
  for (const Unit& unit : units) squares += excess(unit, mean) * excess(unit, mean);
  const double error = std::sqrt(squares) / all.weight;

  Bracket bracket{least, mean};
  double value = bracket.step(mean, false, mean - critical * error);
  double tilt = 0;
  for (int step = 0; step < kMostSteps; ++step) {
    const Saddle saddle = find_saddle(units, value, tilt);
    const Tail tail = lower_tail(units, value, saddle);
    const double surplus = tail.deviate - critical;
    if (std::abs(surplus) <= kTolerance) return value;
    tilt = saddle.tilt;
    value = bracket.step(value, surplus > 0, value + surplus / tail.slope);
    if (bracket.high - bracket.low <= kTolerance * error) break;
  }
  return bracket.low;
}

}  // namespace safepolicy::safety
