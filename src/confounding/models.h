// An observational study's three models, fitted to some of its rows on the same covariates.

#ifndef SAFEPOLICY_CONFOUNDING_MODELS_H_
#define SAFEPOLICY_CONFOUNDING_MODELS_H_

#include <array>

#include "confounding/misfit.h"
#include "regress/fit.h"

namespace safepolicy::confounding {

constexpr std::size_t kPropensity = 2;  // Models 0 and 1 are of the outcome in those arms.
using Predictions = std::array<Values, 3>;
// For each column, the column of which it is a zoom, or else itself.
using Sources = std::vector<std::size_t>;

// Zero outside the training rows.
struct Residuals {
  Values arm;
  Values outcome;
};

class Models {
 public:
  Models(const regress::Data& data, const double* treated, const Rows& training,
         const Runner& runner);

  // Fits all three again, with these further covariates.
  void add_covariates(Features features);

  // Penalties shrink all three models towards no confounding, so their errors line up. This
  // removes the linear part of the outcome models' errors, and that part of the bias with it.
  void debias();

  const Predictions& predictions() const { return predictions_; }
  Residuals residuals() const;
  // Of the clusters, on the outcome and on the arm.
  const std::array<double, 2>& design_effects() const { return design_effects_; }
  Misfit misfit(double design_effect) const;
  // The study's own columns that matter most to the models, in that order. Of a column and its
  // zooms, all but the first come last.
  Features leading_covariates(std::size_t count, const Sources& sources) const;
  // Centred and scaled on the training rows; all zeros if it is constant there.
  Values standardised(std::size_t column) const;

 private:
  regress::Data with_target(const double* y) const;
  void refit();

  regress::Data data_;  // With the features as further columns.
  const double* treated_;
  const Runner& runner_;
  std::array<Rows, 3> rows_;
  std::array<double, 2> design_effects_{1, 1};
  Features features_;
  std::array<regress::Model, 3> models_;
  Predictions predictions_;
};

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_MODELS_H_
