// Quantiles in linear time that do not depend on the order of the rows or on the units.

#ifndef SAFEPOLICY_REGRESS_HISTOGRAM_H_
#define SAFEPOLICY_REGRESS_HISTOGRAM_H_

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace safepolicy::regress {

struct Range {
  double lower;
  double upper;
};

// Whether two values differ by no more than rounding error.
inline bool is_rounding(double lower, double upper) {
  return upper - lower <= std::max(1e-14 * std::abs(upper), 1e-290);
}

// Equal bins; values beyond the ends belong to the outer ones.
class Grid {
 public:
  Grid() = default;
  Grid(double lower, double upper, int bins)
      : lower_(lower), upper_(upper), density_(bins / (upper - lower)), last_(bins - 1) {}

  double lower() const { return lower_; }
  double upper() const { return upper_; }
  int bins() const { return static_cast<int>(last_) + 1; }
  double edge(int bin) const { return lower_ + bin / density_; }
  int bin(double value) const {
    // In this order, std::max() also turns NaN into 0.
    return static_cast<int>(std::min(std::max(0.0, (value - lower_) * density_), last_));
  }

 private:
  double lower_ = 0;
  double upper_ = 0;
  double density_ = 0;
  double last_ = 0;
};

// A prime number of bins keeps round values off the edges, where rounding would decide.
inline int fine_bins(std::size_t rows) { return rows < 4000 ? 251 : 2039; }

struct Histogram {
  Grid grid;
  std::vector<int> counts;
  std::size_t total = 0;
};

Histogram count_values(const double* values, std::size_t size, double lower, double upper);

// All but a twentieth of the rows at each end. The fullest bin is left out of that count, so that
// a mass of zeros is not the whole bulk.
Range bulk_range(const Histogram& histogram);

// The histogram over the range from `lower` to `upper`, less any far outliers.
Histogram fenced_histogram(const double* values, std::size_t size, double lower, double upper);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_HISTOGRAM_H_
