#ifndef SAFEPOLICY_EFFECT_MODEL_H
#define SAFEPOLICY_EFFECT_MODEL_H

// The scores as their mean plus a sum of single effects (Wang, Sarkar, Carbonetto and Stephens,
// 2020). Each single effect is zero or one term of the dictionary in terms.h, and the model keeps
// its posterior mean.

#include <vector>

#include "effect/sample.h"

namespace safepolicy::effect {

struct Component {
  Family family;
  Table table;
  double deviation = 0;  // its standard deviation over the rows
};

// In the scores' own units. The fitted values are the mean plus the components, each centred.
struct Model {
  std::vector<Component> components;
  std::vector<double> fitted;
  bool supported = false;  // whether even the first effect has support; if not, it is only a guess
};

Model fit_model(Sample& sample);

}  // namespace safepolicy::effect

#endif
