#include "search/half_space.h"

#include <RcppArmadillo.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <random>
#include <stdexcept>
#include <utility>

#include "search/tree/pair.h"

namespace safepolicy {
namespace {

// The terms in coordinates where they are uncorrelated, so that no direction is special.
struct Design {
  Design(const std::vector<std::vector<double>>& terms, const std::vector<double>& given,
         Monitor& monitor);
  Design(const Design&) = delete;

  // z * beta and z' * weights, a column at a time. Threads call these, and the matrix products of
  // the serial OpenBLAS share a buffer.
  arma::vec margins(const arma::vec& beta) const {
    arma::vec sums(z.n_rows, arma::fill::zeros);
    for (arma::uword j = 0; j < z.n_cols; ++j) {
      tree::add_values(sums.memptr(), z.colptr(j), static_cast<int>(z.n_rows), beta[j]);
    }
    return sums;
  }
  arma::vec moments(const arma::vec& weights) const {
    arma::vec sums(z.n_cols);
    for (arma::uword j = 0; j < z.n_cols; ++j) sums[j] = arma::dot(z.col(j), weights);
    return sums;
  }

  arma::mat z;          // a column of ones, then the whitened terms
  arma::mat to_slopes;  // takes coefficients on z to slopes on the terms
  arma::vec scores;     // whole numbers: sums are exact, and the outcome's unit drops out
};

Design::Design(const std::vector<std::vector<double>>& terms, const std::vector<double>& given,
               Monitor& monitor)
    : scores(given) {
  arma::mat x(given.size(), terms.size());
  for (arma::uword j = 0; j < x.n_cols; ++j) x.col(j) = arma::vec(terms[j]);
  x.each_row() -= arma::mean(x);
  const arma::rowvec scale = arma::stddev(x);
  x.each_row() /= scale;
  // Products go a block of rows at a time, so that Ctrl-C is answered.
  const auto each_block = [&](const auto& use) {
    constexpr arma::uword kBlock = 512;
    for (arma::uword first = 0; first < x.n_rows; first += kBlock) {
      monitor.check();
      const arma::span rows(first, std::min(first + kBlock, x.n_rows) - 1);
      use(rows, arma::mat(x.rows(rows)));
    }
  };
  arma::mat products(x.n_cols, x.n_cols, arma::fill::zeros);
  each_block([&](const arma::span&, const arma::mat& block) { products += block.t() * block; });
  arma::vec variances;
  arma::mat axes;
  if (!arma::eig_sym(variances, axes, arma::mat(products / x.n_rows))) {
    throw std::runtime_error("The covariates of a linear rule could not be decorrelated.");
  }
  const arma::uvec kept = arma::find(variances > 1e-13);
  arma::mat rotation = axes.cols(kept) * arma::diagmat(1 / arma::sqrt(variances(kept)));

  z.ones(x.n_rows, rotation.n_cols + 1);
  each_block([&](const arma::span& rows, const arma::mat& block) {
    z(rows, arma::span(1, rotation.n_cols)) = block * rotation;
  });
  rotation.each_col() /= scale.t();
  to_slopes = arma::join_rows(arma::zeros(x.n_cols), rotation);
  scores = arma::round(scores / arma::mean(arma::abs(scores)) * 1048576.0);
}

// One local search. Its pseudo-random directions depend on the start's number alone.
class Climber {
 public:
  // Start 0 is the least-squares fit of the scores; later ones stray ever further from it.
  Climber(const Design& design, const std::size_t start, Monitor& monitor)
      : design_(design), monitor_(monitor), engine_(start) {
    const double stray = std::min(0.15 * static_cast<double>(start), 2.0);
    beta_ = arma::normalise(design.moments(design.scores)) + (stray + 1e-6) * any_direction();
    width_ = kWidths[start % 3];
    move_to(beta_);
  }

