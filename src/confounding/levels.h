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
std::vector<Levels> repeated_values(const regress::MatrixView& x, const Sources& sources,
                                    const regress::Runner& runner);

// The backfit of the columns whose levels differ by more than chance, if there are any.
Features find_levels(const std::vector<Levels>& columns, const Models& models);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_LEVELS_H_
