// Penalised regression, logistic if the training outcomes take two values.

#ifndef SAFEPOLICY_REGRESS_FIT_H_
#define SAFEPOLICY_REGRESS_FIT_H_

#include <cstdint>
#include <functional>

#include "common/runner.h"
#include "regress/model.h"
#include "regress/sample.h"

namespace safepolicy::regress {

enum class Form : std::uint8_t {
  kAdditive,  // Lines, curves, steps and pairwise products.
  kLinear,    // Lines alone.
  kLight,     // Lines, which p columns and n rows shrink by only about p / (n + p).
};

// Fits to `rows`, whose weights are positive, and reads nothing of the other rows.
Model fit(const Data& data, const Rows& rows, Form form, const Runner& runner);

// Like predict(), for `rows` of the data whose `training` rows the model was fitted to. Lines go on
// through their confirmed tails, which is safe only here, where the range of all rows' outcomes
// tells a large value from an error. That range affects no prediction within it.
void predict_study_rows(Model model, const Data& data, const Rows& training, const Rows& rows,
                        double* out);

// Each row's fold, numbered from 1 to `count`.
struct Folds {
  const int* of_row;
  std::size_t rows;
  std::size_t count;
};

struct Fold {
  std::size_t index;  // From 0.
  Rows training;      // Outside the fold.
  const Rows& members;
  Runner runner;
};

// Calls `task` for each fold. The calls share the threads, so they must be independent.
void for_each_fold(const Folds& folds, const Rows& training, const Runner& runner,
                   const std::function<void(const Fold&)>& task);

// For every row, the prediction of a fit to the `training` rows of the other folds.
std::vector<double> cross_predict(const Data& data, const Rows& training, const Folds& folds,
                                  Form form, const Runner& runner);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_FIT_H_
