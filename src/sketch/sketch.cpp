#include "sketch/sketch.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <iterator>
#include <numeric>
#include <unordered_map>

#include "common/hash.h"

namespace safepolicy::sketch {

namespace {

// The grid is offset so that round numbers do not lie on the edges of its cells.
std::uint64_t cell_bits(double value, double step) {
  constexpr double offset = 0.3183098861837907;
  if (std::isnan(value)) return ~std::uint64_t{0};
  const double cell = step > 0 ? std::floor(value / step + offset) : value;
  std::uint64_t bits = 0;
  if (cell != 0) std::memcpy(&bits, &cell, sizeof bits);
  return bits;
}

void add_unit(Key& key, std::size_t unit) {
  if (key.units > 2) return;
  const auto end = key.seen.begin() + key.units;
  if (std::find(key.seen.begin(), end, unit) != end) return;
  if (key.units < 2) *end = unit;
  ++key.units;
}

bool is_sampled(std::uint64_t hash, int level) { return hash <= (~std::uint64_t{0} >> level); }

void drop_unsampled(std::unordered_map<std::uint64_t, Key>& keys, int level) {
  for (auto entry = keys.begin(); entry != keys.end();) {
    entry = is_sampled(entry->first, level) ? std::next(entry) : keys.erase(entry);
  }
}

}  // namespace

std::vector<std::uint64_t> hash_rows(const std::vector<Column>& columns, std::size_t rows) {
  std::vector<std::uint64_t> hashes(rows, 0);
  for (const Column& column : columns) {
    for (std::size_t row = 0; row < rows; ++row) {
      hashes[row] = mix(hashes[row] ^ cell_bits(column.values[row], column.step));
    }
  }
  return hashes;
}

Sample sample_keys(const std::vector<std::uint64_t>& hashes, const int* cluster, int level,
                   std::size_t capacity) {
  constexpr int last_level = 63;
  std::unordered_map<std::uint64_t, Key> keys;
  for (std::size_t row = 0; row < hashes.size(); ++row) {
    const std::uint64_t hash = hashes[row];
    if (!is_sampled(hash, level)) continue;
    Key& key = keys.try_emplace(hash, Key{hash, row}).first->second;
    add_unit(key, cluster == nullptr ? row : static_cast<std::size_t>(cluster[row]));
    while (keys.size() > capacity && level < last_level) drop_unsampled(keys, ++level);
  }
  Sample sample{level, {}};
  sample.keys.reserve(keys.size());
  for (const auto& entry : keys) sample.keys.push_back(entry.second);
  std::sort(sample.keys.begin(), sample.keys.end(),
            [](const Key& a, const Key& b) { return a.hash < b.hash; });
  return sample;
}

double checksum(const std::vector<std::uint64_t>& hashes) {
  const std::uint64_t sum = std::accumulate(hashes.begin(), hashes.end(), std::uint64_t{0});
  return static_cast<double>(sum >> 11U);
}

}  // namespace safepolicy::sketch
