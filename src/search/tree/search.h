#ifndef SAFEPOLICY_SEARCH_TREE_SEARCH_H
#define SAFEPOLICY_SEARCH_TREE_SEARCH_H

// The exact search for a decision tree. From the top down:
//
//   search             ranks the columns, runs the solver, and puts its answer in the data's values
//   estimate           guesses the time, so that a hopeless search is refused
//   solver             picks the method for each subproblem, and remembers those that recur
//   branch             depth 3 and more: branch and bound over the root cuts
//   table              depth 2 where every column has few values
//   screen             depth 2 otherwise: bounds root cuts (candidates) from histograms (bins)
//   sweep              searches the thresholds that survive, with a prefix_tree
//   screen_pairs       depth 2 below a factor of many levels: bounds pairs of stump_sets, and
//                      meets the leaf minimum by a placement of the levels
//   stump              depth 1
//   incumbent          the best tree so far, shared by the threads
//   node, cut          the data, splits and trees that all of these share

#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "search/split.h"

namespace safepolicy::tree {

struct Problem {
  std::vector<Column> columns;
  const double* rewards = nullptr;  // A finite, column-major matrix of `size` by `actions`.
  int size = 0;
  int actions = 0;
  int depth = 0;
  int min_leaf = 1;
  double penalty = 0;  // For each split, in units of reward. Finite, and not negative.
};

struct Tree {
  int action = 0;  // Of a leaf, counted from 0.
  Split split;
  std::vector<Tree> children;  // None, or the left and the right.
};

struct Result {
  Tree tree;
  double value = 0;  // The sum of the rewards of the tree's actions.
  int splits = 0;
  bool exact = true;
};

// Thrown at once for a search that is expected to take longer than the caller allows.
struct OutOfReach {
  double seconds;
};

// The tree with the largest value less its penalties, or the best so far when the monitor's time is
// up.
Result search(const Problem& problem, int threads, double most_seconds, Monitor& monitor);

}  // namespace safepolicy::tree

#endif
