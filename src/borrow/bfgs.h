// R's BFGS, kept apart from Armadillo because their BLAS declarations clash. Main thread only.
#ifndef SAFEPOLICY_BORROW_BFGS_H
#define SAFEPOLICY_BORROW_BFGS_H

#include <functional>
#include <vector>

namespace safepolicy {

// Returns the value at the first argument and writes the gradient into the second.
using SmoothFunction = std::function<double(const std::vector<double>&, std::vector<double>&)>;

// Moves `point` to a local minimum and returns the value there: infinite if the start was not
// finite.
double minimise_by_bfgs(const SmoothFunction& function, std::vector<double>& point);

}  // namespace safepolicy

#endif
