// Single passes over R's own vectors of rows, which R would make in several.

#include <Rcpp.h>

#include <algorithm>
#include <array>
#include <vector>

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

// The rows where `holds` is TRUE, FALSE and NA. No branch depends on a row's answer.
// [[Rcpp::export(rng = false)]]
Rcpp::List split_rows_cpp(const Rcpp::IntegerVector& rows, const Rcpp::LogicalVector& holds) {
  if (rows.size() != holds.size()) Rcpp::stop("Each row needs one answer.");
  const auto no = std::count(holds.begin(), holds.end(), 0);
  const auto undecided = std::count(holds.begin(), holds.end(), NA_LOGICAL);
  Rcpp::IntegerVector if_yes(Rcpp::no_init(rows.size() - no - undecided));
  Rcpp::IntegerVector if_no(Rcpp::no_init(no));
  Rcpp::IntegerVector if_undecided(Rcpp::no_init(undecided));
  std::array<int*, 3> next{if_no.begin(), if_yes.begin(), if_undecided.begin()};
  const int* answer = holds.begin();
  for (const int row : rows) {
    *next[static_cast<int>(*answer != 0) + static_cast<int>(*answer == NA_LOGICAL)]++ = row;
    ++answer;
  }
  return Rcpp::List::create(Rcpp::Named("yes") = if_yes, Rcpp::Named("no") = if_no,
                            Rcpp::Named("undecided") = if_undecided);
}
