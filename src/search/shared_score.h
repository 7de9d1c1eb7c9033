#ifndef SAFEPOLICY_SEARCH_SHARED_SCORE_H
#define SAFEPOLICY_SEARCH_SHARED_SCORE_H

#include <atomic>

namespace safepolicy {

// The best score that any thread has found. It never prunes a tie, so that which of several
// equally good rules wins does not depend on timing.
template <typename Score>
class SharedScore {
 public:
  explicit SharedScore(const Score score) : score_(score) {}

  bool beats(const Score bound) const { return score_.load(std::memory_order_relaxed) > bound; }

  void offer(const Score score) {
    Score seen = score_;
    while (seen < score && !score_.compare_exchange_weak(seen, score)) {
    }
  }

 private:
  std::atomic<Score> score_;
};

}  // namespace safepolicy

#endif
