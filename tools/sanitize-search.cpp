// Drives the C++ tree search without R, for tools/sanitize-search.sh.

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <stdexcept>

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
  check_stopping();
}
