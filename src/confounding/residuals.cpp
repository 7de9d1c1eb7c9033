#include "confounding/residuals.h"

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

void standardise_and_clip(Values& values, const Values& weights) {
  standardise(values, weights);
  for (double& value : values) value = std::clamp(value, -kClip, kClip);
}

Residuals::Residuals(ValuePair differences, const ValuePair& row_weights, double design_effect,
                     std::size_t search_count)
    : raw(std::move(differences)),
      weights(row_weights[kPropensity]),
      rows(weights.size()),
      searches(static_cast<double>(search_count)) {
  const auto sum = [](const Values& w) { return std::accumulate(w.begin(), w.end(), 0.0); };
  ValuePair standard = raw;
  for (const std::size_t k : {kPropensity, kOutcome}) {
    standardise_and_clip(standard[k], row_weights[k]);
    standardise(standard[k], row_weights[k]);
  }
  auto& [arm, outcome] = standard;
  // Rows without an outcome residual count as 0, and the variance over all rows stays 1.
  const double inflation = std::sqrt(sum(weights) / sum(row_weights[kOutcome]));
  const double squares = std::inner_product(weights.begin(), weights.end(), weights.begin(), 0.0);
  const double factor = sum(weights) / squares / design_effect;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    weights[i] *= factor;
    outcome[i] *= row_weights[kOutcome][i] > 0 ? inflation : 0;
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
double Residuals::critical_value(double patterns) const {
  return regress::chance_level(searches * patterns) + 0.15 * std::sqrt(effective_size);
}

}  // namespace safepolicy::confounding
