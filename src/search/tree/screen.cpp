#include "search/tree/screen.h"

#include <algorithm>
#include <optional>

#include "search/tree/screen_levels.h"
#include "search/tree/screen_pairs.h"
#include "search/tree/screen_thresholds.h"

namespace safepolicy::tree {
namespace {

// A share of the root cuts for one thread: the thresholds of a column, or some sets of its levels.
struct Task {
  int column;
  bool missing_left;
  int first_set;
};
constexpr int kByPairs = -1;  // As the first set: all the sets, through screen_pairs().

}  // namespace

void search_by_screening(const Node& node, Incumbent& incumbent, const Effort& effort) {
  const int columns = node.column_count();
  std::vector<Task> tasks;
  std::vector<CutFamily> factors(columns);
  for (int column = 0; column < columns; ++column) {
    const RankedColumn& ranked = node.columns[column];
    if (ranked.unordered) {
      for (const CutFamily& family : cut_families(node, all_rows(node), column)) {
        factors[column] = family;
        // Pairs find the best set of levels, but not the runners-up that a shortlist wants.
        const int levels = static_cast<int>(family.codes.size());
        if (!incumbent.has_room() && suits_pairs(node, column, levels)) {
          tasks.push_back({column, false, kByPairs});
          continue;
        }
        for (int set = 0; set < family.size(); set += kSetsPerBatch) {
          tasks.push_back({column, false, set});
        }
      }
    } else if (ranked.code_count() > 1) {
      tasks.push_back({column, false, 0});
      if (ranked.has_missing && ranked.distinct > 1) tasks.push_back({column, true, 0});
    }
  }
  // Pairs gain most from a good incumbent.
  std::stable_partition(tasks.begin(), tasks.end(),
                        [](Task task) { return task.first_set != kByPairs; });

  Monitor& monitor = effort.monitor;
  const int count = static_cast<int>(tasks.size());
  const int threads = effort.threads_for(4.0 * node.size * columns * count);
  const std::vector<Bins> bins = bin_each(node, threads, monitor);
  std::vector<std::optional<ThresholdScreen>> screens(std::min(threads, count));
  monitor.run_tasks(count, threads, [&](int index, int worker) {
    const Task& task = tasks[index];
    if (task.first_set == kByPairs) {
      screen_pairs(node, factors[task.column], incumbent, monitor);
    } else if (node.columns[task.column].unordered) {
      screen_levels(node, bins, factors[task.column], task.first_set, incumbent, monitor);
    } else {
      std::optional<ThresholdScreen>& screen = screens[worker];
      if (!screen) screen.emplace(node, bins, incumbent, monitor);
      screen->search(task.column, task.missing_left);
    }
    effort.advance(1.0 / count);
  });
}

}  // namespace safepolicy::tree
