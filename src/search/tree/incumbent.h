#ifndef SAFEPOLICY_SEARCH_TREE_INCUMBENT_H
#define SAFEPOLICY_SEARCH_TREE_INCUMBENT_H

#include <cstddef>
#include <mutex>
#include <tuple>
#include <utility>
#include <vector>

#include "search/tree/cut.h"

namespace safepolicy::tree {

// The best tree so far, shared by the threads of one search. Among equal losses the first root cut
// wins, by family and then index, so the result does not depend on the order of the offers.
class Incumbent {
 public:
  using Rank = std::pair<int, int>;
  struct Entry {
    Solution solution;
    Rank rank;

    bool operator<(const Entry& other) const {
      return std::tie(solution.loss, rank) < std::tie(other.solution.loss, other.rank);
    }
  };

  // Starts from a leaf, or from a loss above which trees are of no interest. With `room`, that many
  // of the best offers go on a shortlist, and the incumbent is the best of the rest.
  explicit Incumbent(double loss, std::size_t room = 0)
      : best_{{loss, {}, {}}, {-1, 0}}, room_(room) {}

  // A root cut of this rank or later wins only with a loss below the limit.
  double limit(Rank rank) const;
  void offer(Solution solution, Rank rank);
  const Solution& solution() const { return best_.solution; }
  bool has_room() const { return room_ > 0; }
  const std::vector<Entry>& shortlist() const { return shortlist_; }

 private:
  mutable std::mutex mutex_;
  Entry best_;
  std::size_t room_;
  std::vector<Entry> shortlist_;  // A heap, with the worst on top.
};

}  // namespace safepolicy::tree

#endif
