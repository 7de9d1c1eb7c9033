#include <Rcpp.h>

#include <algorithm>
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

// Sums by cluster, in order of first appearance. The ids are positive, so a table replaces hashing.
// [[Rcpp::export(rng = false)]]
std::vector<double> cluster_sums_cpp(const Rcpp::NumericVector& values,
                                     const Rcpp::IntegerVector& cluster) {
  if (values.size() != cluster.size()) Rcpp::stop("Each value needs one cluster.");
  std::vector<double> sums;
  if (cluster.size() == 0) return sums;
  const auto [least, most] = std::minmax_element(cluster.begin(), cluster.end());
  if (*least < 1) Rcpp::stop("Cluster ids must be positive.");
  std::vector<std::size_t> position(static_cast<std::size_t>(*most) + 1, 0);
  const R_xlen_t size = values.size();
  for (R_xlen_t i = 0; i < size; ++i) {
    std::size_t& own = position[static_cast<std::size_t>(cluster[i])];
    if (own == 0) {
      sums.push_back(0);
      own = sums.size();
    }
    sums[own - 1] += values[i];
  }
  return sums;
}
