#ifndef SAFEPOLICY_SEARCH_CONDITION_TRACKER_H
#define SAFEPOLICY_SEARCH_CONDITION_TRACKER_H

#include <algorithm>
#include <cstddef>
#include <vector>

#include "common/column.h"
#include "search/condition.h"

namespace safepolicy {

// The best threshold condition on a column, while the scores of its codes change. Values in order
// sit in a segment tree that is updated only when asked, so a batch of changes shares the work.
class ConditionTracker {
 public:
  explicit ConditionTracker(const RankedColumn& column)
      : in_order_(column.unordered ? 0 : column.distinct), scores_(column.code_count()) {
    while (blocks_ * kBlock < in_order_) blocks_ *= 2;
    spans_.resize(2 * blocks_);
    is_stale_.resize(2 * blocks_);
  }

  void add(const std::size_t code, const double score) {
    const double before = scores_[code];
    scores_[code] = before + score;
    if (code < in_order_) {
      mark(blocks_ + code / kBlock, stale_);
    } else {
      free_gain_ += std::max(before + score, 0.0) - std::max(before, 0.0);
    }
  }

  double best_score() {
    update_sums();
    const Span& all = spans_[1];
    return free_gain_ + std::max(all.highest, all.sum - all.lowest);
  }

  // Calls visit(first, end) for rising runs of the codes in order, which hold every cut that has a
  // condition scoring `least` or more. Call best_score() first.
  template <typename Visit>
  void visit_cuts(const double least, const Visit& visit) const {
    const double high = least - free_gain_;
    descend(1, high, spans_[1].sum - high, visit);
  }

  CodeSet best_codes() {
    const double ordered_gain = best_score() - free_gain_;
    const bool lower = spans_[1].highest == ordered_gain;
    CodeSet holds(scores_.size());
    double gain = 0;
    for (std::size_t k = 0; k < in_order_ && gain != ordered_gain; ++k) {
      const std::size_t code = lower ? k : in_order_ - 1 - k;
      holds[code] = true;
      gain += scores_[code];
    }
    for (std::size_t code = in_order_; code < holds.size(); ++code) holds[code] = scores_[code] > 0;
    return holds;
  }

 private:
  // The total of a run of codes, and the extremes of its running total.
  struct Span {
    double sum = 0;
    double highest = 0;
    double lowest = 0;

    Span then(const Span& next) const {
      return {sum + next.sum, std::max(highest, sum + next.highest),
              std::min(lowest, sum + next.lowest)};
    }
  };

  static constexpr std::size_t kBlock = 8;

  void mark(const std::size_t node, std::vector<std::size_t>& list) {
    if (is_stale_[node] != 0) return;
    is_stale_[node] = 1;
    list.push_back(node);
  }

  Span block_span(const std::size_t block) const {
    Span span;
    const std::size_t end = std::min((block + 1) * kBlock, in_order_);
    for (std::size_t code = block * kBlock; code < end; ++code) {
      span = span.then({scores_[code], scores_[code], scores_[code]});
    }
    return span;
  }

  template <typename Visit>
  void descend(const std::size_t node, const double high, const double low,
               const Visit& visit) const {
    if (spans_[node].highest < high && spans_[node].lowest > low) return;
    if (node >= blocks_) {
      const std::size_t first = std::min((node - blocks_) * kBlock, in_order_);
      return visit(static_cast<int>(first), static_cast<int>(std::min(first + kBlock, in_order_)));
    }
    const double passed = spans_[2 * node].sum;
    descend(2 * node, high, low, visit);
    descend(2 * node + 1, high - passed, low - passed, visit);
  }

  void update_sums() {
    while (!stale_.empty()) {
      for (const std::size_t node : stale_) {
        spans_[node] = node >= blocks_ ? block_span(node - blocks_)
                                       : spans_[2 * node].then(spans_[2 * node + 1]);
        is_stale_[node] = 0;
        if (node > 1) mark(node / 2, parents_);
      }
      stale_.swap(parents_);
      parents_.clear();
    }
  }

  std::size_t in_order_;
  std::size_t blocks_ = 1;
  std::vector<double> scores_;
  double free_gain_ = 0;  // from "missing" and unordered levels, each of which is chosen alone
  std::vector<Span> spans_;
  std::vector<unsigned char> is_stale_;
  std::vector<std::size_t> stale_;
  std::vector<std::size_t> parents_;
};

}  // namespace safepolicy

#endif
