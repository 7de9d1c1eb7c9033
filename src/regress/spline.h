// A low-rank basis of linear splines in one covariate, smoothest first. The functions are nearly
// orthogonal on the data, to each other and to the straight line, so each can be tested alone.
// Their sizes fall off, so one ridge penalty on all of them is a roughness penalty.

#ifndef SAFEPOLICY_REGRESS_SPLINE_H_
#define SAFEPOLICY_REGRESS_SPLINE_H_

#include <cstdint>
#include <vector>

#include "regress/histogram.h"
#include "regress/model.h"

namespace safepolicy::regress {

struct Line {
  double intercept;
  double slope;

  double operator()(double z) const { return intercept + slope * z; }
};

class SplineBasis {
 public:
  SplineBasis() = default;
  // The histogram is of the covariate in its own units; the basis takes its standard form.
  SplineBasis(const Histogram& histogram, const Scaling& scaling, double effective_size);

  // The root mean square of a basis function.
  static double amplitude(std::size_t function);

  std::size_t size() const { return pieces_.size(); }
  const Grid& grid() const { return grid_; }
  const std::vector<double>& knots() const { return knots_; }
  std::uint8_t segment(double z) const { return segment_of_bin_[grid_.bin(z)]; }
  // A basis function, as its line on each segment.
  const std::vector<Line>& pieces(std::size_t function) const { return pieces_[function]; }

 private:
  void add_function(const std::vector<double>& values);

  Grid grid_;
  std::vector<std::uint8_t> segment_of_bin_;
  std::vector<double> knots_;
  std::vector<std::vector<Line>> pieces_;
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_SPLINE_H_
