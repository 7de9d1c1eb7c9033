#include "confounding/misfit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "regress/screen.h"

namespace safepolicy::confounding {

void standardise(Values& values, const Values& weights) {
  double total = 0;
  double sum = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    total += weights[i];
    sum += weights[i] * values[i];
  }
  const double mean = sum / total;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] -= mean;
    squares += weights[i] * values[i] * values[i];
  }
  const double spread = std::sqrt(squares / total);
  const double factor = spread > 1e-10 * std::abs(mean) ? 1 / spread : 0;
  for (double& value : values) value *= factor;
}

void tame(Values& values, const Values& weights) {
  standardise(values, weights);
  for (double& value : values) value = std::clamp(value, -kReach, kReach);
}

Misfit::Misfit(Values arm, Values outcome, Values row_weights, double design_effect)
    : weights(std::move(row_weights)), rows(weights.size()) {
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  const double factor = std::accumulate(weights.begin(), weights.end(), 0.0) / squares;
  for (double& weight : weights) weight *= factor / design_effect;
  for (Values* errors : {&arm, &outcome}) {
    tame(*errors, weights);
    standardise(*errors, weights);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    // Half way between the row's own square and the mean square of 2: skewed residuals that are
    // all small in a group then show no pattern.
    const double square = (arm[i] * arm[i] + outcome[i] * outcome[i] + 2) / 2;
    rows[i] = {{weights[i] * (arm[i] + outcome[i]), weights[i] * (arm[i] - outcome[i])},
               design_effect * weights[i] * weights[i] * square};
    total.add(rows[i]);
    effective_size += weights[i];
  }
}

// A pattern of statistic s biases a mean of n rows by at most about s / (2 sqrt(n)) standard
// errors. So the second term lets slip 0.075 of one, and spares a large study its needless refits.
double Misfit::bar(double patterns) const {
  return regress::chance_level(patterns) + 0.15 * std::sqrt(effective_size);
}

}  // namespace safepolicy::confounding
