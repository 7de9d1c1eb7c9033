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

  void add(const double e, const double g) {
    const std::array<double, 3> products{e * e, e * g, g * g};
    for (std::size_t index = 0; index < products.size(); ++index) {
      second[index] += products[index];
      third[index] += products[index] * e;
      fourth[index] += products[index] * products[0];
    }
    third[3] += products[2] * g;
    fourth[3] += products[2] * products[1];
    fourth[4] += products[2] * products[2];
  }
};

}  // namespace safepolicy

#endif
