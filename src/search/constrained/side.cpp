#include "search/constrained/side.h"

#include <algorithm>
#include <cmath>

namespace safepolicy {

TreeSide::TreeSide(const std::vector<RankedColumn>& columns, const std::vector<Group>& rows,
                   const int min_leaf)
    : columns_(columns),
      rows_(rows),
      min_leaf_(min_leaf),
      trackers_(columns.begin(), columns.end()),
      sums_(columns.size()) {}

double TreeSide::best_lagrangian() {
  constexpr std::int64_t kWorkToUpdate = 24;
  double best = 0;
  for (std::size_t column = 0; column < columns_.size(); ++column) {
    for (std::size_t k = tracked_; k < moves_.size(); ++k) {
      const auto [row, sign] = moves_[k];
      trackers_[column].add(columns_[column].codes[row], sign * rows_[row].lagrangian);
    }
    best = std::max(best, trackers_[column].best_score());
    work_ += kWorkToUpdate + static_cast<std::int64_t>(moves_.size() - tracked_);
  }
  tracked_ = moves_.size();
  return best;
}

const TreeSide::Sums& TreeSide::sums_of(const int column) {
  const RankedColumn& ranked = columns_[column];
  Sums& sums = sums_[column];
  if (sums.codes.empty()) {
    sums.codes.resize(ranked.distinct + 1);
    sums.shift = std::ilogb(ranked.distinct + 1) / 2;
    sums.runs.resize((sums.codes.size() >> sums.shift) + 1);
  }
  for (; sums.moves < moves_.size(); ++sums.moves) {
    const auto [row, sign] = moves_[sums.moves];
    const std::size_t code = ranked.codes[row];
    for (Group* sum : {&sums.codes[code], &sums.runs[code >> sums.shift]}) {
      *sum = sum->plus(rows_[row], sign);
    }
  }
  return sums;
}

template <typename Consider>
void TreeSide::list_sets(const int column, const Consider& consider) {
  const std::vector<Group>& codes = sums_of(column).codes;
  Group treated;
  int steps = 0;
  ConditionWalk(columns_[column]).run([&](const int code, const int sign) {
    ++steps;
    treated = treated.plus(codes[code], sign);
    if (codes[code].size > 0) consider(treated, steps);
  });
}

// The tracker points to the few cuts that can reach `least`, and whole runs are added between them.
template <typename Consider>
void TreeSide::list_thresholds(const int column, const double least, const Consider& consider) {
  const Sums& sums = sums_of(column);
  const int distinct = columns_[column].distinct;
  const Group& missing = sums.codes[distinct];
  const Group observed = all_.plus(missing, -1);
  const int run = static_cast<int>(1U << sums.shift);
  Group lower;
  int code = 0;
  trackers_[column].visit_cuts(least, [&](const int first, const int end) {
    for (; code < first; ++work_) {
      const bool leaps = (code & (run - 1)) == 0 && code + run <= first;
      lower = lower.plus(leaps ? sums.runs[code >> sums.shift] : sums.codes[code]);
      code += leaps ? run : 1;
    }
    while (code < end) {
      const Group& next = sums.codes[code++];
      if (next.size == 0) continue;
      lower = lower.plus(next);
      const Group upper = observed.plus(lower, -1);
      consider(lower, code);
      consider(upper, distinct + code);
      if (missing.size == 0) continue;
      consider(lower.plus(missing), 2 * distinct + 1 + code);
      consider(upper.plus(missing), 3 * distinct + 1 + code);
    }
  });
}

void TreeSide::list_stumps(const double least, std::vector<Stump>& stumps) {
  stumps.clear();
  if (least <= 0) stumps.emplace_back();
  if (least <= all_.lagrangian) stumps.push_back({all_.totals, -1, 1});
  if (all_.size / 2 < min_leaf_) return;
  for (int column = 0; column < static_cast<int>(columns_.size()); ++column) {
    if (trackers_[column].best_score() < least) continue;
    const auto consider = [&](const Group& treated, const int steps) {
      ++work_;
      if (treated.lagrangian < least) return;
      if (std::min(treated.size, all_.size - treated.size) < min_leaf_) return;
      stumps.push_back({treated.totals, column, steps});
    };
    if (columns_[column].unordered) {
      list_sets(column, consider);
    } else {
      list_thresholds(column, least, consider);
    }
  }
}

}  // namespace safepolicy
