#include <RcppArmadillo.h>

#include "bindings_convert.h"
#include "borrow/features.h"
#include "borrow/objective.h"
#include "borrow/power_sums.h"

namespace {

// With fewer rows, starting threads costs more than it saves.
constexpr std::size_t kLeastThreadedRows = 10000;

int useful_threads(const safepolicy::Features& features, const int threads) {
  return features.design.rows < kLeastThreadedRows ? 1 : threads;
}

// R's own doubles: a converted copy would not outlive the pointer.
const double* doubles(SEXP values, const std::size_t size) {
  if (TYPEOF(values) != REALSXP || static_cast<std::size_t>(Rf_xlength(values)) != size) {
    Rcpp::stop("Expected %d doubles.", size);
  }
  return REAL(values);
}

// A view that is valid while `features` lives.
safepolicy::Features as_features(const Rcpp::List& features) {
  SEXP design = features["design"];
  const auto rows = static_cast<std::size_t>(Rf_nrows(design));
  const auto columns = static_cast<std::size_t>(Rf_ncols(design));
  return {{doubles(design, rows * columns), rows, columns},
          doubles(features["centre"], columns),
          doubles(features["spread"], columns)};
}

std::vector<safepolicy::BorrowSample> as_samples(const Rcpp::List& samples) {
  std::vector<safepolicy::BorrowSample> converted;
  converted.reserve(samples.size());
  for (R_xlen_t index = 0; index < samples.size(); ++index) {
    const Rcpp::List sample = samples[index];
    converted.push_back({Rcpp::as<arma::mat>(sample["features"]),
                         Rcpp::as<arma::vec>(sample["weight"]),
                         Rcpp::as<arma::vec>(sample["effect"]), Rcpp::as<arma::vec>(sample["gap"]),
                         Rcpp::as<arma::uvec>(sample["cluster"]) - 1});
  }
  return converted;
}

safepolicy::BorrowCriterion as_criterion(const Rcpp::List& criterion) {
  return {Rcpp::as<bool>(criterion["counts_bias"]), Rcpp::as<double>(criterion["bias_quantile"]),
          Rcpp::as<double>(criterion["variance_quantile"]), Rcpp::as<double>(criterion["ridge"])};
}

template <typename Values>
Rcpp::NumericVector as_numeric(const Values& values) {
  return Rcpp::NumericVector(values.begin(), values.end());
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List borrow_objective_cpp(const Rcpp::List& samples, const Rcpp::List& criterion,
                                const arma::vec& theta) {
  const auto at = safepolicy::borrow_objective(as_samples(samples), as_criterion(criterion), theta);
  return Rcpp::List::create(Rcpp::Named("value") = at.value,
                            Rcpp::Named("gradient") = as_numeric(at.gradient));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector borrow_optimum_cpp(const Rcpp::List& samples, const Rcpp::List& criterion,
                                       const arma::mat& starts) {
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  return as_numeric(
      safepolicy::borrow_optimum(as_samples(samples), as_criterion(criterion), starts, monitor));
}

// [[Rcpp::export(rng = false)]]
arma::mat tilt_features_cpp(const Rcpp::List& features, const arma::uvec& columns) {
  return safepolicy::tilt_features(as_features(features), columns - 1);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector borrowed_share_cpp(const arma::mat& features, const arma::vec& theta) {
  return as_numeric(safepolicy::borrowed_share(features, theta));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix feature_sums_cpp(const Rcpp::List& features, SEXP offset, SEXP value,
                                     const Rcpp::IntegerVector& cluster,
                                     const Rcpp::NumericVector& multiplier, const int threads) {
  const safepolicy::Features view = as_features(features);
  const bool is_clustered = cluster.size() > 0;
  const std::size_t count = is_clustered ? Rcpp::max(cluster) : view.design.rows;
  const safepolicy::Units units{is_clustered ? cluster.begin() : nullptr,
                                doubles(multiplier, count), count};
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  const std::vector<double> sums = safepolicy::feature_sums(
      view, doubles(offset, view.design.columns), doubles(value, view.design.rows), units,
      {monitor, useful_threads(view, threads)});
  return {2, static_cast<int>(view.design.columns), sums.begin()};
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix feature_gram_cpp(const Rcpp::List& features, SEXP weight, const int threads) {
  const safepolicy::Features view = as_features(features);
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  const std::vector<double> gram = safepolicy::feature_gram(
      view, doubles(weight, view.design.rows), {monitor, useful_threads(view, threads)});
  const auto columns = static_cast<int>(view.design.columns);
  return {columns, columns, gram.begin()};
}

// [[Rcpp::export(rng = false)]]
std::vector<double> feature_index_cpp(const Rcpp::List& features, SEXP slopes) {
  const safepolicy::Features view = as_features(features);
  return safepolicy::feature_index(view, doubles(slopes, view.design.columns));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List power_sums_cpp(const arma::vec& effect, const arma::vec& gap, const arma::vec& scale) {
  if (gap.n_elem != effect.n_elem || scale.n_elem != effect.n_elem) {
    Rcpp::stop("Each effect needs one gap and one scale.");
  }
  const safepolicy::PowerSums sums(effect.memptr(), gap.memptr(), scale.memptr(), effect.n_elem);
  return Rcpp::List::create(Rcpp::Named("count") = effect.n_elem,
                            Rcpp::Named("second") = as_numeric(sums.second),
                            Rcpp::Named("third") = as_numeric(sums.third),
                            Rcpp::Named("fourth") = as_numeric(sums.fourth));
}
