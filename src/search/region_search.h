#ifndef SAFEPOLICY_SEARCH_REGION_SEARCH_H
#define SAFEPOLICY_SEARCH_REGION_SEARCH_H

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "common/monitor.h"
#include "search/constraint.h"
#include "search/shared_score.h"

namespace safepolicy {

// What the rules of a region do with a point: none treats it, all do, or they disagree.
enum class Verdict : std::uint8_t { kOut, kIn, kOpen };

inline Verdict verdict_of(const bool some_treat, const bool some_do_not) {
  return static_cast<Verdict>(static_cast<int>(some_treat) << static_cast<int>(some_do_not));
}

// Branch and bound over a family of rules. A Region is a set of rules, with
//   Verdict verdict(int point) const;
//   Region where(int point, bool first) const;  // one of two parts, split by an open point
//   std::optional<std::int64_t> most_gain(open) const;  // a tighter bound, if it has one
// No rule of a region beats treating its sure points and the best of its open ones. On noise that
// prunes once about sqrt(n) points are open, so a family with two parameters costs about n^1.5.
template <typename Region>
class RegionSearch {
 public:
  struct Best {
    std::int64_t score = kNoScore;
    std::optional<Region> region;  // all of its rules treat the same points
  };

  // The search gives up after `work` tests of a point. Only on one thread is that repeatable.
  RegionSearch(const std::vector<Totals>& points, const Constraint& constraint, Monitor& monitor,
               const std::int64_t work = std::numeric_limits<std::int64_t>::max())
      : points_(points), constraint_(constraint), monitor_(monitor), work_left_(work) {}

  std::int64_t work_left() const { return work_left_; }

  // The best allowed rule that scores more than `to_beat`, if the regions hold one.
  Best run(const std::vector<Region>& regions, const std::int64_t to_beat, const int threads) {
    incumbent_.offer(to_beat + 1);
    const std::vector<Node> tasks = divide(regions);
    std::vector<Best> found(tasks.size());
    monitor_.run_tasks(static_cast<int>(tasks.size()), threads,
                       [&](const int task, int) { descend(tasks[task], found[task]); });
    Best best;
    for (Best& candidate : found) {
      if (candidate.score > best.score) best = std::move(candidate);
    }
    return best;
  }

 private:
  struct Node {
    Region region;
    std::vector<int> open;
    Totals sure;
    Totals bound;
    std::int64_t promise;  // the score of a typical rule; decides what is searched first
  };

  static constexpr std::size_t kTasks = 128;
  static constexpr std::int64_t kWorkPerSplit = 50;
  static constexpr std::size_t kSample = 24;
  static constexpr std::size_t kTrials = 6;
  static constexpr std::size_t kManyPoints = 400;

  Node narrow(Region region, const std::vector<int>& open, Totals sure) const {
    std::vector<int> still_open(open.size());
    std::size_t count = 0;
    for (const int point : open) {
      const Verdict verdict = region.verdict(point);
      sure += points_[point].times(verdict == Verdict::kIn);
      still_open[count] = point;
      count += verdict == Verdict::kOpen;
    }
    still_open.resize(count);
    Totals bound = sure;
    Totals all = sure;
    for (const int point : still_open) {
      bound += points_[point].at_best();
      all += points_[point];
    }
    if (still_open.size() >= kManyPoints && !is_hopeless(bound)) {
      if (const auto gain = region.most_gain(still_open))
        bound.score = std::min(bound.score, sure.score + *gain);
    }
    const Totals typical = sure.halved() + all.halved();
    const std::int64_t promise = constraint_.allows(typical) ? typical.score : kNoScore;
    return {std::move(region), std::move(still_open), sure, bound, promise};
  }

  // The k-th of a well-spread sequence of the open points (Fibonacci hashing).
  static int scattered(const std::vector<int>& open, const std::size_t k) {
    const std::uint64_t fraction = static_cast<std::uint32_t>(0x80000000U + k * 0x9E3779B9U);
    return open[(fraction * open.size()) >> 32U];
  }

  // Of a few points, the one whose split leaves the fewest of a sample open.
  static int choose_pivot(const Node& node) {
    int pivot = scattered(node.open, 0);
    if (node.open.size() < kManyPoints) return pivot;
    int least = std::numeric_limits<int>::max();
    for (std::size_t trial = 0; trial < kTrials; ++trial) {
      const int point = scattered(node.open, trial);
      int cost = 0;
      for (const bool first : {true, false}) {
        const Region part = node.region.where(point, first);
        int open = 0;
        for (std::size_t k = kTrials; k < kTrials + kSample; ++k) {
          open += part.verdict(scattered(node.open, k)) == Verdict::kOpen;
        }
        cost += open * open * open;
      }
      if (cost < least) {
        least = cost;
        pivot = point;
      }
    }
    return pivot;
  }

  std::array<Node, 2> split(const Node& node) {
    monitor_.check();
    work_left_ -= static_cast<std::int64_t>(2 * node.open.size()) + kWorkPerSplit;
    const int pivot = choose_pivot(node);
    return {narrow(node.region.where(pivot, true), node.open, node.sure),
            narrow(node.region.where(pivot, false), node.open, node.sure)};
  }

  bool is_hopeless(const Totals& bound) const {
    return incumbent_.beats(bound.score) || !constraint_.allows(bound);
  }

  // Splits the largest regions until there are enough to share out, the most promising first.
  std::vector<Node> divide(const std::vector<Region>& regions) {
    std::vector<int> all;
    for (std::size_t point = 0; point < points_.size(); ++point) {
      if (!points_[point].is_zero()) all.push_back(static_cast<int>(point));
    }
    std::vector<Node> nodes;
    const auto keep = [&](Node node) {
      if (!is_hopeless(node.bound)) nodes.push_back(std::move(node));
    };
    for (const Region& region : regions) keep(narrow(region, all, {}));
    while (!nodes.empty() && nodes.size() < kTasks) {
      const auto largest = std::max_element(nodes.begin(), nodes.end(), [](auto& a, auto& b) {
        return a.open.size() < b.open.size();
      });
      if (largest->open.size() < kManyPoints) break;
      std::array<Node, 2> parts = split(*largest);
      nodes.erase(largest);
      for (Node& part : parts) keep(std::move(part));
    }
    std::stable_sort(nodes.begin(), nodes.end(),
                     [](const Node& a, const Node& b) { return a.promise > b.promise; });
    return nodes;
  }

  void descend(const Node& node, Best& best) {
    if (node.bound.score <= best.score || is_hopeless(node.bound)) return;
    if (node.open.empty()) {
      best = {node.sure.score, node.region};
      incumbent_.offer(best.score);
      return;
    }
    if (work_left_ <= 0) return;
    const std::array<Node, 2> parts = split(node);
    const std::size_t first = parts[1].promise > parts[0].promise ? 1 : 0;
    descend(parts[first], best);
    descend(parts[1 - first], best);
  }

  const std::vector<Totals>& points_;
  const Constraint constraint_;
  Monitor& monitor_;
  std::atomic<std::int64_t> work_left_;
  SharedScore<std::int64_t> incumbent_{kNoScore};
};

}  // namespace safepolicy

#endif
