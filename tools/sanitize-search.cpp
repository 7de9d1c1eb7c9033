// Drives the C++ searches without R, for tools/sanitize-cores.sh.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>
#include <vector>

#include "search/constrained/quadrant.h"
#include "search/constrained/tree.h"
#include "search/half_plane.h"
#include "search/half_space.h"
#include "search/quadrant.h"
#include "search/threshold.h"
#include "search/tree/search.h"

namespace {

using safepolicy::Monitor;
using safepolicy::tree::Problem;
using safepolicy::tree::Result;
using safepolicy::tree::Tree;

// `values` is the number of distinct values in each column: 0 for continuous, negative for a
// factor.
struct Shape {
  int size;
  int depth;
  std::vector<int> values;
};

struct Data {
  std::vector<std::vector<double>> columns;
  std::vector<double> rewards;
  Problem problem;

  Data(const Shape& shape, unsigned seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> normal;
    const int actions = seed % 3 == 2 ? 3 : 2;
    rewards.resize(static_cast<std::size_t>(shape.size) * actions);
    for (double& reward : rewards)
      reward = seed % 4 < 2 ? normal(random) : std::round(normal(random));
    problem = {{},      rewards.data(), shape.size,
               actions, shape.depth,    seed % 2 == 0 ? 1 : 1 + shape.size / 16};
    problem.penalty = seed < 4 ? 0 : 1.5;
    for (const int values : shape.values) {
      const bool has_missing = random() % 3 == 0;
      std::vector<double>& column = columns.emplace_back(shape.size);
      for (double& value : column) {
        value = values == 0 ? normal(random) : static_cast<double>(1 + random() % std::abs(values));
        if (has_missing && random() % 5 == 0) value = NAN;
      }
      problem.columns.push_back({column.data(), nullptr, shape.size, std::max(-values, 0)});
    }
  }
};

bool same(const Tree& a, const Tree& b) {
  if (a.children.empty() || b.children.empty())
    return a.children.size() == b.children.size() && a.action == b.action;
  return a.split.column == b.split.column && a.split.left_max == b.split.left_max &&
         a.split.left_levels == b.split.left_levels &&
         a.split.missing_left == b.split.missing_left && same(a.children[0], b.children[0]) &&
         same(a.children[1], b.children[1]);
}

Result run(
    const Data& data, int threads, double time_limit = Monitor::kNoLimit,
    const Monitor::Poll& poll = [](double) {}) {
  Monitor monitor(poll, time_limit);
  return safepolicy::tree::search(data.problem, threads, Monitor::kNoLimit, monitor);
}

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "Failed: %s\n", claim);
  std::exit(1);
}

// The cuts that each class finds for whole-number scores, mostly with room for a third of the rows.
std::vector<double> class_cuts(const Data& data, int threads) {
  using namespace safepolicy;
  const Problem& problem = data.problem;
  const Constraint budget{problem.size / 3.0};
  constexpr double kMultiplier = 400;
  std::vector<Totals> rows;
  Lagrangian lagrangian{{}, kMultiplier * budget.limit};
  for (int row = 0; row < problem.size; ++row) {
    const double score = std::round(1000 * data.rewards[row]) + kMultiplier;
    rows.push_back({static_cast<std::int64_t>(score), 1, 0});
    lagrangian.scores.push_back(score - kMultiplier);
  }
  Monitor monitor([](double) {});
  const auto& columns = problem.columns;
  const Threshold simple = best_threshold(columns, rows, budget, {}, threads, monitor);
  std::vector<double> cuts;
  for (const Conditions& found :
       {Conditions{{simple.condition}},
        best_quadrant(columns, lagrangian.scores, 0, threads, monitor),
        best_constrained_quadrant(columns, rows, budget, lagrangian, simple.score, threads,
                                  monitor),
        best_constrained_tree(columns, rows, budget, lagrangian, problem.min_leaf, simple.score,
                              threads, monitor)}) {
    for (const Condition& one : found.list) cuts.push_back(one.split ? one.split->left_max : 0);
  }
  const std::vector<double> y(data.rewards.end() - problem.size, data.rewards.end());
  std::vector<double> x(problem.size);
  for (int row = 0; row < problem.size; ++row) x[row] = row % 97 / 10.0;
  const auto plane = best_half_plane(x, y, rows, budget, 0, threads, monitor);
  cuts.push_back(plane ? static_cast<double>(plane->score) : 0);
  const std::vector<double> slopes =
      good_half_space({x, y}, lagrangian.scores, 4, threads, monitor);
  cuts.insert(cuts.end(), slopes.begin(), slopes.end());
  return cuts;
}

void check_stopping() {
  const Data endless({3000, 5, {0, 0, 0, 0}}, 0);
  require(!run(endless, 3, 0.2).exact, "a search that runs out of time is not exact");
  bool interrupted = false;
  try {
    run(endless, 3, Monitor::kNoLimit, [](double) { throw std::runtime_error("Ctrl-C"); });
  } catch (const std::runtime_error&) {
    interrupted = true;
  }
  require(interrupted, "an interrupt reaches the caller");
}

}  // namespace

// The larger shapes are large enough to start threads.
int main() {
  const std::vector<Shape> shapes{{1, 2, {0, -3}},
                                  {7, 3, {0, 1, -3}},
                                  {20000, 1, {0, -150, 5, 0}},
                                  {60, 2, {0, 40, -5}},
                                  {5000, 2, {0, 0, 0, 2, 2, 9, 100, -4}},
                                  {100, 2, {0, -13}},
                                  {400, 2, {0, -50, -4}},
                                  {100, 2, {-13, -13}},
                                  {60, 3, {0, -8}},
                                  {300, 3, {0, 0, 3, -4}},
                                  {200, 4, {2, 2, 2, 2, 3, -3}},
                                  {30, 4, {0, 0}}};
  for (const Shape& shape : shapes) {
    for (unsigned seed = 0; seed < 6; ++seed) {
      const Data data(shape, seed);
      require(same(run(data, 1).tree, run(data, 3).tree), "one thread and three agree");
    }
  }
  for (const Shape& shape : std::vector<Shape>{{9, 2, {0, 1, -3}}, {3000, 2, {0, 0, 2, 30, -5}}}) {
    for (unsigned seed = 0; seed < 3; ++seed) {
      const Data data(shape, seed);
      require(class_cuts(data, 1) == class_cuts(data, 3), "every class agrees on any threads");
    }
  }
  check_stopping();
}
