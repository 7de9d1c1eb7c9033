#include "search/tree/estimate.h"

#include <algorithm>
#include <cmath>

#include "search/tree/screen_pairs.h"

namespace safepolicy::tree {

double expected_seconds(const Node& node, int depth, int above) {
  const double size = std::ldexp(node.size, -above);
  if (depth < 2 || size < 2.0 * node.min_leaf) return 0;
  double cuts = 0;
  double bins = 0;
  bool few_valued = true;
  for (int index = 0; index < node.column_count(); ++index) {
    const RankedColumn& column = node.columns[index];
    const double codes = std::min<double>(column.code_count(), size);
    const double thresholds = std::min(codes - 1, 1.5 * std::sqrt(size));
    if (!column.unordered) {
      cuts += thresholds * (column.has_missing ? 2 : 1);
    } else if (depth == 2 && suits_pairs(node, index, static_cast<int>(codes))) {
      cuts += pairs_cost_in_sets(node, index);
    } else {
      cuts += std::exp2(codes - 1) - 1;
    }
    bins += column.unordered ? codes : thresholds;
    few_valued = few_valued && column.code_count() <= 10;
  }
  const double columns = node.column_count();
  if (depth == 2) return 0.3e-9 * node.actions * (size * columns * columns + 2 * cuts * bins);
  // With few values the same splits recur in every order, and are solved once.
  const double distinct = few_valued ? std::max(cuts - above, 0.0) / (above + 1) : cuts;
  // Measured: bounds prune less between cuts at the root, and less again with more actions.
  const double slack = above == 0 ? 4 + 2 * node.actions : 1;
  return 2 * slack * distinct * (1e-7 + expected_seconds(node, depth - 1, above + 1));
}

}  // namespace safepolicy::tree