  // Gradient ascent on a smooth step function of the margin, which is sharpened as it goes.
  void anneal() {
    const double sharpest = 1 / std::sqrt(static_cast<double>(margins_.n_elem));
    arma::vec velocity(beta_.n_elem, arma::fill::zeros);
    // A large sample has a smoother landscape, so it needs no more steps to reach its finer width.
    const double cooling = std::min(kCooling, std::pow(sharpest / width_, 1.0 / kMostSteps));
    for (; width_ > sharpest; width_ *= cooling) {
      const arma::vec pull = design_.scores / arma::square(1 + arma::square(margins_ / width_));
      const arma::vec gradient = design_.moments(pull);
      velocity = 0.7 * velocity + arma::normalise(gradient - arma::dot(gradient, beta_) * beta_);
      move_to(beta_ + 0.1 * width_ * velocity);
    }
  }

  // Exact line searches, until `patience` in a row have gained nothing.
  void polish(const std::size_t patience) {
    for (std::size_t idle = 0; idle < patience; ++idle) {
      const double before = value();
      const arma::vec from = beta_;
      const arma::vec direction = any_direction();
      move_to(from + best_step(design_.margins(direction)) * direction);
      const double after = value();
      if (after > before) idle = 0;
      if (after < before) move_to(from);
    }
  }

  double value() const { return arma::accu(design_.scores % (margins_ > 0)); }
  const arma::vec& beta() const { return beta_; }

 private:
  static constexpr double kWidths[] = {0.6, 0.3, 0.15};
  static constexpr double kCooling = 0.95;
  static constexpr double kMostSteps = 70;

  arma::vec any_direction() {
    arma::vec direction(design_.z.n_cols);
    for (double& entry : direction) entry = static_cast<double>(engine_()) / 2147483648.0 - 1;
    return arma::normalise(direction);
  }

  void move_to(const arma::vec& beta) {
    monitor_.check();
    beta_ = arma::normalise(beta);
    margins_ = design_.margins(beta_);
  }

  // Each row changes side at one step. Only the nearest such steps can hold an improvement.
  double best_step(const arma::vec& rates) const {
    std::vector<std::pair<double, double>> changes;
    changes.reserve(rates.n_elem);
    for (arma::uword i = 0; i < rates.n_elem; ++i) {
      if (rates[i] == 0 || design_.scores[i] == 0) continue;
      changes.emplace_back(-margins_[i] / rates[i], std::copysign(1, rates[i]) * design_.scores[i]);
    }
    const auto nearest = static_cast<std::ptrdiff_t>(12 * std::sqrt(changes.size()));
    if (nearest < static_cast<std::ptrdiff_t>(changes.size())) {
      std::nth_element(changes.begin(), changes.begin() + nearest, changes.end(),
                       [](auto& a, auto& b) { return std::abs(a.first) < std::abs(b.first); });
      changes.resize(nearest);
    }
    std::sort(changes.begin(), changes.end());
    double step = 0;
    double gain = 0;
    double best_gain = -arma::datum::inf;
    for (std::size_t k = 0; k + 1 < changes.size(); ++k) {
      gain += changes[k].second;
      if (gain > best_gain && changes[k + 1].first - changes[k].first > 1e-9) {
        best_gain = gain;
        step = (changes[k].first + changes[k + 1].first) / 2;
      }
    }
    return step;
  }

  const Design& design_;
  Monitor& monitor_;
  std::mt19937 engine_;
  arma::vec beta_;
  arma::vec margins_;
  double width_ = 0;
};

}  // namespace

std::vector<double> good_half_space(const std::vector<std::vector<double>>& terms,
                                    const std::vector<double>& scores, const int most_starts,
                                    const int threads, Monitor& monitor) {
  const Design design(terms, scores, monitor);
  // Small samples have rougher landscapes, and can afford more starts.
  const auto starts = std::clamp<std::size_t>(2000000 / design.z.n_elem, 2, most_starts);
  const auto patience = std::clamp<std::size_t>(20000000 / design.z.n_elem, 12, 40);
  std::vector<arma::vec> betas(starts);
  arma::vec values(starts);
  monitor.run_tasks(static_cast<int>(starts), threads, [&](const int start, int) {
    Climber climber(design, start, monitor);
    climber.anneal();
    climber.polish(patience);
    betas[start] = climber.beta();
    values[start] = climber.value();
  });
  return arma::conv_to<std::vector<double>>::from(design.to_slopes * betas[values.index_max()]);
}

}  // namespace safepolicy
