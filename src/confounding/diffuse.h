// Confounding that is spread over many levels or columns, none of which would pass a test alone.

#ifndef SAFEPOLICY_CONFOUNDING_DIFFUSE_H_
#define SAFEPOLICY_CONFOUNDING_DIFFUSE_H_

#include <algorithm>
#include <array>
#include <functional>

#include "confounding/models.h"

namespace safepolicy::confounding {

// A total of statistics on one degree of freedom each.
struct ChiSquared {
  std::array<double, 2> statistics{};  // Of the residuals' sum and of their difference.
  double freedom = 0;

  void add(const Evidence& evidence);
  void add(const ChiSquared& other);
  double largest() const { return std::max(statistics[0], statistics[1]); }
  // Takes the bar for one degree of freedom.
  bool passes(double bar) const;
};

// The least-squares fits to both residuals, by repeating a `sweep` that takes each term's fit out
// of them. As two covariates, they do the work of all those terms (Mundlak, 1978).
Features backfit(const Residuals& residuals, const std::function<void(Residuals&)>& sweep);

// The backfit of the first `columns` columns' lines, if they are too many for the models to hold
// and they pass together.
Features find_lines(const Models& models, const Misfit& misfit, std::size_t columns,
                    Monitor& monitor);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_DIFFUSE_H_
