#include "common/column.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <utility>

namespace safepolicy {
namespace {

using Key = std::uint64_t;

// An unsigned integer that sorts as the value does. Adding 0 turns -0 into 0.
Key sort_key(double value) {
  constexpr Key kSign = Key{1} << 63U;
  value += 0.0;
  Key bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits ^ ((Key{0} - (bits >> 63U)) | kSign);
}

// Ranks through a small hash table, with no sort of the rows. Fails if the values are many.
bool rank_few_values(const Column& column, RankedColumn& ranked) {
  constexpr int kSlots = 1024;
  constexpr Key kEmpty = 0;  // The key of a NaN, so of no observed value.
  const std::size_t most = std::min(kSlots / 4, column.size / 4);
  std::array<Key, kSlots> keys{};
  std::vector<int> used;
  for (int row = 0; row < column.size; ++row) {
    const double value = column[row];
    int slot = kSlots;
    if (!std::isnan(value)) {
      const Key key = sort_key(value);
      slot = static_cast<int>(((key ^ (key >> 32U)) * 0x9E3779B97F4A7C15U) >> 54U);
      while (keys[slot] != key && keys[slot] != kEmpty) slot = (slot + 1) % kSlots;
      if (keys[slot] == kEmpty) {
        if (used.size() == most) return false;
        keys[slot] = key;
        used.push_back(slot);
      }
    }
    ranked.codes[row] = slot;
  }
  std::sort(used.begin(), used.end(), [&](int a, int b) { return keys[a] < keys[b]; });
  std::array<int, kSlots + 1> code_of_slot{};
  for (const int slot : used) code_of_slot[slot] = ranked.distinct++;
  code_of_slot[kSlots] = ranked.distinct;
  for (int& code : ranked.codes) code = code_of_slot[code];
  return true;
}

// An entry holds the leading bits of a row's key above the row's number.
int row_of(Key entry) { return static_cast<int>(entry & 0xFFFFFFFFU); }
Key prefix_of(Key entry) { return entry >> 32U; }

std::vector<Key> observed_entries(const Column& column) {
  Key lowest = ~Key{0};
  Key highest = 0;
  std::vector<Key> entries;
  entries.reserve(column.size);
  for (int row = 0; row < column.size; ++row) {
    if (std::isnan(column[row])) continue;
    lowest = std::min(lowest, sort_key(column[row]));
    highest = std::max(highest, sort_key(column[row]));
    entries.push_back(row);
  }
  unsigned shift = 0;
  while (prefix_of((highest - lowest) >> shift) != 0) ++shift;
  for (Key& entry : entries) entry |= ((sort_key(column[row_of(entry)]) - lowest) >> shift) << 32U;
  return entries;
}

void radix_sort_prefixes(std::vector<Key>& entries) {
  constexpr unsigned kBits = 8;
  constexpr Key kMask = (Key{1} << kBits) - 1;
  std::vector<Key> sorted(entries.size());
  for (unsigned shift = 32; shift < 64; shift += kBits) {
    std::array<int, kMask + 1> next{};
    for (const Key entry : entries) ++next[(entry >> shift) & kMask];
    int start = 0;
    for (int& count : next) start += std::exchange(count, start);
    for (const Key entry : entries) sorted[next[(entry >> shift) & kMask]++] = entry;
    entries.swap(sorted);
  }
}

void rank_by_sorting(const Column& column, RankedColumn& ranked) {
  std::vector<Key> entries = observed_entries(column);
  radix_sort_prefixes(entries);
  const auto below = [&](Key a, Key b) { return column[row_of(a)] < column[row_of(b)]; };
  for (auto first = entries.begin(); first != entries.end();) {
    auto last = first + 1;
    while (last != entries.end() && prefix_of(*last) == prefix_of(*first)) ++last;
    if (!std::is_sorted(first, last, below)) std::sort(first, last, below);
    for (; first != last; ++first) {
      ranked.codes[row_of(*first)] = ranked.distinct;
      if (first + 1 == last || below(*first, *(first + 1))) ++ranked.distinct;
    }
  }
  for (int row = 0; row < column.size; ++row) {
    if (std::isnan(column[row])) ranked.codes[row] = ranked.distinct;
  }
}

RankedColumn rank_column(const Column& column) {
  RankedColumn ranked;
  ranked.codes.resize(column.size);
  ranked.unordered = column.levels > 0;
  if (!rank_few_values(column, ranked)) rank_by_sorting(column, ranked);
  ranked.has_missing =
      std::find(ranked.codes.begin(), ranked.codes.end(), ranked.distinct) != ranked.codes.end();
  return ranked;
}

}  // namespace

std::vector<RankedColumn> rank_each(const std::vector<Column>& columns, const int threads,
                                    Monitor& monitor) {
  std::vector<RankedColumn> ranked(columns.size());
  monitor.run_tasks(static_cast<int>(columns.size()), threads,
                    [&](const int index, int) { ranked[index] = rank_column(columns[index]); });
  return ranked;
}

SortedRows sort_rows(const RankedColumn& column) {
  SortedRows sorted{std::vector<int>(column.codes.size()), std::vector<int>(column.distinct + 2)};
  for (const int code : column.codes) ++sorted.starts[code];
  std::partial_sum(sorted.starts.begin(), sorted.starts.end(), sorted.starts.begin());
  for (int row = static_cast<int>(column.codes.size()) - 1; row >= 0; --row) {
    sorted.rows[--sorted.starts[column.codes[row]]] = row;
  }
  return sorted;
}

}  // namespace safepolicy
