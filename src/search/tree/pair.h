#ifndef SAFEPOLICY_SEARCH_TREE_PAIR_H
#define SAFEPOLICY_SEARCH_TREE_PAIR_H

#include <cmath>
#include <vector>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace safepolicy::tree {

// Two doubles in one register, which every 64-bit processor has. gcc and clang give it arithmetic.
using Pair = double __attribute__((vector_size(16)));
typedef double UnalignedPair __attribute__((vector_size(16), aligned(8)));

inline Pair both(double value) { return Pair{value, value}; }
inline Pair swapped(Pair pair) { return Pair{pair[1], pair[0]}; }
inline Pair load_pair(const double* from) { return *reinterpret_cast<const UnalignedPair*>(from); }
inline void store_pair(double* to, Pair pair) { *reinterpret_cast<UnalignedPair*>(to) = pair; }

#ifdef __SSE2__
inline Pair lesser(Pair a, Pair b) { return _mm_min_pd(a, b); }
inline bool either_below(Pair a, Pair b) { return _mm_movemask_pd(_mm_cmplt_pd(a, b)) != 0; }
#else
inline Pair lesser(Pair a, Pair b) { return Pair{std::fmin(a[0], b[0]), std::fmin(a[1], b[1])}; }
inline bool either_below(Pair a, Pair b) { return a[0] < b[0] || a[1] < b[1]; }
#endif

// `values`, but infinite in each lane where `counts` is below `least`.
inline Pair unless_below(Pair counts, double least, Pair values) {
  using Bits = decltype(counts < values);
  const Bits penalty = (counts < both(least)) & reinterpret_cast<Bits>(both(HUGE_VAL));
  return values + reinterpret_cast<Pair>(penalty);
}

// to[i] += factor * from[i] for each i below `size`.
inline void add_values(double* to, const double* from, int size, double factor = 1) {
  for (; size >= 2; size -= 2, to += 2, from += 2) {
    store_pair(to, load_pair(to) + load_pair(from) * factor);
  }
  if (size > 0) *to += *from * factor;
}

// Compiles to a memset, which assign(size, 0) does not.
template <typename Number>
void fill_zeros(std::vector<Number>& values, std::size_t size) {
  values.clear();
  values.resize(size);
}

}  // namespace safepolicy::tree

#endif
