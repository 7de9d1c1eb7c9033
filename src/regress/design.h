// The terms of a model in progress, with their coefficients and penalties.

#ifndef SAFEPOLICY_REGRESS_DESIGN_H_
#define SAFEPOLICY_REGRESS_DESIGN_H_

#include <cstdint>
#include <vector>

#include "regress/model.h"
#include "regress/sample.h"
#include "regress/strips.h"

namespace safepolicy::regress {

enum class Shape : std::uint8_t { kIntercept, kLine, kSpline, kProduct };

struct Term {
  Shape shape;
  std::size_t column;
  std::size_t other;  // The spline's basis function, or the product's second column.
  std::size_t group;  // The terms of a group share a ridge penalty.
};

constexpr std::size_t kInterceptGroup = 0;
constexpr std::size_t kSharedGroup = 1;  // The lines that have not earned a penalty of their own.

struct Design {
  explicit Design(const Sample& training);

  std::size_t new_group();
  void add(const Term& term);
  // The position of a term, or the number of terms if it is absent.
  std::size_t find(Shape shape, std::size_t column, std::size_t other = 0) const;
  // Evaluates each term, and the linear predictor, on a block of rows.
  void evaluate(std::size_t block, Strips& columns, Strip& link) const;
  Model model() const;

  const Sample& sample;
  std::vector<Term> terms;
  std::vector<double> coefficients;
  std::vector<double> penalties;  // One for each group.
};

}  // namespace safepolicy::regress

#endif  // SAFEPOLICY_REGRESS_DESIGN_H_
