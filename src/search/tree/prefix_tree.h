#ifndef SAFEPOLICY_SEARCH_TREE_PREFIX_TREE_H
#define SAFEPOLICY_SEARCH_TREE_PREFIX_TREE_H

#include <algorithm>
#include <vector>

#include "search/tree/pair.h"

namespace safepolicy::tree {

// A segment tree over a line of cells that rows join. It keeps the least sum of a non-empty prefix
// of the cells, in O(log cells) a row. The sweep asks after every row, so the lazy tree of
// ConditionTracker would slow it by up to a third.
class PrefixTree {
 public:
  void reset(std::size_t cells) {
    for (first_leaf_ = 1; first_leaf_ < cells;) first_leaf_ *= 2;
    fill_zeros(sums_, 2 * first_leaf_);
    fill_zeros(leasts_, 2 * first_leaf_);
    fill_zeros(counts_, 2 * first_leaf_);
  }

  // For many rows at once: call rebuild() after the last.
  void add_later(std::size_t cell, double value) {
    sums_[first_leaf_ + cell] += value;
    ++counts_[first_leaf_ + cell];
  }

  void rebuild() {
    std::copy_n(&sums_[first_leaf_], first_leaf_, &leasts_[first_leaf_]);
    for (std::size_t index = first_leaf_ - 1; index > 0; --index) {
      const std::size_t left = 2 * index;
      sums_[index] = sums_[left] + sums_[left + 1];
      leasts_[index] = std::min(leasts_[left], sums_[left] + leasts_[left + 1]);
      counts_[index] = counts_[left] + counts_[left + 1];
    }
  }

  // The running least stays in a register, and no branch depends on the cell.
  void add(std::size_t cell, double value) {
    static constexpr double kIsRight[] = {0, 1};
    std::size_t index = first_leaf_ + cell;
    double least = sums_[index] + value;
    for (; index > 0; index /= 2) {
      const std::size_t sibling = index ^ 1U;
      sums_[index] += value;
      leasts_[index] = least;
      ++counts_[index];
      const double left_sum = sums_[index & ~std::size_t{1}];
      least = std::min(least + left_sum * kIsRight[index & 1U],
                       leasts_[sibling] + left_sum * kIsRight[sibling & 1U]);
    }
  }

  double least() const { return leasts_[1]; }

  // The least sum of a prefix with `fewest` to `most` rows, or `limit` if none is below that.
  double least(int fewest, int most, double limit, std::size_t index = 1) const {
    if (leasts_[index] >= limit || counts_[index] < fewest || most < 0) return limit;
    const bool is_leaf = index >= first_leaf_;
    if (counts_[index] <= most && (fewest <= 0 || is_leaf)) return leasts_[index];
    if (is_leaf) return limit;
    const std::size_t left = 2 * index;
    limit = least(fewest, most, limit, left) - sums_[left];
    return sums_[left] + least(fewest - counts_[left], most - counts_[left], limit, left + 1);
  }

 private:
  std::size_t first_leaf_ = 1;  // Segment i has the halves 2i and 2i + 1.
  std::vector<double> sums_;
  std::vector<double> leasts_;
  std::vector<int> counts_;
};

}  // namespace safepolicy::tree

#endif
