#include "confounding/diffuse.h"

#include <cmath>

#include "regress/screen.h"

namespace safepolicy::confounding {
namespace {

constexpr int kSweeps = 6;

void remove_line(const Values& z, const Values& weights, Values& values) {
  double sum = 0;
  double squares = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    sum += weights[i] * z[i] * values[i];
    squares += weights[i] * z[i] * z[i];
  }
  const double slope = squares > 0 ? sum / squares : 0;
  for (std::size_t i = 0; i < z.size(); ++i) values[i] -= slope * z[i];
}

}  // namespace

void ChiSquared::add(const Evidence& evidence) {
  add(ChiSquared{{evidence.statistic(0), evidence.statistic(1)},
                 evidence.variance > 0 ? 1.0 : 0.0});
}

void ChiSquared::add(const ChiSquared& other) {
  for (const std::size_t k : {0, 1}) statistics[k] += other.statistics[k];
  freedom += other.freedom;
}

// The bound on the tail is that of Laurent and Massart (2000).
bool ChiSquared::passes(double bar) const {
  return largest() > freedom + std::sqrt(2 * freedom * bar) + bar;
}

Features backfit(const Residuals& residuals, const std::function<void(Residuals&)>& sweep) {
  Residuals left = residuals;
  for (int pass = 0; pass < kSweeps; ++pass) sweep(left);
  Features fits{residuals.arm, residuals.outcome};
  for (std::size_t i = 0; i < left.arm.size(); ++i) {
    fits[0][i] -= left.arm[i];
    fits[1][i] -= left.outcome[i];
  }
  return fits;
}

Features find_lines(const Models& models, const Misfit& misfit, std::size_t columns,
                    Monitor& monitor) {
  if (columns <= regress::kLinesAlwaysHeld) return {};
  ChiSquared together;
  for (std::size_t j = 0; j < columns; ++j) {
    const Values z = models.standardised(j);
    Evidence line;
    for (std::size_t i = 0; i < z.size(); ++i) line.add(misfit.rows[i], z[i]);
    together.add(line);
  }
  if (!together.passes(misfit.bar(1))) return {};
  return backfit(models.residuals(), [&](Residuals& left) {
    for (std::size_t j = 0; j < columns; ++j) {
      monitor.check();
      const Values z = models.standardised(j);
      for (Values* values : {&left.arm, &left.outcome}) remove_line(z, misfit.weights, *values);
    }
  });
}

}  // namespace safepolicy::confounding
