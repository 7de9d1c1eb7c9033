// Sums over the standardised covariates of a sample, which are never stored.
#ifndef SAFEPOLICY_BORROW_FEATURES_H
#define SAFEPOLICY_BORROW_FEATURES_H

#include <cstddef>
#include <vector>

#include "common/matrix.h"
#include "common/runner.h"

namespace safepolicy {

// A view of encoded covariates, with each column's centre and spread.
struct Features {
  MatrixView design;
  const double* centre;
  const double* spread;  // Infinite for a constant column, which then reads as zero.

  // Returns the function that gives this feature at a row.
  auto column(const std::size_t j) const {
    return [values = design.column(j), from = centre[j], factor = 1 / spread[j]](
               const std::size_t row) { return (values[row] - from) * factor; };
  }
};

// The independent units of a sample, each with a multiplier.
struct Units {
  const int* of_row;  // Numbered from one; null if each row is its own.
  const double* multiplier;
  std::size_t count;
};

// For each feature z in turn, two sums over units: of multiplier * sum(value * (z - offset)), and
// of its square.
std::vector<double> feature_sums(const Features& features, const double* offset,
                                 const double* value, const Units& units, const Runner& runner);

// The square matrix sum(weight * z z'), for weights of zero or more.
std::vector<double> feature_gram(const Features& features, const double* weight,
                                 const Runner& runner);

// z'slopes at each row. Equal rows give equal numbers.
std::vector<double> feature_index(const Features& features, const double* slopes);

}  // namespace safepolicy

#endif
