#include "borrow/bfgs.h"

#include <algorithm>
#include <cmath>
#include <limits>

#define R_NO_REMAP
#include <R_ext/Applic.h>

namespace safepolicy {
namespace {

constexpr int kMaxIterations = 100;
constexpr double kTolerance = 1e-5;

// BFGS asks for the gradient at the point it has just valued, so the last evaluation is kept.
struct Evaluation {
  const SmoothFunction* function;
  std::vector<double> point;
  std::vector<double> gradient;
  double value;
};

double value_at(const int size, double* const point, void* const state) {
  Evaluation& last = *static_cast<Evaluation*>(state);
  if (!std::equal(last.point.begin(), last.point.end(), point, point + size)) {
    last.point.assign(point, point + size);
    last.value = (*last.function)(last.point, last.gradient);
  }
  return last.value;
}

void gradient_at(const int size, double* const point, double* const out, void* const state) {
  value_at(size, point, state);
  std::copy_n(static_cast<Evaluation*>(state)->gradient.begin(), size, out);
}

}  // namespace

double minimise_by_bfgs(const SmoothFunction& function, std::vector<double>& point) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto size = static_cast<int>(point.size());
  Evaluation last{&function, {}, std::vector<double>(point.size()), 0};
  double value = value_at(size, point.data(), &last);
  // vmmin would raise an R error, which skips destructors.
  if (!std::isfinite(value)) return infinity;
  std::vector<int> is_free(point.size(), 1);
  int values = 0;
  int gradients = 0;
  int failed = 0;
  vmmin(size, point.data(), &value, value_at, gradient_at, kMaxIterations, 0, is_free.data(),
        -infinity, kTolerance, 1, &last, &values, &gradients, &failed);
  return value;
}

}  // namespace safepolicy
