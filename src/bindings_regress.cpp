#include <Rcpp.h>

#include <algorithm>
#include <string>

#include "bindings_convert.h"
#include "confounding/joint.h"
#include "regress/dense_ranges.h"
#include "regress/fit.h"

namespace {

namespace regress = safepolicy::regress;
using safepolicy::MatrixView;
using safepolicy::Rows;
using safepolicy::Runner;

// Below this many cells of x over all fits, starting threads costs more than it saves.
constexpr double kLeastThreadedCells = 1e5;

int useful_threads(int threads, double cells) { return cells < kLeastThreadedCells ? 1 : threads; }

MatrixView view(const Rcpp::NumericMatrix& x) {
  return {x.begin(), static_cast<std::size_t>(x.nrow()), static_cast<std::size_t>(x.ncol())};
}

regress::Data as_data(const Rcpp::NumericMatrix& x, const Rcpp::NumericVector& y,
                      const Rcpp::NumericVector& weights, const Rcpp::IntegerVector& cluster) {
  return {view(x), y.begin(), weights.begin(), cluster.size() > 0 ? cluster.begin() : nullptr};
}

Rows from_positions(const Rcpp::IntegerVector& positions) {
  Rows rows(positions.begin(), positions.end());
  for (std::size_t& row : rows) --row;
  return rows;
}

regress::Folds as_folds(const Rcpp::IntegerVector& fold) {
  const int count = Rcpp::max(fold);
  return {fold.begin(), static_cast<std::size_t>(fold.size()), static_cast<std::size_t>(count)};
}

regress::Form as_form(const std::string& learner) {
  if (learner == "additive") return regress::Form::kAdditive;
  return learner == "light" ? regress::Form::kLight : regress::Form::kLinear;
}

int to_position(std::size_t index) { return static_cast<int>(index) + 1; }

using safepolicy::list_of;

Rcpp::List as_list(const regress::Model& model) {
  using Rcpp::_;
  using Rcpp::List;
  const auto scaling = [](const regress::Scaling& item) {
    return List::create(_["lower"] = item.lower, _["upper"] = item.upper, _["centre"] = item.centre,
                        _["factor"] = item.factor);
  };
  const auto curve = [](const regress::Curve& item) {
    return List::create(_["column"] = to_position(item.column), _["knots"] = item.knots,
                        _["values"] = item.values);
  };
  const auto ramp = [&](const regress::Ramp& item) {
    return List::create(_["column"] = to_position(item.column), _["shape"] = scaling(item.shape));
  };
  const auto product = [&](const regress::Product& item) {
    return List::create(_["first"] = ramp(item.first), _["second"] = ramp(item.second),
                        _["coefficient"] = item.coefficient);
  };
  return List::create(_["logistic"] = model.logistic, _["offset"] = model.offset,
                      _["span"] = model.span, _["intercept"] = model.intercept,
                      _["scalings"] = list_of(model.scalings, scaling), _["slopes"] = model.slopes,
                      _["curves"] = list_of(model.curves, curve),
                      _["products"] = list_of(model.products, product));
}

regress::Model as_model(const Rcpp::List& list) {
  using Numbers = std::vector<double>;
  const auto index = [](SEXP position) { return Rcpp::as<std::size_t>(position) - 1; };
  const auto scaling = [](const Rcpp::List& item) {
    return regress::Scaling{item["lower"], item["upper"], item["centre"], item["factor"]};
  };
  const auto ramp = [&](const Rcpp::List& item) {
    return regress::Ramp{index(item["column"]), scaling(item["shape"])};
  };
  regress::Model model;
  model.logistic = list["logistic"];
  model.offset = list["offset"];
  model.span = list["span"];
  model.intercept = list["intercept"];
  model.slopes = Rcpp::as<Numbers>(list["slopes"]);
  for (const Rcpp::List item : Rcpp::List(list["scalings"])) {
    model.scalings.push_back(scaling(item));
  }
  for (const Rcpp::List item : Rcpp::List(list["curves"])) {
    model.curves.push_back({index(item["column"]), Rcpp::as<Numbers>(item["knots"]),
                            Rcpp::as<Numbers>(item["values"])});
  }
  for (const Rcpp::List item : Rcpp::List(list["products"])) {
    model.products.push_back({ramp(item["first"]), ramp(item["second"]), item["coefficient"]});
  }
  return model;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List dense_ranges_cpp(const Rcpp::NumericVector& values) {
  return list_of(regress::dense_ranges(values.begin(), values.size()), [](regress::Range range) {
    return Rcpp::NumericVector{range.lower, range.upper};
  });
}

// [[Rcpp::export(rng = false)]]
Rcpp::List fit_regression_cpp(const Rcpp::NumericMatrix& x, const Rcpp::NumericVector& y,
                              const Rcpp::NumericVector& weights,
                              const Rcpp::IntegerVector& cluster,
                              const Rcpp::IntegerVector& training, const std::string& learner,
                              int threads) {
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  const Runner runner{monitor, useful_threads(threads, static_cast<double>(x.size()))};
  return as_list(regress::fit(as_data(x, y, weights, cluster), from_positions(training),
                              as_form(learner), runner));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector predict_regression_cpp(const Rcpp::List& model, const Rcpp::NumericMatrix& x,
                                           bool log_odds) {
  return Rcpp::wrap(regress::predict_all(as_model(model), view(x), log_odds));
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cross_predict_regression_cpp(
    const Rcpp::NumericMatrix& x, const Rcpp::NumericVector& y, const Rcpp::NumericVector& weights,
    const Rcpp::IntegerVector& cluster, const Rcpp::IntegerVector& training,
    const Rcpp::IntegerVector& fold, const std::string& learner, int threads) {
  const double cells = static_cast<double>(training.size()) * x.ncol() * Rcpp::max(fold);
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  const Runner runner{monitor, useful_threads(threads, cells)};
  return Rcpp::wrap(regress::cross_predict(as_data(x, y, weights, cluster),
                                           from_positions(training), as_folds(fold),
                                           as_form(learner), runner));
}

// `arm` counts from 1, and the result has an element for each arm.
// [[Rcpp::export(rng = false)]]
Rcpp::List cross_fit_jointly_cpp(const Rcpp::NumericMatrix& x, const Rcpp::IntegerVector& sources,
                                 const Rcpp::NumericVector& y, const Rcpp::IntegerVector& arm,
                                 const Rcpp::NumericVector& weights,
                                 const Rcpp::IntegerVector& cluster,
                                 const Rcpp::IntegerVector& fold, bool debias, int threads) {
  namespace confounding = safepolicy::confounding;
  const int arms = Rcpp::max(arm);
  safepolicy::Monitor monitor(safepolicy::poll_interrupt);
  const std::vector<confounding::ArmFit> fits = confounding::cross_fit_jointly(
      as_data(x, y, weights, cluster), from_positions(sources),
      {arm.begin(), static_cast<std::size_t>(arms)}, as_folds(fold), debias, {monitor, threads});
  return list_of(fits, [](const confounding::ArmFit& fit) {
    using Rcpp::_;
    return Rcpp::List::create(_["propensity"] = fit.propensity, _["outcome"] = fit.outcome,
                              _["covariance"] = fit.covariance);
  });
}
