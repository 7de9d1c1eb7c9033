#ifndef SAFEPOLICY_SEARCH_SCORE_NODE_H
#define SAFEPOLICY_SEARCH_SCORE_NODE_H

#include <algorithm>
#include <cmath>
#include <vector>

#include "search/quantise.h"
#include "search/tree/node.h"

namespace safepolicy {

// Scores as the losses of not treating (action 0) and of treating, so that the tree search's bounds
// can serve other searches.
class ScoreNode {
 public:
  ScoreNode(const std::vector<RankedColumn>& ranked, const std::vector<double>& scores,
            const int min_leaf)
      : node_{static_cast<int>(scores.size()), 2, min_leaf, {}, ranked} {
    node_.losses.reserve(2 * scores.size());
    for (const double score : scores) {
      node_.losses.push_back(std::max(score, 0.0));
      node_.losses.push_back(std::max(-score, 0.0));
    }
    scale_ = quantise(node_.losses);
    perfect_ = node_.size + 4 * node_.split_cost;
    for (int row = 0; row < node_.size; ++row) perfect_ += node_.loss(row)[0];
  }

  const tree::Node& node() const { return node_; }

  // For trees of depth 2 or less: the most that one with this loss scores, and the loss from which
  // none reaches this score.
  double most_score(const double loss) const { return (perfect_ - loss) / scale_; }
  double loss_limit(const double score) const { return std::ceil(perfect_ - score * scale_) + 1; }

 private:
  tree::Node node_;
  double scale_;
  double perfect_;  // The score of no loss, with a margin for rounding and the cost of splits.
};

}  // namespace safepolicy

#endif
