// Hashes of rows, by which a fit recognises those that it was learned from.

#include <Rcpp.h>

#include <cstdint>
#include <vector>

#include "sketch/sketch.h"

namespace {

namespace sketch = safepolicy::sketch;

std::vector<std::uint64_t> row_hashes(const Rcpp::List& columns, const Rcpp::NumericVector& steps,
                                      int rows) {
  if (rows < 0 || steps.size() != columns.size()) Rcpp::stop("Each column needs one step.");
  std::vector<sketch::Column> views;
  for (R_xlen_t index = 0; index < columns.size(); ++index) {
    SEXP values = columns[index];
    if (TYPEOF(values) != REALSXP || Rf_xlength(values) != rows) {
      Rcpp::stop("Each column needs one double a row.");
    }
    views.push_back({REAL_RO(values), steps[index]});
  }
  return sketch::hash_rows(views, static_cast<std::size_t>(rows));
}

}  // namespace

// A key's fingerprint is the last 16 bits of its hash. `cluster` may be NULL.
// [[Rcpp::export(rng = false)]]
Rcpp::List sample_keys_cpp(const Rcpp::List& columns, const Rcpp::NumericVector& steps, int rows,
                           SEXP cluster, int level, int capacity) {
  if (level < 0 || level > 63 || capacity < 1) Rcpp::stop("The sample's size is out of range.");
  const bool clustered = !Rf_isNull(cluster);
  const Rcpp::IntegerVector ids = clustered ? Rcpp::IntegerVector(cluster) : Rcpp::IntegerVector();
  if (clustered && ids.size() != rows) Rcpp::stop("Each row needs one cluster.");
  const sketch::Sample sample =
      sketch::sample_keys(row_hashes(columns, steps, rows), clustered ? ids.begin() : nullptr,
                          level, static_cast<std::size_t>(capacity));
  std::vector<int> fingerprints, units, first_rows;
  for (const sketch::Key& key : sample.keys) {
    fingerprints.push_back(static_cast<int>(key.hash & 0xffffU));
    units.push_back(key.units);
    first_rows.push_back(static_cast<int>(key.first_row) + 1);
  }
  return Rcpp::List::create(Rcpp::Named("level") = sample.level,
                            Rcpp::Named("fingerprint") = fingerprints, Rcpp::Named("units") = units,
                            Rcpp::Named("row") = first_rows);
}

// [[Rcpp::export(rng = false)]]
double checksum_cpp(const Rcpp::List& columns, const Rcpp::NumericVector& steps, int rows) {
  return sketch::checksum(row_hashes(columns, steps, rows));
}
