// The moments from which a borrowed estimate's variance, skew and degrees of freedom follow.
#ifndef SAFEPOLICY_BORROW_POWER_SUMS_H
#define SAFEPOLICY_BORROW_POWER_SUMS_H

#include <array>
#include <cstddef>

namespace safepolicy {

// The sums of order k are those of e^k, e^(k - 1) g, ..., g^k.
struct PowerSums {
  std::array<double, 3> second{};
  std::array<double, 4> third{};
  std::array<double, 5> fourth{};

  PowerSums(const double* e, const double* g, const double* scale, const std::size_t size) {
    for (std::size_t i = 0; i < size; ++i) add(scale[i] * e[i], scale[i] * g[i]);
  }

  void add(const double e, const double g) {
    const double ee = e * e;
    const double eg = e * g;
    const double gg = g * g;
    second = {second[0] + ee, second[1] + eg, second[2] + gg};
    third = {third[0] + ee * e, third[1] + eg * e, third[2] + gg * e, third[3] + gg * g};
    fourth = {fourth[0] + ee * ee, fourth[1] + eg * ee, fourth[2] + gg * ee, fourth[3] + gg * eg,
              fourth[4] + gg * gg};
  }
};

}  // namespace safepolicy

#endif
