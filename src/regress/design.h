// The terms of a model in progress, with their coefficients and penalties.

#ifndef SAFEPOLICY_REGRESS_DESIGN_H_
#define SAFEPOLICY_REGRESS_DESIGN_H_

#include <cstdint>
#include <vector>

#include "common/blocks.h"
#include "regress/model.h"
#include "regress/sample.h"

namespace safepolicy::regress {

enum class Shape : std::uint8_t { kIntercept, kLine, kSpline, kStep, kProduct };

struct Term {
  Shape shape;
  Factor first{};         // For a spline, `part` is the basis function.
  Factor second{};        // Of a product.
  std::size_t group = 0;  // The terms of a group share a ridge penalty.
};

// The intercept is group 0, with no penalty.
constexpr std::size_t kSharedGroup = 1;  // The lines that have not earned a penalty of their own.

struct Design {
  explicit Design(const Sample& training);

  std::size_t new_group();
  // Adds the term to the group, or moves it there.
  void place(const Term& term, std::size_t group);
  // The position of a term, whatever its group, or the number of terms if it is absent.
  std::size_t find(const Term& term) const;
  bool has(const Term& term) const { return find(term) < terms.size(); }
  // Evaluates each term, and the linear predictor, on a block of rows.
  void evaluate(std::size_t block, ColumnBlocks& columns, ColumnBlock& link) const;
  Model model() const;

  const Sample& sample;
  std::vector<Term> terms;
  std::vector<double> coefficients;
  std::vector<double> penalties;  // One for each group.
  bool tuned = true;              // Whether a fit may change the penalties.
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_DESIGN_H_
