#ifndef SAFEPOLICY_WALK_WALK_H
#define SAFEPOLICY_WALK_WALK_H

#include <vector>

namespace safepolicy::walk {

// What one column adds to a test's score: `points[0]` for each unit of its `numbers`, or else the
// points of each of its `codes`, which start at `first_code`. NaN and other codes add `missing`.
struct Part {
  const double* numbers = nullptr;
  const int* codes = nullptr;
  int first_code = 1;
  std::vector<double> points;
  double missing = 0;
};

// A rule is its nodes in preorder. A row goes to the next node if its score is above `cut`, or on
// it where `ties_hold`, and otherwise to node `no`. It stops at a leaf, at a score of NaN, and at a
// node without parts.
struct Node {
  int leaf = 0;  // from 1; 0 at a branch
  int no = 0;
  std::vector<Part> parts;
  double cut = 0;
  bool ties_hold = false;
};

// Numbers the leaves, which come with any `leaf` but 0, and sets the `no` of each branch.
void link_nodes(std::vector<Node>& nodes);

// Sends `size` rows down a rule and writes each one's leaf. They are the columns' first rows, or
// those that `rows` lists. Returns, for each branch, the positions of those that stopped there.
// Rows and positions count from 1.
std::vector<std::vector<int>> walk_rule(const std::vector<Node>& nodes, const int* rows, int size,
                                        int* leaves);

}  // namespace safepolicy::walk

#endif
