// Numbers that may be labels, such as postcodes: each value can confound in its own way, which no
// curve follows.

#ifndef SAFEPOLICY_CONFOUNDING_LEVELS_H_
#define SAFEPOLICY_CONFOUNDING_LEVELS_H_

#include <vector>

#include "confounding/diffuse.h"

namespace safepolicy::confounding {

struct Levels {
  std::vector<int> of_row;  // From 0.
  std::size_t count = 0;
};

// The levels of each column, other than a zoom, that has more than two values and repeats them.
std::vector<Levels> repeated_values(const MatrixView& x, const Sources& sources,
                                    const Runner& runner);

// Searches those of the columns, which must outlive it, that can have fixed effects in one fold.
class LevelSearch {
 public:
  LevelSearch(const std::vector<Levels>& columns, const double* treated, const regress::Fold& fold);

  // The backfit of the columns whose levels differ by more than chance, if there are any.
  // `cautious` is the models' misfit under the larger of their design effects.
  Features find(const Models& models, const Misfit& cautious) const;

 private:
  std::vector<const Levels*> suitable_;
  double tests_;
};

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_LEVELS_H_
