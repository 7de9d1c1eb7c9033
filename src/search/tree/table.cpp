#include "search/tree/table.h"

#include <algorithm>

#include "search/tree/pair.h"

namespace safepolicy::tree {
namespace {

constexpr int kMostCodes = 32;
constexpr int kMostLevelsInTable = 6;

std::vector<Cut> column_cuts(const Node& node, const Rows& rows, int column) {
  std::vector<Cut> cuts;
  for (const CutFamily& family : cut_families(node, rows, column)) {
    // The first cut of these families is empty or belongs to another.
    const int first = family.unordered || family.missing_left ? 1 : 0;
    for (int index = first; index < family.size(); ++index) cuts.push_back(family.cut(index));
  }
  return cuts;
}

}  // namespace

CutTable::CutTable(const Node& node) : node_(node) {
  for (const RankedColumn& column : node.columns) {
    if (column.code_count() > (column.unordered ? kMostLevelsInTable : kMostCodes)) return;
  }
  const Rows rows = all_rows(node);
  std::vector<std::vector<Cut>> cuts(node.columns.size());
  for (int column = 0; column < node.column_count(); ++column)
    cuts[column] = column_cuts(node, rows, column);
  const int most_atoms = node.size < 4000 ? 8 : 16;
  groups_.push_back({0, 0});
  for (int first = 0, end = 0; first < node.column_count(); first = end) {
    int atoms = node.columns[end++].code_count();
    while (end < node.column_count() && (atoms *= node.columns[end].code_count()) <= most_atoms)
      ++end;
    add_group(first, end, cuts);
  }
}

// An atom's number has the codes of the group's columns as its digits.
void CutTable::add_group(int first_column, int end_column,
                         const std::vector<std::vector<Cut>>& cuts) {
  int atoms = 1;
  for (int column = first_column; column < end_column; ++column)
    atoms *= node_.columns[column].code_count();
  const int first_atom = groups_.back().first_atom;
  std::vector<std::uint8_t>& atom_of_row = atoms_.emplace_back(node_.size);
  std::uint64_t previous = ~std::uint64_t{0};
  for (int column = first_column, place = 1; column < end_column; ++column) {
    const RankedColumn& ranked = node_.columns[column];
    for (int row = 0; row < node_.size; ++row) atom_of_row[row] += ranked.codes[row] * place;
    for (const Cut& cut : cuts[column]) {
      std::uint64_t left = 0;
      for (int atom = 0; atom < atoms; ++atom) {
        if (cut.sends_left(ranked, atom / place % ranked.code_count()))
          left |= std::uint64_t{1} << atom;
      }
      const bool extends = (previous & ~left) == 0;
      const std::uint64_t added = extends ? left & ~previous : left;
      const int first_added = static_cast<int>(added_.size());
      for (int atom = 0; atom < atoms; ++atom) {
        if ((added >> atom & 1U) != 0) added_.push_back(first_atom + atom);
      }
      entries_.push_back({cut, extends, first_added, static_cast<int>(added_.size())});
      previous = left;
    }
    place *= ranked.code_count();
  }
  groups_.push_back({first_atom + atoms, static_cast<int>(entries_.size())});
}

bool CutTable::suits(int size) const {
  const double cuts = static_cast<double>(entries_.size());
  const double columns = node_.column_count();
  return cuts > 0 && 10 * cuts * cuts <= (size * (columns + 30) + 2000) * columns;
}

// A cell has one number for each action: first a count of rows, then each later action's loss
// less that of the first. `kActions` is 0 where their number is not known at compile time.
template <int kActions>
class CutTable::Pass {
 public:
  Pass(const CutTable& table, const Rows& rows)
      : table_(table),
        rows_(rows),
        groups_(static_cast<int>(table.atoms_.size())),
        atom_count_(table.groups_.back().first_atom),
        min_leaf_(table.node_.min_leaf),
        row_cells_(cells(rows.size())),
        atoms_(rows.ids.size() * groups_),
        total_(cells(1)),
        lefts_(cells(static_cast<int>(table.entries_.size()))),
        sides_(table.entries_.size()) {}

  Solution run(const Effort& effort) {
    gather();
    for (int group = 0; group < groups_; ++group) {
      if (rows_.size() > 10000 || groups_ > 100) effort.monitor.check();
      cross(group);
      effort.advance(2.0 * (groups_ - group) / groups_ / (groups_ + 1));
    }
    Solution best{kInfinity, {}, {}};
    for (std::size_t entry = 0; entry < sides_.size(); ++entry) {
      const double loss =
          first_action_loss_ + sides_[entry][kLeft] + sides_[entry][kRight] + kSplitCost;
      if (loss < best.loss) best = {loss, table_.entries_[entry].cut, {}};
    }
    return best;
  }

 private:
  int width() const { return kActions > 0 ? kActions : table_.node_.actions; }
  std::size_t cells(int count) const { return static_cast<std::size_t>(count) * width(); }

