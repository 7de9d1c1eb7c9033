#ifndef SAFEPOLICY_SKETCH_SKETCH_H
#define SAFEPOLICY_SKETCH_SKETCH_H

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace safepolicy::sketch {

// Values in one cell of a grid with this step hash alike. A step of 0 keeps them all apart.
struct Column {
  const double* values;
  double step;
};

// The rows that have one hash. `units` counts their clusters, and stops at 3.
struct Key {
  std::uint64_t hash = 0;
  std::size_t first_row = 0;
  int units = 0;
  std::array<std::size_t, 2> seen{};
};

// The keys whose hashes start with `level` zero bits: a share 2^-level of all, in order of hash.
struct Sample {
  int level = 0;
  std::vector<Key> keys;
};

std::vector<std::uint64_t> hash_rows(const std::vector<Column>& columns, std::size_t rows);

// Wegman's adaptive sampling: the level rises from `level` until at most `capacity` keys are left.
// Two tables sampled at one level pick the same keys. Without `cluster`, each row is a unit.
Sample sample_keys(const std::vector<std::uint64_t>& hashes, const int* cluster, int level,
                   std::size_t capacity);

// A whole number that a double holds exactly, and that no order of the rows changes.
double checksum(const std::vector<std::uint64_t>& hashes);

}  // namespace safepolicy::sketch

#endif
