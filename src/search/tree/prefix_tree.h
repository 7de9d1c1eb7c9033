#ifndef SAFEPOLICY_SEARCH_TREE_PREFIX_TREE_H
#define SAFEPOLICY_SEARCH_TREE_PREFIX_TREE_H

#include <algorithm>
#include <vector>

#include "search/tree/node.h"

namespace safepolicy::tree {

// A segment tree over a row of cells that rows join. It keeps the least sum of a non-empty prefix
// of the cells in O(log cells) a row.
class PrefixTree {
 public:
  void reset(int cells) {
    for (first_leaf_ = 1; first_leaf_ < cells;) first_leaf_ *= 2;
    segments_.assign(static_cast<std::size_t>(first_leaf_) * 2, {});
  }

  // For many rows at once: call rebuild() after the last.
  void add_later(int cell, double value) {
    Segment& leaf = segments_[first_leaf_ + cell];
    leaf.least = leaf.sum += value;
    ++leaf.count;
  }

  void rebuild() {
    for (std::size_t index = first_leaf_ - 1; index > 0; --index) join(index);
  }

  void add(int cell, double value) {
    add_later(cell, value);
    for (std::size_t index = (first_leaf_ + cell) / 2; index > 0; index /= 2) join(index);
  }

  // The least sum of a prefix with `fewest` to `most` rows, or `limit` if none is below that.
  double least(int fewest, int most, double limit, std::size_t index = 1) const {
    const Segment& segment = segments_[index];
    if (segment.least >= limit || segment.count < fewest || most < 0) return limit;
    if (segment.count <= most && (fewest <= 0 || is_leaf(index))) return segment.least;
    if (is_leaf(index)) return limit;
    const Segment& left = segments_[2 * index];
    limit = least(fewest, most, limit, 2 * index);
    return left.sum +
           least(fewest - left.count, most - left.count, limit - left.sum, 2 * index + 1);
  }

 private:
  struct Segment {
    double sum = 0;
    double least = 0;
    int count = 0;
  };

  bool is_leaf(std::size_t index) const { return index >= static_cast<std::size_t>(first_leaf_); }

  void join(std::size_t index) {
    const Segment& left = segments_[2 * index];
    const Segment& right = segments_[2 * index + 1];
    segments_[index] = {left.sum + right.sum, std::min(left.least, left.sum + right.least),
                        left.count + right.count};
  }

  int first_leaf_ = 1;
  std::vector<Segment> segments_;
};

}  // namespace safepolicy::tree

#endif