  // Copies the rows, and starts each cut's sides as leaves.
  void gather() {
    for (int i = 0; i < rows_.size(); ++i) {
      double* cell = &row_cells_[cells(i)];
      cell[0] = 1;
      if (i < rows_.real) {
        const double* loss = table_.node_.loss(rows_.ids[i]);
        first_action_loss_ += loss[0];
        for (int action = 1; action < width(); ++action) cell[action] = loss[action] - loss[0];
      }
      add_values(total_.data(), cell, width());
    }
    std::vector<double> by_atom(cells(atom_count_));
    for (int group = 0; group < groups_; ++group) {
      const std::uint8_t* atom_of_row = table_.atoms_[group].data();
      const int first_atom = table_.groups_[group].first_atom;
      for (int i = 0; i < rows_.size(); ++i) {
        const int atom = first_atom + atom_of_row[rows_.ids[i]];
        atoms_[static_cast<std::size_t>(i) * groups_ + group] = atom;
        add_values(&by_atom[cells(atom)], &row_cells_[cells(i)], width());
      }
    }
    std::vector<double> left(width());
    for (int entry = 0; entry < static_cast<int>(sides_.size()); ++entry) {
      move_to(entry, by_atom.data(), left.data());
      std::copy(left.begin(), left.end(), &lefts_[cells(entry)]);
      sides_[entry] = leaves([&](int i) { return Pair{left[i], total_[i] - left[i]}; });
    }
  }

  // Takes `sum` from the previous entry's left side to this one's.
  void move_to(int index, const double* by_atom, double* sum) const {
    const Entry& entry = table_.entries_[index];
    if (!entry.extends) std::fill_n(sum, width(), 0.0);
    for (int i = entry.first_added; i < entry.end_added; ++i) {
      add_values(sum, by_atom + cells(table_.added_[i]), width());
    }
  }

  // The losses of two leaves, where part(i) is number i of their cells.
  template <typename Part>
  Pair leaves(const Part& part) const {
    Pair least = both(0);
    for (int action = 1; action < width(); ++action) least = lesser(least, part(action));
    return unless_below(part(0), min_leaf_, least);
  }

  // Pairs the cuts of one group with all those from the group on.
  void cross(int group) {
    const Group& from = table_.groups_[group];
    const Group& to = table_.groups_[group + 1];
    const std::size_t line = cells(atom_count_);
    pairs_.assign((to.first_atom - from.first_atom) * line, 0);
    for (int i = 0; i < rows_.size(); ++i) {
      const int* atoms = &atoms_[static_cast<std::size_t>(i) * groups_];
      double* sums = &pairs_[(atoms[group] - from.first_atom) * line];
      const double* cell = &row_cells_[cells(i)];
      for (int other = group; other < groups_; ++other)
        add_values(sums + cells(atoms[other]), cell, width());
    }
    const std::size_t skipped = cells(from.first_atom);
    for (int index = from.first_entry; index < to.first_entry; ++index) {
      const Entry& entry = table_.entries_[index];
      if (!entry.extends) by_atom_.assign(line, 0);
      for (int i = entry.first_added; i < entry.end_added; ++i) {
        const double* sums = &pairs_[(table_.added_[i] - from.first_atom) * line];
        add_values(&by_atom_[skipped], sums + skipped, static_cast<int>(line - skipped));
      }
      both_left_.assign(&lefts_[cells(index)], &lefts_[cells(index)] + width());
      for (int other = index + 1; other < static_cast<int>(sides_.size()); ++other) {
        move_to(other, by_atom_.data(), both_left_.data());
        try_pair(index, other, both_left_.data());
      }
    }
  }

  void try_pair(int first, int second, const double* shared) {
    const double* first_left = &lefts_[cells(first)];
    const double* second_left = &lefts_[cells(second)];
    // The lanes are the sides of the first cut.
    const auto on_left = [&](int i) { return Pair{shared[i], second_left[i] - shared[i]}; };
    const Pair left = leaves(on_left);
    const Pair right = leaves([&](int i) {
      return Pair{first_left[i], total_[i] - first_left[i]} - on_left(i);
    });
    sides_[first] = lesser(sides_[first], left + right + kSplitCost);
    sides_[second] =
        lesser(sides_[second], Pair{left[0], right[0]} + Pair{left[1], right[1]} + kSplitCost);
  }

  const CutTable& table_;
  const Rows& rows_;
  const int groups_;
  const int atom_count_;
  const double min_leaf_;
  double first_action_loss_ = 0;
  std::vector<double> row_cells_;
  std::vector<int> atoms_;  // By row, then group.
  std::vector<double> total_;
  std::vector<double> lefts_;    // A cell for each entry.
  std::vector<Pair> sides_;      // The least loss so far on each side of each entry.
  std::vector<double> pairs_;    // A cell for each atom of one group and each atom.
  std::vector<double> by_atom_;  // A cell for each atom, of the rows left of one cut.
  std::vector<double> both_left_;
};

Solution CutTable::best_split(const Rows& rows, const Effort& effort) const {
  return node_.actions == 2 ? Pass<2>(*this, rows).run(effort) : Pass<0>(*this, rows).run(effort);
}

}  // namespace safepolicy::tree
