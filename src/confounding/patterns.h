// Searches of a misfit for patterns that curves and pairwise products cannot follow. Each takes
// tamed covariates `z`, and gives new covariates, or none if chance could explain what it found.

#ifndef SAFEPOLICY_CONFOUNDING_PATTERNS_H_
#define SAFEPOLICY_CONFOUNDING_PATTERNS_H_

#include <array>

#include "confounding/misfit.h"

namespace safepolicy::confounding {

using Triple = std::array<std::size_t, 3>;

constexpr std::size_t kLeading = 10;  // So many covariates take part in every search.

struct Products {
  Features features;
  Triple likeliest;  // The three covariates whose product fits best, in order.
};

// Products of two or three covariates, powers included. Those beyond the leading ones must pass a
// higher bar, so that having them costs the others no power.
Products find_products(const Features& z, const Misfit& misfit);

// Indicators of the cells into which three or four cuts divide the rows, by a local search from
// each of `starts`.
Features find_cells(const Features& z, const Misfit& misfit, const std::vector<Triple>& starts);

// A score that weighs up the covariates, by a local search from z[start], and an indicator of one
// side of its likeliest threshold.
Features find_score(const Features& z, const Misfit& misfit, std::size_t start);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_PATTERNS_H_
