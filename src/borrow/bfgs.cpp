#include "borrow/bfgs.h"

#include <algorithm>
#include <cmath>
#include <exception>
#include <limits>

#define R_NO_REMAP
#include <R_ext/Applic.h>

namespace safepolicy {
namespace {

constexpr int kMaxIterations = 100;
constexpr double kTolerance = 1e-5;
constexpr double kInfinity = std::numeric_limits<double>::infinity();

// BFGS asks for the gradient at the point it has just valued, so the last evaluation is kept.
struct Evaluation {
  const SmoothFunction* function;
  std::vector<double> point;
  std::vector<double> gradient;
  double value;
  std::exception_ptr failure;
};

// vmmin steps back from an infinite value, and stops if it meets nothing else. So infinity stands
// for an exception, which must not cross its C frames, and for a gradient that is not finite, along
// which its line search would never end.
double value_at(const int size, double* const point, void* const state) noexcept {
  Evaluation& last = *static_cast<Evaluation*>(state);
  if (last.failure) return kInfinity;
  if (std::equal(last.point.begin(), last.point.end(), point, point + size)) return last.value;
  try {
    last.point.assign(point, point + size);
    last.value = (*last.function)(last.point, last.gradient);
  } catch (...) {
    last.failure = std::current_exception();
    return kInfinity;
  }
  const auto is_finite = [](const double number) { return std::isfinite(number); };
  if (!is_finite(last.value) ||
      !std::all_of(last.gradient.begin(), last.gradient.end(), is_finite)) {
    last.value = kInfinity;
  }
  return last.value;
}

void gradient_at(const int size, double* const point, double* const out, void* const state) {
  value_at(size, point, state);
  std::copy_n(static_cast<Evaluation*>(state)->gradient.begin(), size, out);
}

}  // namespace

double minimise_by_bfgs(const SmoothFunction& function, std::vector<double>& point) {
  const auto size = static_cast<int>(point.size());
  Evaluation last{&function, {}, std::vector<double>(point.size()), 0, nullptr};
  // From an infinite start vmmin would raise an R error, which skips destructors.
  if (double least = value_at(size, point.data(), &last); least < kInfinity) {
    std::vector<int> is_free(point.size(), 1);
    int values = 0;
    int gradients = 0;
    int unfinished = 0;
    vmmin(size, point.data(), &least, value_at, gradient_at, kMaxIterations, 0, is_free.data(),
          -kInfinity, kTolerance, 1, &last, &values, &gradients, &unfinished);
  }
  // The value that vmmin reports can be that of a step which it rejected.
  const double value = value_at(size, point.data(), &last);
  if (last.failure) std::rethrow_exception(last.failure);
  return value;
}

}  // namespace safepolicy
