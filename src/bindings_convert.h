#ifndef SAFEPOLICY_BINDINGS_CONVERT_H
#define SAFEPOLICY_BINDINGS_CONVERT_H

#include <Rcpp.h>

#include <algorithm>
#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "search/split.h"

namespace safepolicy {

// A view of `size` values of a double, integer, logical or factor vector, from `offset` on.
inline Column as_column(SEXP values, int size, R_xlen_t offset = 0) {
  if (Rf_xlength(values) < offset + size) Rcpp::stop("A covariate has too few values.");
  Column column;
  column.size = size;
  // An ALTREP vector is expanded here, on R's thread, and that may raise an R error.
  Rcpp::unwindProtect([&] {
    if (TYPEOF(values) == REALSXP) {
      column.reals = REAL_RO(values) + offset;
    } else {
      column.integers = (Rf_isLogical(values) ? LOGICAL_RO(values) : INTEGER_RO(values)) + offset;
    }
    return R_NilValue;
  });
  if (Rf_isFactor(values) && !Rf_inherits(values, "ordered")) column.levels = Rf_nlevels(values);
  return column;
}

// Views of the columns of a matrix or of a list of vectors, valid while `x` lives.
inline std::vector<Column> as_columns(SEXP x, int size) {
  const bool is_list = TYPEOF(x) == VECSXP;
  std::vector<Column> columns(is_list ? Rf_length(x) : Rf_ncols(x));
  R_xlen_t index = 0;
  for (Column& column : columns) {
    column = is_list ? as_column(VECTOR_ELT(x, index), size) : as_column(x, size, index * size);
    ++index;
  }
  return columns;
}

template <typename Item, typename Convert>
Rcpp::List list_of(const std::vector<Item>& items, const Convert& convert) {
  Rcpp::List list(items.size());
  std::transform(items.begin(), items.end(), list.begin(), convert);
  return list;
}

// The arguments of split_test() in R, with the column counted from 1.
inline Rcpp::List wrap_split(const Split& split) {
  return Rcpp::List::create(
      Rcpp::Named("column") = split.column + 1, Rcpp::Named("left_max") = split.left_max,
      Rcpp::Named("right_min") = split.right_min, Rcpp::Named("left_levels") = split.left_levels,
      Rcpp::Named("missing_left") = split.missing_left);
}

// A Monitor::Poll that answers Ctrl-C. Rcpp's own check would turn the error of an expired
// setTimeLimit() into an interrupt, which ends a script.
inline void poll_interrupt(double /*done*/) {
  Rcpp::unwindProtect([] {
    R_CheckUserInterrupt();
    return R_NilValue;
  });
}

// A Monitor::Poll that also calls the R function `progress`, which must outlive it.
inline Monitor::Poll poll_with(const Rcpp::Function& progress) {
  return [&progress](double done) {
    poll_interrupt(done);
    progress(done);
  };
}

}  // namespace safepolicy

#endif
