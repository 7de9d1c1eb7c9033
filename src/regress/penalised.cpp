#include "regress/penalised.h"

#include <RcppArmadillo.h>

#include <stdexcept>

#include "regress/likelihood.h"

namespace safepolicy::regress {
namespace {

// Each degree of freedom is charged this much more than the likelihood asks, so that a group with
// no signal is usually shrunk away. It hardly moves a strong effect.
constexpr double kCaution = 1.4;
constexpr double kLeastLogisticPenalty = 0.01;  // Keeps a separated fit finite.
constexpr double kFreedomTolerance = 0.03;
constexpr int kMaxPenaltySteps = 30;
constexpr int kMaxNewtonSteps = 40;

arma::vec term_penalties(const Design& design) {
  arma::vec penalties(design.terms.size());
  for (arma::uword t = 0; t < penalties.n_elem; ++t) {
    penalties[t] = design.penalties[design.terms[t].group];
  }
  return penalties;
}

arma::vec group_sums(const Design& design, const arma::vec& values) {
  arma::vec sums(design.penalties.size(), arma::fill::zeros);
  for (arma::uword t = 0; t < values.n_elem; ++t) sums[design.terms[t].group] += values[t];
  return sums;
}

// The deviance as a quadratic in the coefficients, around `origin`.
struct Quadratic {
  Quadratic(const Design& design, const Runner& runner) : origin(design.coefficients) {
    const Expansion expansion = expand_deviance(design, runner);
    deviance = expansion.deviance;
    score = arma::vec(expansion.score);
    information = arma::mat(expansion.information.data(), origin.n_elem, origin.n_elem);
  }

  double total_weight() const { return information(0, 0); }
  double curvature(const arma::vec& step) const {
    const std::lock_guard lock(blas_mutex);
    return arma::dot(step, information * step);
  }
  double penalised_deviance(const arma::vec& penalties) const {
    return deviance + arma::accu(penalties % origin % origin);
  }

  arma::vec origin;
  double deviance;
  arma::vec score;
  arma::mat information;
};

void bound_penalties(Design& design, const Quadratic& quadratic, double most) {
  const double least = std::max(1e-10 * quadratic.information.diag().max(),
                                design.sample.logistic ? kLeastLogisticPenalty : 0);
  for (std::size_t group = kSharedGroup; group < design.penalties.size(); ++group) {
    design.penalties[group] = std::max(std::min(design.penalties[group], most), least);
  }
}

// The step to the penalised minimum. The penalties follow the update of Fellner and Schall (Wood
// and Fasiolo, 2017): dispersion times degrees of freedom over the sum of squared coefficients.
arma::vec tuned_step(Design& design, const Quadratic& quadratic, const Runner& runner) {
  arma::vec last_freedom(design.penalties.size(), arma::fill::value(-1));
  // A group that was shrunk away gets another chance, from half way.
  bound_penalties(design, quadratic, quadratic.total_weight());
  for (int iteration = 1;; ++iteration) {
    runner.monitor.check();
    const std::lock_guard lock(blas_mutex);
    const arma::vec penalties = term_penalties(design);
    arma::mat inverse = quadratic.information;
    inverse.diag() += penalties;
    // The least penalty keeps this matrix well conditioned, so only a NaN can make it fail.
    if (!arma::inv_sympd(inverse, inverse)) throw std::runtime_error("A regression failed.");
    const arma::vec gradient = quadratic.score - penalties % quadratic.origin;
    arma::vec step = inverse * gradient;

    const arma::vec freedom = group_sums(design, 1 - penalties % inverse.diag());
    const bool settled = arma::abs(freedom - last_freedom).max() < kFreedomTolerance;
    if (settled || !design.tuned || iteration == kMaxPenaltySteps) return step;
    last_freedom = freedom;

    const double minimum = quadratic.penalised_deviance(penalties) - arma::dot(step, gradient);
    const double dispersion =
        design.sample.logistic ? 1 : std::max(minimum, 0.0) / (design.sample.effective_size - 1);
    const arma::vec squares = group_sums(design, arma::square(quadratic.origin + step));
    for (arma::uword group = kSharedGroup; group < freedom.n_elem; ++group) {
      design.penalties[group] = (kCaution * dispersion * std::max(freedom[group], 1e-9) + 1e-30) /
                                (squares[group] + 1e-40);
    }
    bound_penalties(design, quadratic, 1e6 * quadratic.total_weight());
  }
}

// The penalties change from step to step, and a rise in them can pay for a leap to where chances
// are 0 or 1 and Newton's method is lost. So the deviance must also stay near its quadratic.
bool is_sound_step(const Quadratic& here, const Quadratic& there, const arma::vec& penalties,
                   double tolerance) {
  const arma::vec step = there.origin - here.origin;
  const double curvature = here.curvature(step);
  const double promised = 2 * arma::accu(step % here.score) - curvature;
  const double shortfall = promised - (here.deviance - there.deviance);
  return shortfall <= std::max(curvature, promised) / 2 + tolerance &&
         there.penalised_deviance(penalties) <= here.penalised_deviance(penalties) + tolerance;
}

void move_to(Design& design, const arma::vec& coefficients) {
  design.coefficients.assign(coefficients.begin(), coefficients.end());
}

}  // namespace

void fit_penalised(Design& design, double tolerance, const Runner& runner) {
  Quadratic here(design, runner);
  for (int passes = 0; passes < kMaxNewtonSteps;) {
    arma::vec step = tuned_step(design, here, runner);
    move_to(design, here.origin + step);
    // Newton's method squares the error, which tells what the next step would gain.
    const double gain = here.curvature(step);
    if (!design.sample.logistic || gain * gain < tolerance * here.total_weight()) return;

    const arma::vec penalties = term_penalties(design);
    for (; passes < kMaxNewtonSteps; ++passes) {
      const Quadratic there(design, runner);
      if (is_sound_step(here, there, penalties, tolerance)) {
        here = there;
        ++passes;
        break;
      }
      step /= 2;
      move_to(design, here.origin + step);
    }
  }
  move_to(design, here.origin);
}

}  // namespace safepolicy::regress
