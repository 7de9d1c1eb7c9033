// Searches of the residuals for patterns that curves and pairwise products cannot follow. Each
// takes clipped covariates `z`, and gives new covariates, or none if nothing is significant.

#ifndef SAFEPOLICY_CONFOUNDING_PATTERNS_H_
#define SAFEPOLICY_CONFOUNDING_PATTERNS_H_

#include <array>

#include "confounding/residuals.h"

namespace safepolicy::confounding {

using Triple = std::array<std::size_t, 3>;

constexpr std::size_t kLeading = 10;  // So many covariates take part in every search.

struct Products {
  Features features;
  Triple likeliest;  // The three covariates whose product fits best, in order.
};

// Products of two or three covariates, powers included. Those beyond the leading ones must pass a
// higher critical value, so that having them costs the others no power.
Products find_products(const Features& z, const Residuals& residuals);

// Indicators of the cells into which three or four cuts divide the rows, by a local search from
// each of `starts`.
Features find_cells(const Features& z, const Residuals& residuals,
                    const std::vector<Triple>& starts);

// A score that weighs up the covariates, by a local search from z[start], and an indicator of one
// side of its likeliest threshold.
Features find_risk_score(const Features& z, const Residuals& residuals, std::size_t start);

}  // namespace safepolicy::confounding

#endif  // SAFEPOLICY_CONFOUNDING_PATTERNS_H_
