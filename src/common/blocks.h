// Arithmetic on column blocks: the values of one column in a block of rows. A design matrix exists
// only a block at a time, in cache, where these kernels are several times faster than the reference
// BLAS. The fixed length lets compilers vectorise the plain loops.

#ifndef SAFEPOLICY_COMMON_BLOCKS_H
#define SAFEPOLICY_COMMON_BLOCKS_H

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "common/runner.h"

namespace safepolicy {

constexpr std::size_t kBlockRows = 128;
using ColumnBlock = std::array<double, kBlockRows>;
using ColumnBlocks = std::vector<ColumnBlock>;

inline void multiply(const double* __restrict a, const double* __restrict b,
                     double* __restrict out) {
  for (std::size_t i = 0; i < kBlockRows; ++i) out[i] = a[i] * b[i];
}

inline void add_multiple(double factor, const double* __restrict a, double* __restrict out) {
  for (std::size_t i = 0; i < kBlockRows; ++i) out[i] += factor * a[i];
}

// The number of blocks that add_cross_products() needs to hold `columns`, the rest being zero.
std::size_t padded_width(std::size_t columns);

// Adds the dot product of a[j] and b[k] to sums[j + k * a.size()], at least for all j >= k.
void add_cross_products(const ColumnBlocks& a, const ColumnBlocks& b, double* sums);

// Adds the share of the blocks from `first` up to `last` to `sums`.
using BlockSum = std::function<void(std::size_t first, std::size_t last, double* sums)>;

// Totals `size` sums over all blocks, in an order that does not depend on the threads.
std::vector<double> sum_over_blocks(std::size_t blocks, std::size_t size, const Runner& runner,
                                    const BlockSum& add);

}  // namespace safepolicy

#endif  // SAFEPOLICY_COMMON_BLOCKS_H
