// Single passes over R's own vectors of rows, which R would make in several.

#include <Rcpp.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "bindings_columns.h"
#include "walk/walk.h"

namespace {

using safepolicy::walk::Node;
using safepolicy::walk::Part;

// A view of a score_part(), whose column must reach row `last_row`.
Part as_part(const Rcpp::List& given, int last_row) {
  SEXP values = given["values"];
  Part part;
  part.points = Rcpp::as<std::vector<double>>(given["points"]);
  part.missing = Rcpp::as<double>(given["missing"]);
  if (Rf_xlength(values) < last_row) Rcpp::stop("A covariate has too few values.");
  if (TYPEOF(values) == REALSXP && part.points.size() == 1) {
    part.numbers = REAL_RO(values);
  } else if (Rf_isFactor(values) || Rf_isLogical(values)) {
    part.codes = INTEGER_RO(values);
    part.first_code = Rf_isLogical(values) ? 0 : 1;
  } else {
    Rcpp::stop("A covariate is not of the kind that its test needs.");
  }
  return part;
}

std::vector<Node> as_nodes(const Rcpp::List& scores, int last_row) {
  std::vector<Node> nodes(scores.size());
  std::vector<int> open;  // branches whose `no` side is still to come
  int leaves = 0;
  for (int index = 0; index < scores.size(); ++index) {
    Node& node = nodes[index];
    if (Rf_isNull(scores[index])) {
      node.leaf = ++leaves;
      if (open.empty()) break;
      nodes[open.back()].no = index + 1;
      open.pop_back();
      continue;
    }
    const Rcpp::List score = scores[index];
    const Rcpp::List parts = score["parts"];
    for (SEXP part : parts) node.parts.push_back(as_part(part, last_row));
    node.cut = Rcpp::as<double>(score["cut"]);
    node.ties_hold = Rcpp::as<bool>(score["ties_hold"]);
    open.push_back(index);
  }
  return nodes;
}

}  // namespace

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

// SplitMix64 of whole numbers (Steele, Lea and Flood, 2014), as numbers from 0 to 1.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector hash_uniform_cpp(const Rcpp::NumericVector& values) {
  Rcpp::NumericVector hashes(Rcpp::no_init(values.size()));
  std::transform(values.begin(), values.end(), hashes.begin(), [](double value) {
    std::uint64_t bits = static_cast<std::uint64_t>(value) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
    return static_cast<double>((bits ^ (bits >> 31U)) >> 11U) * 0x1p-53;
  });
  return hashes;
}

// Each row's rank among the distinct rows of `keys`, which `sorted` puts in order.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector dense_ranks_cpp(const Rcpp::List& keys, const Rcpp::IntegerVector& sorted) {
  const int size = static_cast<int>(sorted.size());
  const std::vector<safepolicy::Column> columns = safepolicy::as_columns(keys, size);
  const auto differ = [&columns](int a, int b) {
    return std::any_of(columns.begin(), columns.end(), [a, b](const safepolicy::Column& column) {
      return column[a] != column[b] && !(std::isnan(column[a]) && std::isnan(column[b]));
    });
  };
  Rcpp::IntegerVector ranks(Rcpp::no_init(size));
  int rank = 0;
  for (int i = 0; i < size; ++i) {
    if (i == 0 || differ(sorted[i - 1] - 1, sorted[i] - 1)) ++rank;
    ranks[sorted[i] - 1] = rank;
  }
  return ranks;
}

// `scores` has a test_score() for each of rule_nodes(), and NULL for a leaf. `rows` may be NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::List walk_rule_cpp(const Rcpp::List& scores, SEXP rows, int size) {
  Rcpp::IntegerVector listed;
  int last_row = size;
  if (!Rf_isNull(rows)) {
    listed = rows;
    last_row = 0;
    for (const int row : listed) {
      if (row < 1) Rcpp::stop("Row numbers must be positive.");
      last_row = std::max(last_row, row);
    }
    if (listed.size() != size) Rcpp::stop("Each row needs one number.");
  }
  Rcpp::IntegerVector leaves(Rcpp::no_init(size));
  const auto stopped = safepolicy::walk::walk_rule(
      as_nodes(scores, last_row), Rf_isNull(rows) ? nullptr : listed.begin(), size, leaves.begin());
  for (const auto& positions : stopped) {
    for (const int position : positions) leaves[position - 1] = NA_INTEGER;
  }
  return Rcpp::List::create(Rcpp::Named("leaves") = leaves, Rcpp::Named("stopped") = stopped);
}
