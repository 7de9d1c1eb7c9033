#include "search/tree/cut.h"

#include <algorithm>
#include <utility>

namespace safepolicy::tree {

Rows rows_on_side(const Node& node, const Rows& rows, Side side, const Cut& sure,
                  const Cut& possible) {
  const RankedColumn& column = node.columns[sure.column];
  const auto lands = [&](const Cut& cut, int row) {
    return cut.sends_left(column, column.codes[row]) == (side == kLeft);
  };
  std::vector<int> ids(rows.ids.size() + 1);
  int size = 0;
  for (int i = 0; i < rows.real; ++i) {
    ids[size] = rows.ids[i];
    size += lands(sure, rows.ids[i]);
  }
  const int real = size;
  if (node.min_leaf > 1) {
    const bool decided = sure.last == possible.last && sure.levels == possible.levels;
    for (int i = decided ? rows.real : 0; i < rows.size(); ++i) {
      ids[size] = rows.ids[i];
      size += lands(possible, rows.ids[i]) && (i >= rows.real || !lands(sure, rows.ids[i]));
    }
  }
  ids.resize(size);
  return {std::move(ids), real};
}

int CutFamily::size() const {
  const int gaps = static_cast<int>(codes.size()) - 1;
  return unordered ? 1 << gaps : gaps;
}

Cut CutFamily::cut(int index) const {
  Cut cut{column, -1, missing_left, {}};
  if (unordered) {
    for (int bit = 0; index >> bit != 0; ++bit) cut.levels[codes[bit]] = (index >> bit & 1) != 0;
  } else if (index > 0 || !missing_left) {
    cut.last = codes[index];
  }
  return cut;
}

std::vector<CutFamily> cut_families(const Node& node, const Rows& rows, int column) {
  const RankedColumn& ranked = node.columns[column];
  std::vector<int> counts(ranked.distinct + 1);
  for (const int row : rows.ids) ++counts[ranked.codes[row]];
  std::vector<int> codes;
  for (int code = 0; code <= ranked.distinct; ++code) {
    if (counts[code] > 0) codes.push_back(code);
  }
  if (codes.size() < 2) return {};
  if (ranked.unordered) {
    // Large levels take the high bits, which the branch and bound decides first.
    std::stable_sort(codes.begin(), codes.end(),
                     [&](int a, int b) { return counts[a] < counts[b]; });
  }
  std::vector<CutFamily> families{{column, ranked.unordered, false, codes}};
  if (!ranked.unordered && counts.back() > 0 && codes.size() > 2) {
    std::rotate(codes.begin(), codes.end() - 1, codes.end());
    families.push_back({column, false, true, std::move(codes)});
  }
  return families;
}

}  // namespace safepolicy::tree
