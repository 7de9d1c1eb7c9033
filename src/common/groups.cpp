#include "common/groups.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace safepolicy {

std::vector<double> cluster_sums(const double* values, const int* cluster, const std::size_t size) {
  std::vector<double> sums;
  if (size == 0) return sums;
  const auto [least, most] = std::minmax_element(cluster, cluster + size);
  if (*least < 1) throw std::invalid_argument("Cluster ids must be positive.");
  std::vector<std::size_t> position(static_cast<std::size_t>(*most) + 1);
  for (std::size_t i = 0; i < size; ++i) {
    std::size_t& own = position[cluster[i]];
    if (own == 0) {
      sums.push_back(0);
      own = sums.size();
    }
    sums[own - 1] += values[i];
  }
  return sums;
}

void dense_ranks(const std::vector<Column>& keys, const int* sorted, const int size, int* ranks) {
  const auto differ = [&keys](const int a, const int b) {
    return std::any_of(keys.begin(), keys.end(), [a, b](const Column& key) {
      return key[a] != key[b] && !(std::isnan(key[a]) && std::isnan(key[b]));
    });
  };
  int rank = 0;
  for (int i = 0; i < size; ++i) {
    if (i == 0 || differ(sorted[i - 1] - 1, sorted[i] - 1)) ++rank;
    ranks[sorted[i] - 1] = rank;
  }
}

}  // namespace safepolicy
