#ifndef SAFEPOLICY_SEARCH_TREE_SIDE_H
#define SAFEPOLICY_SEARCH_TREE_SIDE_H

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "search/column.h"
#include "search/condition.h"
#include "search/condition_tracker.h"
#include "search/constraint.h"

namespace safepolicy {

// Some rows, summed.
struct Group {
  Totals totals;
  double priced = 0;
  int size = 0;

  void add(const Group& other, const int sign) {
    totals += other.totals.times(sign);
    priced += sign * other.priced;
    size += sign * other.size;
  }
};

// Treats the condition that a column's walk reaches after `steps`. With no column, it treats no
// one after 0 steps and everyone after 1.
struct Stump {
  Totals totals;
  int column = -1;
  int steps = 0;
};

// The rows on one side of a moving root split. Each column catches up only when it is needed.
class TreeSide {
 public:
  TreeSide(const std::vector<RankedColumn>& columns, const std::vector<ConditionWalk>& walks,
           const std::vector<Group>& rows)
      : columns_(columns),
        walks_(walks),
        rows_(rows),
        codes_(columns.size()),
        summed_(columns.size()),
        best_(columns.size()) {
    for (const RankedColumn& column : columns) trackers_.emplace_back(column);
  }

  int size() const { return all_.size; }

  void move(const int row, const int sign) {
    all_.add(rows_[row], sign);
    moves_.emplace_back(row, sign);
  }

  // The best priced score of any stump, whatever its leaves' sizes.
  double best_priced() {
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      for (std::size_t k = tracked_; k < moves_.size(); ++k) {
        const auto [row, sign] = moves_[k];
        trackers_[column].add(columns_[column].codes[row], sign * rows_[row].priced);
      }
      best_[column] = trackers_[column].best_score();
    }
    tracked_ = moves_.size();
    return *std::max_element(best_.begin(), best_.end());
  }

  // The stumps whose priced score reaches `least`. Call best_priced() first.
  void list_stumps(const double least, const int min_leaf, std::vector<Stump>& stumps,
                   std::int64_t& work_left) {
    stumps.clear();
    if (least <= 0) stumps.emplace_back();
    if (least <= all_.priced) stumps.push_back({all_.totals, -1, 1});
    for (std::size_t column = 0; column < columns_.size(); ++column) {
      if (best_[column] < least || all_.size / 2 < min_leaf) continue;
      const std::vector<Group>& codes = sum_by_code(column);
      Group treated;
      int steps = 0;
      walks_[column].run([&](const int code, const int sign) {
        ++steps;
        if (codes[code].size == 0) return;
        treated.add(codes[code], sign);
        if (treated.priced >= least && std::min(treated.size, size() - treated.size) >= min_leaf) {
          stumps.push_back({treated.totals, static_cast<int>(column), steps});
        }
      });
      work_left -= steps;
    }
  }

 private:
  const std::vector<Group>& sum_by_code(const std::size_t column) {
    codes_[column].resize(columns_[column].code_count());
    for (std::size_t& k = summed_[column]; k < moves_.size(); ++k) {
      const auto [row, sign] = moves_[k];
      codes_[column][columns_[column].codes[row]].add(rows_[row], sign);
    }
    return codes_[column];
  }

  const std::vector<RankedColumn>& columns_;
  const std::vector<ConditionWalk>& walks_;
  const std::vector<Group>& rows_;
  Group all_;
  std::vector<std::pair<int, int>> moves_;
  std::vector<ConditionTracker> trackers_;
  std::size_t tracked_ = 0;
  std::vector<std::vector<Group>> codes_;
  std::vector<std::size_t> summed_;
  std::vector<double> best_;
};

}  // namespace safepolicy

#endif
