// Confounding that is spread over many terms, none of which would pass a test alone: the values of
// a number that is really a label, such as a postcode, or more lines than a model holds. Terms that
// are jointly significant give two covariates, their least-squares fits to the two residuals, which
// do the work of them all (Mundlak, 1978).

#ifndef SAFEPOLICY_CONFOUNDING_FIXED_EFFECTS_H_
#define SAFEPOLICY_CONFOUNDING_FIXED_EFFECTS_H_

#include <functional>
#include <vector>

#include "confounding/residuals.h"
#include "regress/fit.h"

namespace safepolicy::confounding {

// For each column, the column of which it is a clipped copy, or else itself.
using Sources = std::vector<std::size_t>;

struct Levels {
  std::vector<int> of_row;  // From 0.
  std::size_t count = 0;
};

// The levels of each original column that has more than two values and repeats them.
std::vector<Levels> repeated_values(const MatrixView& x, const Sources& sources,
                                    const Runner& runner);

Features find_levels(const std::vector<Levels>& columns, const double* in_arm,
                     const regress::Fold& fold, const Residuals& residuals);

// `column(j)` is centred on the training rows.
Features find_lines(const std::function<Values(std::size_t)>& column, std::size_t count,
                    const Residuals& residuals);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_FIXED_EFFECTS_H_
