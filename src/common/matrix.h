#ifndef SAFEPOLICY_COMMON_MATRIX_H
#define SAFEPOLICY_COMMON_MATRIX_H

#include <cstddef>
#include <numeric>
#include <vector>

namespace safepolicy {

using Rows = std::vector<std::size_t>;

// 0, 1, ..., count - 1.
inline std::vector<std::size_t> first_indices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

// A column-major matrix that someone else owns, and any columns appended to it.
class MatrixView {
 public:
  MatrixView(const double* values, std::size_t row_count, std::size_t column_count)
      : rows(row_count) {
    while (columns < column_count) append(values + columns * rows);
  }

  const double* column(std::size_t j) const { return starts_[j]; }
  void append(const double* values) {
    starts_.push_back(values);
    ++columns;
  }

  std::size_t rows;
  std::size_t columns = 0;

 private:
  std::vector<const double*> starts_;
};

}  // namespace safepolicy

#endif
