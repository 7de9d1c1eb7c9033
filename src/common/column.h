#ifndef SAFEPOLICY_COMMON_COLUMN_H
#define SAFEPOLICY_COMMON_COLUMN_H

#include <cstdint>
#include <limits>
#include <vector>

#include "common/monitor.h"

namespace safepolicy {

// A view of one covariate that the caller owns. Exactly one of the two pointers is set.
struct Column {
  static constexpr int kMissingInteger = std::numeric_limits<int>::min();

  const double* reals = nullptr;
  const int* integers = nullptr;
  int size = 0;
  int levels = 0;  // Above 0 for an unordered factor, whose values are 1, ..., levels.

  // NaN where the value is missing.
  double operator[](int row) const {
    if (reals != nullptr) return reals[row];
    if (integers[row] == kMissingInteger) return std::numeric_limits<double>::quiet_NaN();
    return integers[row];
  }
};

// A covariate with each value replaced by its rank among the distinct values: 0, ...,
// distinct - 1. Missing values have the code `distinct`.
struct RankedColumn {
  std::vector<int> codes;
  int distinct = 0;
  bool has_missing = false;
  bool unordered = false;

  int code_count() const { return distinct + (has_missing ? 1 : 0); }
};

std::vector<RankedColumn> rank_each(const std::vector<Column>& columns, int threads,
                                    Monitor& monitor);

// Rows by increasing code. Those with code c are rows[starts[c]], ..., rows[starts[c + 1] - 1].
struct SortedRows {
  std::vector<int> rows;
  std::vector<int> starts;
};

SortedRows sort_rows(const RankedColumn& column);

}  // namespace safepolicy

#endif
