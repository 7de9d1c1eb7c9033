#include "search/tree/incumbent.h"

#include <algorithm>

namespace safepolicy::tree {

double Incumbent::limit(Rank rank) const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return best_.solution.loss + (rank < best_.rank ? 1 : 0);
}

void Incumbent::offer(Solution solution, Rank rank) {
  const std::lock_guard<std::mutex> lock(mutex_);
  Entry entry{std::move(solution), rank};
  if (!(entry < best_)) return;
  if (room_ > 0) {
    shortlist_.push_back(std::move(entry));
    std::push_heap(shortlist_.begin(), shortlist_.end());
    if (shortlist_.size() <= room_) return;
    std::pop_heap(shortlist_.begin(), shortlist_.end());
    entry = std::move(shortlist_.back());
    shortlist_.pop_back();
  }
  best_ = std::move(entry);
}

}  // namespace safepolicy::tree
