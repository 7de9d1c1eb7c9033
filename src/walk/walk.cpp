#include "walk/walk.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>

namespace safepolicy::walk {
namespace {

// Rows go down the rule a block at a time, so that all but the columns stays in the fastest cache.
constexpr int block_size = 1024;

class Walker {
 public:
  Walker(const std::vector<Node>& nodes, const int* rows, int* leaves)
      : nodes_(nodes), rows_(rows), leaves_(leaves), stopped_(nodes.size()) {}

  std::vector<std::vector<int>> walk(int size) && {
    std::array<int, block_size> positions{};
    for (int done = 0, count = 0; done < size; done += count) {
      count = std::min(block_size, size - done);
      std::iota(positions.begin(), positions.begin() + count, done);
      visit(0, positions.data(), count);
    }
    return std::move(stopped_);
  }

 private:
  void visit(int index, int* positions, int count) {
    const Node& node = nodes_[index];
    if (node.leaf > 0) {
      for (int i = 0; i < count; ++i) leaves_[positions[i]] = node.leaf;
    } else if (node.parts.empty()) {
      for (int i = 0; i < count; ++i) stopped_[index].push_back(positions[i] + 1);
    } else if (count > 0) {
      score(node, positions, count);
      const auto [yes, no] = partition(index, positions, count);
      visit(index + 1, positions, yes);
      visit(node.no, positions + yes, no);
    }
  }

  // Products are stored before they are added: a fused multiply-add would round otherwise than R
  // and SQL do.
  void score(const Node& node, const int* positions, int count) {
    fill_points(node.parts.front(), positions, count, scores_.data());
    for (std::size_t part = 1; part < node.parts.size(); ++part) {
      fill_points(node.parts[part], positions, count, points_.data());
      for (int i = 0; i < count; ++i) scores_[i] += points_[i];
    }
  }

  void fill_points(const Part& part, const int* positions, int count, double* points) const {
    const auto row = [&](int i) {
      return rows_ == nullptr ? positions[i] : rows_[positions[i]] - 1;
    };
    const double missing = part.missing;
    if (part.numbers != nullptr) {
      const double slope = part.points.front();
      for (int i = 0; i < count; ++i) {
        const double value = part.numbers[row(i)];
        points[i] = std::isnan(value) ? missing : slope * value;
      }
      return;
    }
    for (int i = 0; i < count; ++i) {
      const unsigned level = static_cast<unsigned>(part.codes[row(i)]) - part.first_code;
      points[i] = level < part.points.size() ? part.points[level] : missing;
    }
  }

  // Puts the rows where the test holds first and those where it fails next, and counts each.
  // No jump depends on which of the two it is.
  std::pair<int, int> partition(int index, int* positions, int count) {
    const double cut = nodes_[index].cut;
    const bool ties_hold = nodes_[index].ties_hold;
    int yes = 0;
    int no = 0;
    for (int i = 0; i < count; ++i) {
      const int position = positions[i];
      if (std::isnan(scores_[i])) {
        stopped_[index].push_back(position + 1);
        continue;
      }
      const int holds = static_cast<int>(ties_hold ? scores_[i] >= cut : scores_[i] > cut);
      positions[yes] = position;
      failing_[no] = position;
      yes += holds;
      no += 1 - holds;
    }
    std::copy_n(failing_.begin(), no, positions + yes);
    return {yes, no};
  }

  const std::vector<Node>& nodes_;
  const int* rows_;
  int* leaves_;
  std::vector<std::vector<int>> stopped_;
  std::array<double, block_size> scores_{};
  std::array<double, block_size> points_{};
  std::array<int, block_size> failing_{};
};

}  // namespace

void link_nodes(std::vector<Node>& nodes) {
  std::vector<int> open;  // branches whose `no` side is still to come
  int leaves = 0;
  for (int index = 0; index < static_cast<int>(nodes.size()); ++index) {
    if (nodes[index].leaf == 0) {
      open.push_back(index);
      continue;
    }
    nodes[index].leaf = ++leaves;
    if (open.empty()) return;
    nodes[open.back()].no = index + 1;
    open.pop_back();
  }
}

std::vector<std::vector<int>> walk_rule(const std::vector<Node>& nodes, const int* rows, int size,
                                        int* leaves) {
  return Walker(nodes, rows, leaves).walk(size);
}

}  // namespace safepolicy::walk
