#include "search/tree/table.h"

#include <bitset>

namespace safepolicy::tree {
namespace {

constexpr int kMostCodes = 32;
constexpr int kMostLevelsInTable = 6;
constexpr int kMostColumns = 2000;  // Keeps an atom's number within 16 bits.

}  // namespace

// Within a group, an atom's number has the codes of the columns as its digits.
CutTable::CutTable(const Node& node) : node_(node) {
  if (node.column_count() > kMostColumns) return;
  for (const RankedColumn& column : node.columns) {
    if (column.code_count() > (column.unordered ? kMostLevelsInTable : kMostCodes)) return;
  }
  const Rows rows = all_rows(node);
  const int most_atoms = node.size < 4000 ? 8 : 16;
  const auto codes = [&](int column) { return node.columns[column].code_count(); };
  groups_.push_back({0, 0, 0});
  for (int column = 0; column < node.column_count();) {
    int atoms = codes(column);
    int end = column + 1;
    while (end < node.column_count() && atoms * codes(end) <= most_atoms) atoms *= codes(end++);
    for (int place = 1; column < end; place *= codes(column++)) {
      add_cuts(rows, column, place, atoms);
    }
    groups_.push_back({end, groups_.back().first_atom + atoms, static_cast<int>(entries_.size())});
  }
  find_atoms();
}

void CutTable::add_cuts(const Rows& rows, int column, int place, int atoms) {
  const RankedColumn& ranked = node_.columns[column];
  for (const CutFamily& family : cut_families(node_, rows, column)) {
    // The first cut of these families is empty, or the mirror image of another.
    const int first = family.unordered || family.missing_left ? 1 : 0;
    std::bitset<kMostCodes> previous;
    for (int index = first; index < family.size(); ++index) {
      const Cut cut = family.cut(index);
      std::bitset<kMostCodes> left;
      for (int atom = 0; atom < atoms; ++atom) {
        left[atom] = cut.sends_left(ranked, atom / place % ranked.code_count());
      }
      const bool extends = index > first && (previous & ~left).none();
      const int first_added = static_cast<int>(added_.size());
      for (int atom = 0; atom < atoms; ++atom) {
        if (left[atom] && !(extends && previous[atom])) {
          added_.push_back(groups_.back().first_atom + atom);
        }
      }
      entries_.push_back({cut, extends, first_added, static_cast<int>(added_.size())});
      previous = left;
    }
  }
}

void CutTable::find_atoms() {
  atoms_.resize(static_cast<std::size_t>(node_.size) * group_count());
  std::uint16_t* next = atoms_.data();
  for (int row = 0; row < node_.size; ++row) {
    for (int group = 0; group < group_count(); ++group) {
      int atom = 0;
      for (int column = groups_[group + 1].first_column - 1; column >= groups_[group].first_column;
           --column) {
        atom = atom * node_.columns[column].code_count() + node_.columns[column].codes[row];
      }
      *next++ = static_cast<std::uint16_t>(groups_[group].first_atom + atom);
    }
  }
}

bool CutTable::suits(int size) const {
  const double cuts = static_cast<double>(entries_.size());
  const double columns = node_.column_count();
  return cuts > 0 && 10 * cuts * cuts <= (size * (columns + 30) + 2000) * columns;
}

}  // namespace safepolicy::tree
