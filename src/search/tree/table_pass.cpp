#include <algorithm>

#include "search/tree/pair.h"
#include "search/tree/table.h"

namespace safepolicy::tree {

// One search of depth 2. A cell has one number for each action: first a count of rows, then each
// later action's loss less that of the first. `kActions` is 0 where their number is not known at
// compile time.
template <int kActions>
class CutTable::Pass {
 public:
  Pass(const CutTable& table, const Rows& rows)
      : table_(table),
        rows_(rows),
        groups_(table.group_count()),
        entries_(static_cast<int>(table.entries_.size())),
        min_leaf_(table.node_.min_leaf),
        split_cost_(table.node_.split_cost),
        row_cells_(cells(groups_ > 1 ? rows.size() : 1)),
        atom_cells_(cells(table.groups_.back().first_atom)),
        total_(cells(1)),
        lefts_(cells(entries_)),
        sides_(entries_),
        shared_(cells(1)),
        left_atom_cells_(atom_cells_.size()) {}

  Solution run(const Effort& effort) {
    sum_rows();
    start_from_leaves();
    for (int group = 0; group < groups_; ++group) {
      if (rows_.size() > 10000 || groups_ > 100) effort.monitor.check();
      cross_atoms(group);
      cross_cuts(group);
      effort.advance(2.0 * (groups_ - group) / groups_ / (groups_ + 1));
    }
    const auto loss = [](Pair sides) { return sides[kLeft] + sides[kRight]; };
    const auto best = std::min_element(sides_.begin(), sides_.end(),
                                       [&](Pair a, Pair b) { return loss(a) < loss(b); });
    return {first_action_loss_ + loss(*best) + split_cost_,
            table_.entries_[best - sides_.begin()].cut,
            {}};
  }

 private:
  int actions() const { return kActions > 0 ? kActions : table_.node_.actions; }
  int width() const { return actions() + actions() % 2; }  // Whole pairs.
  std::size_t cells(int count) const { return static_cast<std::size_t>(count) * width(); }
  const std::uint16_t* atoms_of(int i) const {
    return &table_.atoms_[static_cast<std::size_t>(rows_.ids[i]) * groups_];
  }

  // Adds row i to the cell in `by_atom` of its atom in each group from `first` on.
  void scatter(int i, const double* cell, int first, double* by_atom) const {
    const std::uint16_t* atoms = atoms_of(i);
    // No store can change this, so it stays in a register.
    const double copy[] = {cell[0], cell[1]};
    for (int group = first; group < groups_; ++group) {
      add_values(by_atom + cells(atoms[group]), kActions == 2 ? copy : cell, width());
    }
  }

  void sum_rows() {
    double first_action_loss = 0;
    for (int i = 0; i < rows_.size(); ++i) {
      double* cell = &row_cells_[cells(groups_ > 1 ? i : 0)];
      const double* loss = table_.node_.loss(rows_.ids[i]);
      const double weight = i < rows_.real ? 1 : 0;
      first_action_loss += loss[0] * weight;
      cell[0] = 1;
      for (int a = 1; a < actions(); ++a) cell[a] = (loss[a] - loss[0]) * weight;
      scatter(i, cell, 0, atom_cells_.data());
    }
    first_action_loss_ = first_action_loss;
    for (int atom = 0; atom < table_.groups_[1].first_atom; ++atom) {
      add_values(total_.data(), &atom_cells_[cells(atom)], width());
    }
  }

  void start_from_leaves() {
    for (int entry = 0; entry < entries_; ++entry) {
      move_to(entry, atom_cells_.data());
      std::copy_n(shared_.data(), width(), &lefts_[cells(entry)]);
      sides_[entry] = leaves([&](int i) { return Pair{shared_[i], total_[i] - shared_[i]}; });
    }
  }

  // Takes `shared_` from the sum over the previous entry's left atoms to that over this one's.
  void move_to(int index, const double* by_atom) {
    const Entry& entry = table_.entries_[index];
    const int* added = table_.added_.data();
    for (int i = 0; i < width(); i += 2) {
      Pair sum = entry.extends ? load_pair(&shared_[i]) : both(0);
      for (int at = entry.first_added; at < entry.end_added; ++at) {
        sum += load_pair(by_atom + cells(added[at]) + i);
      }
      store_pair(&shared_[i], sum);
    }
  }

