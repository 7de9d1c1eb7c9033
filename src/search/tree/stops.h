#ifndef SAFEPOLICY_SEARCH_TREE_STOPS_H
#define SAFEPOLICY_SEARCH_TREE_STOPS_H

#include <vector>

#include "search/tree/bins.h"
#include "search/tree/incumbent.h"

namespace safepolicy::tree {

// Root cuts at which a screen stops, with lower bounds on the loss at depth 1 on their two sides.
class Stops {
 public:
  Stops(const Node& node, const std::vector<Bins>& bins);

  void clear();
  void add(const std::vector<double>& left_losses, int left_count);

  // Takes in the stumps on one column, from the left side's losses in that column's bins.
  void bound(int stop, int column, const double* left) {
    const Pair bound = stump_bounds_(bins_[column], left, sums(stop));
    by_column_[index(stop, node_.column_count()) + column] = bound;
    sides_[stop] = lesser(sides_[stop], bound);
  }

  int size() const { return static_cast<int>(sides_.size()); }
  Pair leaves(int stop) const;
  Pair sides(int stop) const { return sides_[stop]; }
  const Pair* by_column(int stop) const { return &by_column_[index(stop, node_.column_count())]; }
  const Pair* sums(int stop) const { return &sums_[index(stop, node_.actions)]; }  // By action.
  int count(int stop, Side side) const {
    return side == kLeft ? left_counts_[stop] : node_.size - left_counts_[stop];
  }
  // A bound for the whole tree, infinite if a side is too small.
  double total(int stop) const;

  int most_promising() const;

  // Offers a tree with this root cut and, on each side, the column with the lowest bound. At the
  // most promising stop, that makes a strong incumbent for the exact search to beat.
  void try_quickly(int stop, const Cut& cut, Incumbent::Rank rank, Incumbent& incumbent) const;

 protected:
  const Node& node_;
  const std::vector<Bins>& bins_;

 private:
  static std::size_t index(int stop, int width) { return static_cast<std::size_t>(stop) * width; }

  StumpBounds stump_bounds_;
  std::vector<double> totals_;
  std::vector<int> left_counts_;
  std::vector<Pair> sums_;  // By stop, then action.
  std::vector<Pair> sides_;
  std::vector<Pair> by_column_;
};

}  // namespace safepolicy::tree

#endif
