#include "search/constrained/quadrant.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>

#include "search/quadrant.h"
#include "search/region_search.h"

namespace safepolicy {
namespace {

// How many times a point may be tested against a region: a few seconds' work.
constexpr std::int64_t kMostPointTests = 600000000;

// A set of threshold conditions on one column. Values in order are decided by an interval of
// cuts; "missing", and the levels of an unordered factor, are each decided by a bit.
class ConditionRange {
 public:
  ConditionRange(const RankedColumn& column, const bool lower)
      : in_order_(column.unordered ? 0 : column.distinct),
        code_count_(column.code_count()),
        lower_(lower),
        out_from_(in_order_),
        open_bits_((1U << static_cast<unsigned>(code_count_ - in_order_)) - 1) {}

  bool may_hold(const int code) const {
    return code < in_order_ ? place(code) < out_from_ : ((in_bits_ | open_bits_) & bit(code)) != 0;
  }
  bool must_hold(const int code) const {
    return code < in_order_ ? place(code) < in_below_ : (in_bits_ & bit(code)) != 0;
  }

  void decide(const int code, const bool holds) {
    if (code >= in_order_) {
      open_bits_ &= ~bit(code);
      if (holds) in_bits_ |= bit(code);
    } else if (holds) {
      in_below_ = place(code) + 1;
    } else {
      out_from_ = place(code);
    }
  }

  // The undecided cuts, and which of them first takes in an undecided code; -1 if it has a bit.
  int cuts() const { return out_from_ - in_below_; }
  int cut_of(const int code) const { return code < in_order_ ? place(code) - in_below_ : -1; }

  CodeSet narrowest() const {
    CodeSet holds(code_count_);
    for (int code = 0; code < code_count_; ++code) holds[code] = must_hold(code);
    return holds;
  }

  // Roughly the share of the column that deciding this code concerns.
  double doubt(const int code) const {
    if (must_hold(code)) return 0;
    return code < in_order_ ? static_cast<double>(cuts()) / in_order_ : 1;
  }

 private:
  int place(const int code) const { return lower_ ? code : in_order_ - 1 - code; }
  unsigned bit(const int code) const { return 1U << static_cast<unsigned>(code - in_order_); }

  int in_order_;
  int code_count_;
  bool lower_;
  int in_below_ = 0;
  int out_from_;
  unsigned in_bits_ = 0;
  unsigned open_bits_;
};

using Cell = std::array<int, 2>;

struct Table {
  std::vector<Cell> cells;
  std::vector<Totals> totals;
};

// The quadrants that take one condition from each of two sets.
struct Quadrants {
  const Table* table;
  std::array<ConditionRange, 2> sides;

  Verdict verdict(const int point) const {
    const auto [a, b] = table->cells[point];
    const bool may = sides[0].may_hold(a) && sides[1].may_hold(b);
    return verdict_of(may, !sides[0].must_hold(a) || !sides[1].must_hold(b));
  }

  Quadrants where(const int point, const bool holds) const {
    const Cell& cell = table->cells[point];
    const std::size_t side = sides[1].doubt(cell[1]) > sides[0].doubt(cell[0]) ? 1 : 0;
    Quadrants part = *this;
    part.sides[side].decide(cell[side], holds);
    return part;
  }

  // Most open points are open in just one condition, where the best cut can be found outright.
  std::optional<std::int64_t> most_gain(const std::vector<int>& open) const {
    std::array<std::vector<std::int64_t>, 2> by_cut{std::vector<std::int64_t>(sides[0].cuts()),
                                                    std::vector<std::int64_t>(sides[1].cuts())};
    std::int64_t gain = 0;
    for (const int point : open) {
      const Cell& cell = table->cells[point];
      const std::size_t side = sides[0].must_hold(cell[0]) ? 1 : 0;
      const int cut = sides[side].cut_of(cell[side]);
      if (cut >= 0 && sides[1 - side].must_hold(cell[1 - side])) {
        by_cut[side][cut] += table->totals[point].score;
      } else {
        gain += table->totals[point].at_best().score;
      }
    }
    for (std::vector<std::int64_t>& scores : by_cut) {
      scores.insert(scores.begin(), 0);
      std::partial_sum(scores.begin(), scores.end(), scores.begin());
      gain += *std::max_element(scores.begin(), scores.end());
    }
    return gain;
  }
};

// One point for each pair of codes if those are fewer than the rows, and else one for each row.
Table cross(const RankedColumn& a, const RankedColumn& b, const std::vector<Totals>& rows) {
  const std::size_t width = b.code_count();
  const bool merge = a.code_count() * width < rows.size();
  const std::size_t size = merge ? a.code_count() * width : rows.size();
  Table table{std::vector<Cell>(size), std::vector<Totals>(size)};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t point = merge ? a.codes[row] * width + b.codes[row] : row;
    table.cells[point] = {a.codes[row], b.codes[row]};
    table.totals[point] += rows[row];
  }
  return table;
}

std::vector<Quadrants> directions(const RankedColumn& a, const RankedColumn& b,
                                  const Table& table) {
  std::vector<Quadrants> regions;
  for (const bool a_lower : {true, false}) {
    for (const bool b_lower : {true, false}) {
      if ((a.unordered && !a_lower) || (b.unordered && !b_lower)) continue;
      if (&a == &b && (a_lower || !b_lower)) continue;  // only an interval is new
      regions.push_back({&table, {ConditionRange(a, a_lower), ConditionRange(b, b_lower)}});
    }
  }
  return regions;
}

}  // namespace

Conditions best_constrained_quadrant(const std::vector<Column>& columns,
                                     const std::vector<Totals>& rows, const Constraint& constraint,
                                     const Lagrangian& lagrangian, std::int64_t to_beat,
                                     const int threads, Monitor& monitor) {
  const std::vector<RankedColumn> ranked = rank_each(columns, threads, monitor);
  if (!std::all_of(ranked.begin(), ranked.end(), can_list)) return {{}, false};
  const auto needed = [&] { return static_cast<double>(to_beat) - lagrangian.offset; };
  const std::vector<ColumnPair> pairs =
      search_pairs(ranked, lagrangian.scores, needed(), false, threads, monitor);
  Conditions best;
  std::int64_t work_left = kMostPointTests;
  for (const ColumnPair& pair : pairs) {
    if (pair.score <= needed() || work_left <= 0) break;
    const int a = pair.outer;
    const int b = pair.inner;
    const Table table = cross(ranked[a], ranked[b], rows);
    RegionSearch<Quadrants> search(table.totals, constraint, monitor, work_left);
    const auto found = search.run(directions(ranked[a], ranked[b], table), to_beat, 1);
    work_left = search.work_left();
    if (!found.region) continue;
    to_beat = found.score;
    best.list = {as_condition(a, columns[a], ranked[a], found.region->sides[0].narrowest()),
                 as_condition(b, columns[b], ranked[b], found.region->sides[1].narrowest())};
  }
  best.exact = work_left > 0;
  return best;
}

}  // namespace safepolicy