  // The losses of two leaves, where part(i) is number i of their cells.
  template <typename Part>
  Pair leaves(const Part& part) const {
    Pair least = both(0);
    for (int action = 1; action < actions(); ++action) least = lesser(least, part(action));
    return unless_below(part(0), min_leaf_, least);
  }

  // For each atom of the group, sums its rows by their atoms in this and all later groups.
  void cross_atoms(int group) {
    const int first = table_.groups_[group].first_atom;
    const int end = table_.groups_[group + 1].first_atom;
    const std::size_t line = atom_cells_.size() - cells(first);
    fill_zeros(pairs_, cells(first) + (end - first) * line);
    for (int atom = first; atom < end; ++atom) {
      std::copy_n(&atom_cells_[cells(atom)], width(), &pairs_[(atom - first) * line + cells(atom)]);
    }
    for (int i = 0; i < rows_.size() && group + 1 < groups_; ++i) {
      scatter(i, &row_cells_[cells(i)], group + 1, &pairs_[(atoms_of(i)[group] - first) * line]);
    }
  }

  // Pairs each cut of the group with every later cut.
  void cross_cuts(int group) {
    const Group& from = table_.groups_[group];
    const std::size_t skipped = cells(from.first_atom);
    const std::size_t line = atom_cells_.size() - skipped;
    for (int index = from.first_entry; index < table_.groups_[group + 1].first_entry; ++index) {
      const Entry& entry = table_.entries_[index];
      double* sums = &left_atom_cells_[skipped];
      for (int at = entry.first_added; at < entry.end_added; ++at) {
        const double* added = &pairs_[(table_.added_[at] - from.first_atom) * line + skipped];
        if (at == entry.first_added && !entry.extends) {
          std::copy_n(added, line, sums);
        } else {
          add_values(sums, added, static_cast<int>(line));
        }
      }
      std::copy_n(&lefts_[cells(index)], width(), shared_.data());
      for (int other = index + 1; other < entries_; ++other) {
        move_to(other, left_atom_cells_.data());
        try_pair(index, other);
      }
    }
  }

  // Either cut can be the root, with the other below it.
  void try_pair(int first, int second) {
    const double* first_left = &lefts_[cells(first)];
    const double* second_left = &lefts_[cells(second)];
    // The lanes are the sides of the first cut; `left` and `right` are those of the second.
    const auto on_left = [&](int i) { return Pair{shared_[i], second_left[i] - shared_[i]}; };
    const Pair left = leaves(on_left);
    const Pair right = leaves([&](int i) {
      return Pair{first_left[i], total_[i] - first_left[i]} - on_left(i);
    });
    sides_[first] = lesser(sides_[first], left + right + split_cost_);
    sides_[second] =
        lesser(sides_[second], Pair{left[0], right[0]} + Pair{left[1], right[1]} + split_cost_);
  }

  const CutTable& table_;
  const Rows& rows_;
  const int groups_;
  const int entries_;
  const double min_leaf_;
  const double split_cost_;
  double first_action_loss_ = 0;
  std::vector<double> row_cells_;  // A single group reads each row once, so it keeps just one.
  std::vector<double> atom_cells_;
  std::vector<double> total_;
  std::vector<double> lefts_;   // A cell for the left side of each entry.
  std::vector<Pair> sides_;     // The least loss so far on each side of each entry.
  std::vector<double> shared_;  // The cell of the rows that two cuts both send left.
  std::vector<double> pairs_;
  std::vector<double> left_atom_cells_;  // As `atom_cells_`, for the left side of one cut.
};

Solution CutTable::best_split(const Rows& rows, const Effort& effort) const {
  return node_.actions == 2 ? Pass<2>(*this, rows).run(effort) : Pass<0>(*this, rows).run(effort);
}

}  // namespace safepolicy::tree
