// Score tests for what an arm's propensity and outcome models both miss.
//
// The bias of a doubly robust score is the product of the two models' errors. With standardised
// residuals e and m, 4 e m = (e + m)^2 - (e - m)^2. So a pattern that biases the scores shows in
// their sum or their difference, up to twice as clearly as in either alone.

#ifndef SAFEPOLICY_CONFOUNDING_RESIDUALS_H_
#define SAFEPOLICY_CONFOUNDING_RESIDUALS_H_

#include <array>
#include <cstddef>
#include <vector>

namespace safepolicy::confounding {

using Values = std::vector<double>;  // One for each row, whether it is trained on or not.
using Features = std::vector<Values>;

// Weighted sums over some rows: of the residuals' sum and difference, and of their variance.
struct Evidence {
  std::array<double, 2> sums{};
  double variance = 0;

  void add(const Evidence& other, double factor = 1) {
    sums[0] += factor * other.sums[0];
    sums[1] += factor * other.sums[1];
    variance += factor * factor * other.variance;
  }

  Evidence without(const Evidence& part) const {
    return {{sums[0] - part.sums[0], sums[1] - part.sums[1]}, variance - part.variance};
  }

  // Chi-squared on one degree of freedom, if the models are right.
  double statistic(std::size_t which) const {
    return sums[which] * sums[which] / (variance + 1e-6);
  }
};

// Two ways to divide the rows often coincide, and rounding must not choose between them.
inline bool beats(double statistic, double best) { return statistic > best + 1e-9 * (1 + best); }

// For each of an arm's two models.
constexpr std::size_t kPropensity = 0;
constexpr std::size_t kOutcome = 1;
using ValuePair = std::array<Values, 2>;

struct Residuals {
  // Each difference counts only where its `row_weights` are positive.
  Residuals(ValuePair differences, const ValuePair& row_weights, double design_effect,
            std::size_t search_count);

  // The statistic that the best of so many patterns in each search must pass to be worth a refit.
  double critical_value(double patterns) const;

  ValuePair raw;
  Values weights;  // Of the training rows. They sum to the effective size.
  std::vector<Evidence> rows;
  Evidence total;
  double effective_size = 0;
  double searches;  // One for each propensity model.
};

// Shifts and scales to a weighted mean of 0 and variance of 1, or to all zeros.
void standardise(Values& values, const Values& weights);

// Also clips at `kClip`, so that one outlier makes no pattern.
constexpr double kClip = 4;
void standardise_and_clip(Values& values, const Values& weights);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_RESIDUALS_H_
