#include "common/blocks.h"

#include <algorithm>
#include <cstring>

namespace safepolicy {
namespace {

constexpr std::size_t kTile = 3;  // Nine running sums and their operands fit in 16 registers.
constexpr std::size_t kMaxChunks = 16;
constexpr std::size_t kBlocksPerPoll = 32;

using Lanes = double __attribute__((vector_size(2 * sizeof(double))));

Lanes load(const ColumnBlock& block, std::size_t row) {
  Lanes lanes;
  std::memcpy(&lanes, &block[row], sizeof lanes);
  return lanes;
}

struct TileColumn {
  Lanes top{}, middle{}, bottom{};

  void add(const ColumnBlock* a, std::size_t row, Lanes b) {
    top += load(a[0], row) * b;
    middle += load(a[1], row) * b;
    bottom += load(a[2], row) * b;
  }

  void store(double* sums) const {
    sums[0] += top[0] + top[1];
    sums[1] += middle[0] + middle[1];
    sums[2] += bottom[0] + bottom[1];
  }
};

void add_tile(const ColumnBlock* a, const ColumnBlock* b, std::size_t stride, double* sums) {
  TileColumn left, centre, right;
  for (std::size_t row = 0; row < kBlockRows; row += 2) {
    left.add(a, row, load(b[0], row));
    centre.add(a, row, load(b[1], row));
    right.add(a, row, load(b[2], row));
  }
  left.store(sums);
  centre.store(sums + stride);
  right.store(sums + 2 * stride);
}

}  // namespace

std::size_t padded_width(std::size_t columns) { return (columns + kTile - 1) / kTile * kTile; }

void add_cross_products(const ColumnBlocks& a, const ColumnBlocks& b, double* sums) {
  const std::size_t width = a.size();
  for (std::size_t k = 0; k < width; k += kTile) {
    for (std::size_t j = k; j < width; j += kTile) {
      add_tile(&a[j], &b[k], width, sums + j + k * width);
    }
  }
}

std::vector<double> sum_over_blocks(std::size_t blocks, std::size_t size, const Runner& runner,
                                    const BlockSum& add) {
  const std::size_t chunks = std::min(kMaxChunks, 1 + blocks / kBlocksPerPoll);
  std::vector<std::vector<double>> sums(chunks);
  runner.run(chunks, [&](std::size_t chunk) {
    sums[chunk].resize(size);
    const std::size_t last = blocks * (chunk + 1) / chunks;
    for (std::size_t first = blocks * chunk / chunks; first < last; first += kBlocksPerPoll) {
      runner.monitor.check();
      add(first, std::min(first + kBlocksPerPoll, last), sums[chunk].data());
    }
  });
  for (std::size_t chunk = 1; chunk < chunks; ++chunk) {
    for (std::size_t i = 0; i < size; ++i) sums[0][i] += sums[chunk][i];
  }
  return std::move(sums[0]);
}

}  // namespace safepolicy
