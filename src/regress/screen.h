// Chooses the terms that the residuals call for.

#ifndef SAFEPOLICY_REGRESS_SCREEN_H_
#define SAFEPOLICY_REGRESS_SCREEN_H_

#include "common/runner.h"
#include "regress/design.h"
#include "regress/scores.h"

namespace safepolicy::regress {

// Up to so many columns, each has a line in a model, however small the sample.
constexpr std::size_t kLinesAlwaysHeld = 250;

// About the largest statistic that so many useless terms give in one sample out of thirty.
double chance_level(double tests);

// Gives each covariate a line under the shared penalty, unless they are too many to fit.
void add_shared_lines(Design& design);

// Finds the terms with a clear effect on the present residuals, and adds them to the design. Each
// method returns whether the design changed.
class Screen {
 public:
  Screen(Design& design, const Runner& runner);

  // Gives lines a penalty of their own and, if `flexible`, adds splines and products.
  bool add_terms(bool flexible);
  // Adds bilinear spline surfaces in pairs of the most important covariates.
  bool add_surfaces();
  // Adds a sharp step to splines, and a sharp corner to products, that fail to follow one.
  bool add_jumps();

 private:
  Design& design_;
  const Runner& runner_;
  ScoreTests tests_;
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_SCREEN_H_
