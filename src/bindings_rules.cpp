#include <Rcpp.h>

#include <cmath>
#include <cstdint>
#include <vector>

#include "bindings_convert.h"
#include "search/constrained/quadrant.h"
#include "search/constrained/tree.h"
#include "search/half_plane.h"
#include "search/half_space.h"
#include "search/quadrant.h"
#include "search/quantise.h"
#include "search/threshold.h"

// Every `scores` and `to_beat` here is in the whole numbers that quantise_cpp() returns.

namespace {

using safepolicy::Monitor;
using safepolicy::poll_with;
using safepolicy::Totals;

struct Problem {
  std::vector<Totals> rows;
  safepolicy::Constraint constraint;
};

Problem as_problem(const Rcpp::NumericVector& scores, const Rcpp::Nullable<Rcpp::List>& limits) {
  Problem problem;
  problem.rows.reserve(scores.size());
  for (const double score : scores) problem.rows.push_back({static_cast<std::int64_t>(score)});
  if (limits.isNull()) return problem;
  const Rcpp::List list(limits);
  const Rcpp::NumericVector contrast = list["contrast"];
  const Rcpp::NumericVector spread = list["spread"];
  if (contrast.size() != scores.size() || spread.size() != scores.size()) {
    Rcpp::stop("A constraint is too short.");
  }
  problem.constraint =
      safepolicy::quantise_constraint({list["limit"], list["slope"], list["spread_base"]},
                                      contrast.begin(), spread.begin(), problem.rows);
  return problem;
}

std::vector<safepolicy::Column> columns_for(SEXP columns, const Rcpp::NumericVector& scores) {
  return safepolicy::as_columns(columns, static_cast<int>(scores.size()));
}

Rcpp::List wrap_condition(const safepolicy::Condition& condition) {
  Rcpp::RObject split;
  if (condition.split) split = safepolicy::wrap_split(*condition.split);
  return Rcpp::List::create(Rcpp::Named("split") = split, Rcpp::Named("left") = condition.left);
}

Rcpp::List wrap_conditions(const safepolicy::Conditions& found) {
  Rcpp::List conditions;
  for (const auto& condition : found.list) conditions.push_back(wrap_condition(condition));
  return Rcpp::List::create(Rcpp::Named("conditions") = conditions,
                            Rcpp::Named("exact") = found.exact);
}

safepolicy::Lagrangian as_lagrangian(const Rcpp::List& lagrangian) {
  return {Rcpp::as<std::vector<double>>(lagrangian["scores"]),
          Rcpp::as<double>(lagrangian["offset"])};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::vector<double> quantise_cpp(std::vector<double> values) {
  safepolicy::quantise(values);
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List best_threshold_cpp(SEXP columns, const Rcpp::NumericVector& scores,
                              const Rcpp::Nullable<Rcpp::List>& constraint,
                              const Rcpp::Nullable<Rcpp::List>& leaves, const int threads,
                              const Rcpp::Function& progress) {
  const Problem problem = as_problem(scores, constraint);
  safepolicy::LeafLimit limit;
  if (leaves.isNotNull()) {
    const Rcpp::List list(leaves);
    limit = {Rcpp::as<std::vector<int>>(list["if_holds"]),
             Rcpp::as<std::vector<int>>(list["if_fails"]), Rcpp::as<int>(list["count"]),
             Rcpp::as<int>(list["min_leaf"])};
  }
  Monitor monitor(poll_with(progress));
  const safepolicy::Threshold best = safepolicy::best_threshold(
      columns_for(columns, scores), problem.rows, problem.constraint, limit, threads, monitor);
  return Rcpp::List::create(Rcpp::Named("condition") = wrap_condition(best.condition),
                            Rcpp::Named("exact") = best.exact);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List best_quadrant_cpp(SEXP columns, const Rcpp::NumericVector& scores, const double to_beat,
                             const int threads, const Rcpp::Function& progress) {
  Monitor monitor(poll_with(progress));
  return wrap_conditions(safepolicy::best_quadrant(
      columns_for(columns, scores), {scores.begin(), scores.end()}, to_beat, threads, monitor));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List constrained_quadrant_cpp(SEXP columns, const Rcpp::NumericVector& scores,
                                    const Rcpp::Nullable<Rcpp::List>& constraint,
                                    const Rcpp::List& lagrangian, const double to_beat,
                                    const int threads, const Rcpp::Function& progress) {
  const Problem problem = as_problem(scores, constraint);
  Monitor monitor(poll_with(progress));
  return wrap_conditions(safepolicy::best_constrained_quadrant(
      columns_for(columns, scores), problem.rows, problem.constraint, as_lagrangian(lagrangian),
      std::llround(to_beat), threads, monitor));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List constrained_tree_cpp(SEXP columns, const Rcpp::NumericVector& scores,
                                const Rcpp::Nullable<Rcpp::List>& constraint,
                                const Rcpp::List& lagrangian, const double to_beat,
                                const int min_leaf, const int threads,
                                const Rcpp::Function& progress) {
  const Problem problem = as_problem(scores, constraint);
  Monitor monitor(poll_with(progress));
  return wrap_conditions(safepolicy::best_constrained_tree(
      columns_for(columns, scores), problem.rows, problem.constraint, as_lagrangian(lagrangian),
      min_leaf, std::llround(to_beat), threads, monitor));
}

// [[Rcpp::export(rng = false)]]
Rcpp::RObject best_half_plane_cpp(const std::vector<double>& x, const std::vector<double>& y,
                                  const Rcpp::NumericVector& scores,
                                  const Rcpp::Nullable<Rcpp::List>& constraint,
                                  const double to_beat, const int threads,
                                  const Rcpp::Function& progress) {
  const Problem problem = as_problem(scores, constraint);
  Monitor monitor(poll_with(progress));
  const auto best = safepolicy::best_half_plane(x, y, problem.rows, problem.constraint,
                                                std::llround(to_beat), threads, monitor);
  if (!best) return R_NilValue;
  return Rcpp::List::create(
      Rcpp::Named("slopes") = Rcpp::NumericVector(best->slopes.begin(), best->slopes.end()),
      Rcpp::Named("value") = static_cast<double>(best->score));
}

// [[Rcpp::export(rng = false)]]
std::vector<double> good_half_space_cpp(const std::vector<std::vector<double>>& terms,
                                        const std::vector<double>& scores, const int most_starts,
                                        const int threads, const Rcpp::Function& progress) {
  Monitor monitor(poll_with(progress));
  return safepolicy::good_half_space(terms, scores, most_starts, threads, monitor);
}
