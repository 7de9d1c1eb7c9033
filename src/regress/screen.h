// Chooses the terms that the residuals call for.

#ifndef SAFEPOLICY_REGRESS_SCREEN_H_
#define SAFEPOLICY_REGRESS_SCREEN_H_

#include "regress/design.h"
#include "regress/runner.h"

namespace safepolicy::regress {

// Gives each covariate a line under the shared penalty, unless they are too many to fit.
void add_shared_lines(Design& design);

// Gives each line with a clear effect a penalty of its own and, if `flexible`, adds the splines and
// products with a clear effect. Returns whether the design changed.
bool screen_terms(Design& design, bool flexible, const Runner& runner);

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_SCREEN_H_
