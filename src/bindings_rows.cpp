// Single passes over R's own vectors of rows, which R would make in several.

#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "bindings_convert.h"
#include "common/groups.h"
#include "common/hash.h"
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
  for (int index = 0; index < scores.size(); ++index) {
    Node& node = nodes[index];
    node.leaf = Rf_isNull(scores[index]);
    if (node.leaf != 0) continue;
    const Rcpp::List score = scores[index];
    const Rcpp::List parts = score["parts"];
    for (SEXP part : parts) node.parts.push_back(as_part(part, last_row));
    node.cut = Rcpp::as<double>(score["cut"]);
    node.ties_hold = Rcpp::as<bool>(score["ties_hold"]);
  }
  safepolicy::walk::link_nodes(nodes);
  return nodes;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<double> cluster_sums_cpp(const Rcpp::NumericVector& values,
                                     const Rcpp::IntegerVector& cluster) {
  if (values.size() != cluster.size()) Rcpp::stop("Each value needs one cluster.");
  return safepolicy::cluster_sums(values.begin(), cluster.begin(), values.size());
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector hash_uniform_cpp(const Rcpp::NumericVector& values) {
  Rcpp::NumericVector hashes(Rcpp::no_init(values.size()));
  std::transform(values.begin(), values.end(), hashes.begin(), safepolicy::hash_uniform);
  return hashes;
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector dense_ranks_cpp(const Rcpp::List& keys, const Rcpp::IntegerVector& sorted) {
  const int size = static_cast<int>(sorted.size());
  Rcpp::IntegerVector ranks(Rcpp::no_init(size));
  safepolicy::dense_ranks(safepolicy::as_columns(keys, size), sorted.begin(), size, ranks.begin());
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
