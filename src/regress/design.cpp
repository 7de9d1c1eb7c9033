#include "regress/design.h"

#include <cmath>
#include <tuple>

namespace safepolicy::regress {
namespace {

void add_to_curve(const Term& term, double coefficient, const SplineBasis& spline,
                  std::vector<Curve>& curves) {
  const std::vector<double>& knots = spline.knots();
  auto curve = std::find_if(curves.begin(), curves.end(),
                            [&](const Curve& other) { return other.column == term.first.column; });
  if (curve == curves.end()) {
    curve = curves.insert(curve, {term.first.column, knots, std::vector<double>(knots.size())});
  }
  const std::vector<Line>& pieces = spline.pieces(term.first.part);
  for (std::size_t k = 0; k < knots.size(); ++k) {
    curve->values[k] += coefficient * pieces[std::min(k, pieces.size() - 1)](knots[k]);
  }
}

}  // namespace

Design::Design(const Sample& training)
    : sample(training), terms{{Shape::kIntercept}}, penalties{0, 1} {
  const double share = std::clamp(sample.mean, 1e-15, 1 - 1e-15);
  coefficients = {sample.logistic ? std::log(share / (1 - share)) : sample.mean};
}

std::size_t Design::new_group() {
  penalties.push_back(1);
  return penalties.size() - 1;
}

void Design::place(const Term& term, std::size_t group) {
  const std::size_t t = find(term);
  if (t == terms.size()) {
    terms.push_back(term);
    coefficients.push_back(0);
  }
  terms[t].group = group;
}

std::size_t Design::find(const Term& term) const {
  const auto key = [](const Term& t) {
    return std::tie(t.shape, t.first.column, t.first.part, t.first.cut, t.second.column,
                    t.second.part, t.second.cut);
  };
  const auto found = std::find_if(terms.begin(), terms.end(),
                                  [&](const Term& other) { return key(other) == key(term); });
  return found - terms.begin();
}

void Design::evaluate(std::size_t block, ColumnBlocks& columns, ColumnBlock& link) const {
  ColumnBlock first;
  ColumnBlock second;
  std::array<std::uint8_t, kBlockRows> segments{};
  const SplineBasis* located = nullptr;
  columns[0].fill(1);
  link.fill(coefficients[0]);
  for (std::size_t t = 1; t < terms.size(); ++t) {
    const Term& term = terms[t];

    double* out = columns[t].data();
    if (term.shape == Shape::kLine || term.shape == Shape::kStep) {
      sample.evaluate(term.first, block, columns[t]);
    } else if (term.shape == Shape::kProduct) {
      sample.evaluate(term.first, block, first);
      sample.evaluate(term.second, block, second);
      multiply(first.data(), second.data(), out);
    } else {
      const SplineBasis& spline = sample.covariates[term.first.column].spline;
      const double* z = &sample.covariates[term.first.column].z[block * kBlockRows];
      if (located != &spline) {
        for (std::size_t i = 0; i < kBlockRows; ++i) segments[i] = spline.segment(z[i]);
        located = &spline;
      }
      const Line* pieces = spline.pieces(term.first.part).data();
      for (std::size_t i = 0; i < kBlockRows; ++i) out[i] = pieces[segments[i]](z[i]);
    }
    add_multiple(coefficients[t], out, link.data());
  }
}

Model Design::model() const {
  Model model;
  model.logistic = sample.logistic;
  model.offset = sample.offset;
  model.span = sample.span;
  model.intercept = coefficients[0];
  for (const Covariate& covariate : sample.covariates) {
    model.scalings.push_back(covariate.scaling);
    model.tails.push_back(covariate.tails);
  }
  model.slopes.resize(sample.covariates.size());
  std::vector<Curve> steps;
  for (std::size_t t = 1; t < terms.size(); ++t) {
    const Term& term = terms[t];
    if (term.shape == Shape::kLine) {
      model.slopes[term.first.column] = coefficients[t];
    } else if (term.shape == Shape::kProduct) {
      model.products.push_back(
          {sample.ramp(term.first), sample.ramp(term.second), coefficients[t]});
    } else if (term.shape == Shape::kStep) {
      const auto [column, step] = sample.ramp(term.first);
      steps.push_back({column, {step.lower, step.upper}, {-coefficients[t], coefficients[t]}});
    } else {
      add_to_curve(term, coefficients[t], sample.covariates[term.first.column].spline,
                   model.curves);
    }
  }
  model.curves.insert(model.curves.end(), steps.begin(), steps.end());
  return model;
}

}  // namespace safepolicy::regress
