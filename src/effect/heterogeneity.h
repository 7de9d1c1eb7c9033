#ifndef SAFEPOLICY_EFFECT_HETEROGENEITY_H
#define SAFEPOLICY_EFFECT_HETEROGENEITY_H

#include "effect/sample.h"

namespace safepolicy::effect {

// Liu and Xie's (2020) Cauchy combination of the tests of all terms, weighted by their prior
// chances. If no term has an effect its upper tail is about standard Cauchy, however the terms are
// correlated.
double cauchy_combination(Sample& sample);

}  // namespace safepolicy::effect

#endif
