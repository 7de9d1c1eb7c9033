#ifndef SAFEPOLICY_SEARCH_QUANTISE_H
#define SAFEPOLICY_SEARCH_QUANTISE_H

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <vector>

namespace safepolicy {

// Rescales finite values and rounds them to whole numbers whose magnitudes total about 2^50 at
// most. Doubles then add them exactly, so a sum does not depend on the order of its terms, and the
// rounding is of the size that one floating-point sum of all the values would suffer.
// Returns the factor. `largest` is the largest magnitude, and `total` is the sum of the magnitudes
// over that.
inline double quantise(std::vector<double>& values, double largest, double total) {
  if (largest == 0) return 1;
  // A multiple of 1, ..., 16 keeps values in small whole ratios exact, and so keeps their ties.
  constexpr double kMultiple = 720720;
  const double scale = std::ldexp(kMultiple, std::ilogb(0x1p50 / (kMultiple * total)));
  for (double& value : values) value = std::rint(value / largest * scale);
  return scale / largest;
}

inline double quantise(std::vector<double>& values) {
  double largest = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) throw std::invalid_argument("A search needs finite scores.");
    largest = std::max(largest, std::abs(value));
  }
  double total = 0;
  for (const double value : values) total += std::abs(value / largest);
  return quantise(values, largest, total);
}

}  // namespace safepolicy

#endif
