#include <Rcpp.h>

#include <vector>

#include "bindings_convert.h"
#include "effect/heterogeneity.h"
#include "effect/model.h"

namespace {

namespace effect = safepolicy::effect;

// The list that effect_input() makes in R.
effect::Input as_input(const Rcpp::List& given) {
  effect::Input input;
  input.scores = Rcpp::as<std::vector<double>>(given["scores"]);
  input.weights = Rcpp::as<std::vector<double>>(given["weights"]);
  input.cluster = Rcpp::as<std::vector<int>>(given["cluster"]);
  input.columns = safepolicy::as_columns(given["columns"], static_cast<int>(input.scores.size()));
  input.cuts = Rcpp::as<std::vector<std::vector<double>>>(given["cuts"]);
  input.log_priors = Rcpp::as<std::vector<double>>(given["log_priors"]);
  return input;
}

Rcpp::List wrap_grid(const effect::Grid& grid) {
  return Rcpp::List::create(Rcpp::Named("edges") = grid.edges,
                            Rcpp::Named("bin_of_level") = grid.bin_of_level,
                            Rcpp::Named("coarse_of_fine") = grid.coarse_of_fine,
                            Rcpp::Named("has_missing") = grid.has_missing);
}

// Columns are counted from 1, and bins from 0.
Rcpp::List wrap_component(const effect::Component& component) {
  const effect::Family& family = component.family;
  std::vector<int> columns{family.first + 1};
  if (family.is_pair()) columns.push_back(family.second + 1);
  return Rcpp::List::create(Rcpp::Named("columns") = columns, Rcpp::Named("fine") = family.fine,
                            Rcpp::Named("table") = component.table,
                            Rcpp::Named("std.dev") = component.deviation);
}

using safepolicy::list_of;

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List fit_effect_cpp(const Rcpp::List& given, int threads) {
  const effect::Input input = as_input(given);
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  effect::Sample sample(input, threads, monitor);
  const effect::Model model = effect::fit_model(sample);
  return Rcpp::List::create(Rcpp::Named("mean") = sample.mean(),
                            Rcpp::Named("grids") = list_of(sample.grids(), wrap_grid),
                            Rcpp::Named("components") = list_of(model.components, wrap_component),
                            Rcpp::Named("fitted") = model.fitted,
                            Rcpp::Named("supported") = model.supported);
}

// [[Rcpp::export(rng = false)]]
double heterogeneity_cpp(const Rcpp::List& given, const std::vector<double>& redrawn, int threads) {
  effect::Input input = as_input(given);
  input.redrawn = redrawn;
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  effect::Sample sample(input, threads, monitor);
  return effect::cauchy_combination(sample);
}
