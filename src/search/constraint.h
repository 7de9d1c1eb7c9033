#ifndef SAFEPOLICY_SEARCH_CONSTRAINT_H
#define SAFEPOLICY_SEARCH_CONSTRAINT_H

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace safepolicy {

// What a row, or a set of rows, adds when it is treated. Integers, so that sums are exact.
struct Totals {
  std::int64_t score = 0;
  std::int64_t contrast = 0;
  std::int64_t spread = 0;

  Totals& operator+=(const Totals& other) {
    score += other.score;
    contrast += other.contrast;
    spread += other.spread;
    return *this;
  }
  Totals times(const std::int64_t k) const { return {score * k, contrast * k, spread * k}; }
  Totals halved() const { return {score / 2, contrast / 2, spread / 2}; }
  bool is_zero() const { return score == 0 && contrast == 0 && spread == 0; }

  // The better of treating and not treating, in each respect separately.
  Totals at_best() const {
    constexpr std::int64_t kZero = 0;
    return {std::max(score, kZero), std::min(contrast, kZero), std::max(spread, kZero)};
  }
};

inline Totals operator+(Totals a, const Totals& b) { return a += b; }

// The score of a search that has found no allowed rule.
inline constexpr std::int64_t kNoScore = std::numeric_limits<std::int64_t>::min();

// contrast <= limit + slope * sqrt(spread_base + spread), in the units of Totals.
struct Constraint {
  double limit = std::numeric_limits<double>::infinity();
  double slope = 0;
  double spread_base = 0;

  bool allows(const Totals& totals) const {
    const double excess = static_cast<double>(totals.contrast) - limit;
    if (excess <= 0) return true;
    return excess * excess <= slope * slope * (spread_base + static_cast<double>(totals.spread));
  }
};

// Stores each row's terms of a constraint as integers, and returns the constraint in their units.
inline Constraint quantise_constraint(const Constraint& given, const double* contrast,
                                      const double* spread, std::vector<Totals>& rows) {
  // The magnitudes then total under 2^61.
  const auto store = [&rows](const double* values, std::int64_t Totals::*const field) {
    double total = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) total += std::abs(values[i]);
    const double scale = total > 0 ? std::ldexp(1, 60 - std::max(std::ilogb(total), -900)) : 1;
    for (Totals& row : rows) row.*field = std::llround(*values++ * scale);
    return scale;
  };
  const double contrast_scale = store(contrast, &Totals::contrast);
  const double spread_scale = store(spread, &Totals::spread);
  return {given.limit * contrast_scale, given.slope * contrast_scale / std::sqrt(spread_scale),
          given.spread_base * spread_scale};
}

// A Lagrangian bound: no allowed rule scores more than the sum of these over its rows plus
// `offset`.
struct Lagrangian {
  std::vector<double> scores;
  double offset = 0;
};

}  // namespace safepolicy

#endif
