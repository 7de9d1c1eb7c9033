#ifndef SAFEPOLICY_SEARCH_TREE_SOLVER_H
#define SAFEPOLICY_SEARCH_TREE_SOLVER_H

#include <mutex>
#include <string>
#include <unordered_map>

#include "search/tree/incumbent.h"
#include "search/tree/table.h"

namespace safepolicy::tree {

// Chooses the method for each subproblem, and remembers those that deep searches meet again.
class Solver {
 public:
  Solver(const Node& node, int depth) : node_(node), depth_(depth), table_(node) {}

  // Offers the best tree of at most this depth. The incumbent is still valid after Stopped is
  // thrown.
  void improve(const Rows& rows, int depth, Incumbent& incumbent, const Effort& effort);

  // The best tree if its loss is below the limit, and otherwise any loss that is not.
  Solution solve(const Rows& rows, int depth, double limit, const Effort& effort);

  // Grows the best tree of depth 2 into a good deeper one: below its root, each split is again the
  // root of the best tree of depth 2.
  Solution deepen(const Solution& tree, const Rows& rows, int depth, const Effort& effort);

 private:
  Solution solve_side(const Rows& rows, int depth, double limit, Monitor& monitor);
  void improve_depth_one(const Rows& rows, Incumbent& incumbent, const Effort& effort) const;
  void improve_depth_two(const Rows& rows, Incumbent& incumbent, const Effort& effort) const;

  struct Known {
    Solution solution;
    bool is_optimal;  // If not, its loss is a lower bound.
  };

  const Node& node_;
  const int depth_;
  const CutTable table_;
  std::mutex mutex_;
  std::unordered_map<std::string, Known> known_;  // By depth and set of rows.
};

}  // namespace safepolicy::tree

#endif
