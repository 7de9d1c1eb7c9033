#include "search/tree/branch.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <condition_variable>
#include <optional>
#include <queue>

namespace safepolicy::tree {
namespace {

// The cuts `first` to `last` of a family. Each sends left all that the first does, and right all
// that the last does, so the best subtrees on those rows bound them all. Halving a span keeps one
// of its two subtrees as it was; for a factor, it decides one more level.
struct Span {
  int family;
  int first;
  int last;
  std::array<Solution, 2> sides;
  double share;               // Of the work of its family, for the progress bar.
  std::array<bool, 2> stale;  // Solved for a wider span: still a bound, but not the tightest.

  double undecided = 0;  // A bound on the loss of the rows that are on neither side yet.

  // Leaves out the cost of the root split, which every span has.
  double bound() const { return sides[kLeft].loss + sides[kRight].loss + undecided; }
  Incumbent::Rank rank() const { return {family, first}; }
  bool operator<(const Span& other) const {  // The queue's top is the lowest bound.
    return std::make_pair(other.bound(), other.rank()) < std::make_pair(bound(), rank());
  }
};

class Brancher {
 public:
  Brancher(const Node& node, const Rows& rows, int depth, const SolveSide& solve,
           Incumbent& incumbent, const Effort& effort)
      : node_(node), rows_(rows), solve_(solve), incumbent_(incumbent), effort_(effort) {
    for (int column = 0; column < node.column_count(); ++column) {
      for (CutFamily& family : cut_families(node, rows, column)) {
        queue_.push(
            {static_cast<int>(families_.size()), 0, family.size() - 1, {}, 1, {true, true}});
        level_losses_.push_back(level_losses(family, depth));
        families_.push_back(std::move(family));
      }
    }
  }

  void work() {
    while (std::optional<Span> span = take()) {
      if (tighten(*span)) dive(std::move(*span));
      const std::lock_guard<std::mutex> lock(mutex_);
      --busy_;
      changed_.notify_all();
    }
  }

 private:
  // A level of a factor loses at least what it would with a subtree of its own, less the cost of
  // the splits, which it shares with other levels. This pays for the levels that are decided last,
  // if there are many sets.
  std::vector<double> level_losses(const CutFamily& family, int depth) const {
    constexpr std::size_t kFewestLevels = 7;
    const double shared_cost = (std::ldexp(1, depth - 1) - 1) * node_.split_cost;
    std::vector<double> losses;
    if (!family.unordered || family.codes.size() < kFewestLevels) return losses;
    const Cut every{family.column, -1, false, LevelSet().set()};
    for (int set = 1; set < family.size(); set *= 2) {
      const Rows level = rows_on_side(node_, rows_, kLeft, family.cut(set), every);
      losses.push_back(std::max(solve_(level, kInfinity).loss - shared_cost, 0.0));
    }
    return losses;
  }

  // Waits while the queue is empty and another thread may still add to it.
  std::optional<Span> take() {
    for (;;) {
      effort_.monitor.check();
      std::unique_lock<std::mutex> lock(mutex_);
      if (!queue_.empty()) {
        Span span = queue_.top();
        queue_.pop();
        ++busy_;
        return span;
      }
      if (busy_ == 0) return std::nullopt;
      changed_.wait_for(lock, std::chrono::milliseconds(20));
    }
  }

  void advance(double share) const {
    effort_.advance(share / static_cast<double>(families_.size()));
  }

  void put(Span span) {
    const std::lock_guard<std::mutex> lock(mutex_);
    queue_.push(std::move(span));
    changed_.notify_one();
  }

  // Follows the more promising half down to one cut, which finds good incumbents early.
  void dive(Span span) {
    while (span.first < span.last) {
      // A family takes about 1.5 sqrt(n) halvings on noise; what is left is paid when spans end.
      const double spent = std::min(span.share / 3, 1 / (1.5 * std::sqrt(rows_.size())));
      advance(spent);
      span.share = (span.share - spent) / 2;
      Span other = span;
      span.last = span.first + (span.last - span.first) / 2;
      other.first = span.last + 1;
      // A single cut must be exact, and the subtree that it keeps may have counted ghosts.
      const auto has_ghosts = [&](const Span& half) {
        return node_.min_leaf > 1 && half.first == half.last;
      };
      span.stale = {has_ghosts(span), true};
      other.stale = {true, has_ghosts(other)};
      const bool span_lives = tighten(span);
      const bool other_lives = tighten(other);
      if (!span_lives && !other_lives) return;
      if (!span_lives || (other_lives && span < other)) std::swap(span, other);
      if (span_lives && other_lives) put(std::move(other));
    }
  }

  // Solves the stale sides, and offers a single cut. True if the span still needs halving.
  bool tighten(Span& span) {
    const CutFamily& family = families_[span.family];
    const std::array<Cut, 2> ends{family.cut(span.first), family.cut(span.last)};
    const std::vector<double>& by_level = level_losses_[span.family];
    span.undecided = 0;
    for (std::size_t bit = 0; bit < by_level.size() && (span.last - span.first) >> bit != 0;
         ++bit) {
      span.undecided += by_level[bit];
    }
    const bool sends_none_left = family.unordered && span.last == 0;
    const auto has_chance = [&] {
      return !sends_none_left && span.bound() + node_.split_cost < incumbent_.limit(span.rank());
    };
    for (const Side side : {kLeft, kRight}) {
      if (!span.stale[side] || !has_chance()) continue;
      effort_.monitor.check();
      const Rows rows = rows_on_side(node_, rows_, side, ends[side], ends[opposite(side)]);
      const double limit = incumbent_.limit(span.rank()) - node_.split_cost - span.undecided -
                           span.sides[opposite(side)].loss;
      // Without a leaf minimum there are no ghosts, and a side that is empty now may fill later.
      const bool too_small = node_.min_leaf > 1 && rows.size() < node_.min_leaf;
      span.sides[side] = too_small ? Solution{kInfinity, {}, {}} : solve_(rows, limit);
      span.stale[side] = false;
    }
    if (has_chance()) {
      if (span.first < span.last) return true;
      incumbent_.offer(join(node_, ends[kLeft], span.sides), span.rank());
    }
    advance(span.share);
    return false;
  }

  const Node& node_;
  const Rows& rows_;
  const SolveSide& solve_;
  Incumbent& incumbent_;
  const Effort& effort_;
  std::vector<CutFamily> families_;
  std::vector<std::vector<double>> level_losses_;  // By family.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::priority_queue<Span> queue_;
  int busy_ = 0;
};

}  // namespace

void branch_and_bound(const Node& node, const Rows& rows, int depth, const SolveSide& solve,
                      Incumbent& incumbent, const Effort& effort) {
  Brancher brancher(node, rows, depth, solve, incumbent, effort);
  const double steps = 1000.0 * rows.size() * node.column_count();
  effort.monitor.run_workers(effort.threads_for(steps), [&](int) { brancher.work(); });
}

}  // namespace safepolicy::tree
