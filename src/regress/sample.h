// The training rows in standard form, which makes a fit independent of all units.

#ifndef SAFEPOLICY_REGRESS_SAMPLE_H_
#define SAFEPOLICY_REGRESS_SAMPLE_H_

#include <vector>

#include "common/blocks.h"
#include "common/runner.h"
#include "regress/model.h"
#include "regress/spline.h"

namespace safepolicy::regress {

struct Data {
  MatrixView x;
  const double* y;
  const double* weights;
  const int* cluster;  // Numbered from 1, or null.
};

// A covariate's z (part 0); its lower, middle or upper part (1 to 3); or a step from -1 to 1.
struct Factor {
  static constexpr std::size_t kStep = 4;

  std::size_t column;
  std::size_t part;
  double cut = 0;  // Of a step.
};

struct Covariate {
  Scaling scaling;
  Range bulk{};
  Tails tails;
  std::vector<double> z;   // Empty if the covariate is constant.
  double mean_square = 0;  // Of z.
  SplineBasis spline;
  std::vector<Scaling> parts;  // A two-valued covariate has only part 0.
};

// Vectors over rows are filled out to whole blocks with rows of weight zero.
struct Sample {
  Sample(const Data& data, const Rows& rows, bool splines, const Runner& runner);

  std::size_t blocks() const { return y.size() / kBlockRows; }
  Ramp ramp(const Factor& factor) const;
  void evaluate(const Factor& factor, std::size_t block, ColumnBlock& out) const;

  std::size_t size;
  bool logistic = false;
  double offset = 0;  // The least outcome.
  double span = 0;    // The outcome's range.
  double mean = 0;    // Of `y`.
  double design_effect = 1;
  double effective_size = 0;    // The number of independent, equally weighted rows it is worth.
  std::vector<double> y;        // From 0 to 1.
  std::vector<double> weights;  // They sum to the effective size.
  std::vector<Covariate> covariates;
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_SAMPLE_H_
