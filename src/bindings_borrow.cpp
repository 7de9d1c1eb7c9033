#include "borrow/objective.h"
#include "borrow/power_sums.h"

namespace {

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
  return as_numeric(
      safepolicy::borrow_optimum(as_samples(samples), as_criterion(criterion), starts));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List power_sums_cpp(const arma::vec& effect, const arma::vec& gap, const arma::vec& scale) {
  safepolicy::PowerSums sums;
  for (arma::uword row = 0; row < effect.n_elem; ++row) {
    sums.add(scale(row) * effect(row), scale(row) * gap(row));
  }
  return Rcpp::List::create(Rcpp::Named("count") = effect.n_elem,
                            Rcpp::Named("second") = as_numeric(sums.second),
                            Rcpp::Named("third") = as_numeric(sums.third),
                            Rcpp::Named("fourth") = as_numeric(sums.fourth));
}
