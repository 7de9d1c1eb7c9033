#include <Rcpp.h>

#include <vector>

#include "safety/bound.h"

// [[Rcpp::export(rng = false)]]
double bootstrap_quantile_cpp(const Rcpp::NumericVector& totals, const Rcpp::NumericVector& weights,
                              double critical) {
  if (totals.size() != weights.size()) Rcpp::stop("Each total needs one weight.");
  std::vector<safepolicy::safety::Unit> units;
  units.reserve(static_cast<std::size_t>(totals.size()));
  const R_xlen_t size = totals.size();
  for (R_xlen_t i = 0; i < size; ++i) units.push_back({totals[i], weights[i]});
  return safepolicy::safety::bootstrap_quantile(units, critical);
}
