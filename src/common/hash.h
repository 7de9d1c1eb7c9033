#ifndef SAFEPOLICY_COMMON_HASH_H
#define SAFEPOLICY_COMMON_HASH_H

#include <cstdint>

namespace safepolicy {

inline constexpr std::uint64_t kGoldenGamma = 0x9e3779b97f4a7c15U;

// The output of SplitMix64 that follows the state `bits` (Steele, Lea and Flood, 2014).
constexpr std::uint64_t mix(std::uint64_t bits) {
  bits += kGoldenGamma;
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

// That generator's draw number `position`, a whole number, as a number from 0 to 1.
constexpr double hash_uniform(const double position) {
  const std::uint64_t state = (static_cast<std::uint64_t>(position) - 1) * kGoldenGamma;
  return static_cast<double>(mix(state) >> 11U) * 0x1p-53;
}

}  // namespace safepolicy

#endif
