#ifndef SAFEPOLICY_SEARCH_TREE_PAIR_H
#define SAFEPOLICY_SEARCH_TREE_PAIR_H

#include <cmath>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace safepolicy::tree {

// Two doubles in one register, which every 64-bit processor has. gcc and clang give it arithmetic.
using Pair = double __attribute__((vector_size(16)));

inline Pair both(double value) { return Pair{value, value}; }

inline Pair lesser(Pair a, Pair b) {
#ifdef __SSE2__
  return _mm_min_pd(a, b);
#else
  return Pair{a[0] < b[0] ? a[0] : b[0], a[1] < b[1] ? a[1] : b[1]};
#endif
}

// `values`, but infinite in each lane where `counts` is below `least`.
inline Pair unless_below(Pair counts, double least, Pair values) {
  using Bits = decltype(counts < values);
  const Bits penalty = (counts < both(least)) & reinterpret_cast<Bits>(both(HUGE_VAL));
  return values + reinterpret_cast<Pair>(penalty);
}

inline Pair load_pair(const double* from) {
  Pair pair;
  std::memcpy(&pair, from, sizeof pair);
  return pair;
}

// to[i] += sign * from[i] for each i below `size`.
inline void add_values(double* to, const double* from, int size, double sign = 1) {
  int i = 0;
  for (; i + 1 < size; i += 2) {
    const Pair sum = load_pair(to + i) + load_pair(from + i) * sign;
    std::memcpy(to + i, &sum, sizeof sum);
  }
  if (i < size) to[i] += from[i] * sign;
}

}  // namespace safepolicy::tree

#endif
