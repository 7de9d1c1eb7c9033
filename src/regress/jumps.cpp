#include "regress/jumps.h"

#include <array>
#include <cmath>
#include <utility>

namespace safepolicy::regress {
namespace {

constexpr int kCornerSweeps = 4;

// The cut of `column` with the largest sum of residuals to one side of it, among the rows of
// either side (0 or 1) of a given division.
template <typename Side>
Jump best_cut(const Sample& sample, const std::vector<double>& residuals, std::size_t column,
              const Side& side) {
  const Covariate& covariate = sample.covariates[column];
  const Grid grid = covariate.spline.grid();
  std::vector<std::array<double, 2>> sums(grid.bins());
  for (std::size_t i = 0; i < sample.size; ++i)
    sums[grid.bin(covariate.z[i])][side(i)] += residuals[i];
  for (std::size_t bin = 1; bin < sums.size(); ++bin) {
    sums[bin] = {sums[bin - 1][0] + sums[bin][0], sums[bin - 1][1] + sums[bin][1]};
  }
  Jump best{{column, Factor::kStep}, {}, 0};
  for (int edge = 1; edge < grid.bins(); ++edge) {
    for (std::size_t half = 0; half < 2; ++half) {
      const double left = sums[edge - 1][half];
      const double sum = std::max(std::abs(left), std::abs(sums.back()[half] - left));
      if (sum <= best.sum) continue;
      best.sum = sum;
      best.first.cut = grid.edge(edge);
    }
  }
  return best;
}

}  // namespace

Jump find_step(const Sample& sample, const std::vector<double>& residuals, std::size_t column) {
  return best_cut(sample, residuals, column, [](std::size_t) { return 0; });
}

Jump find_corner(const Sample& sample, const std::vector<double>& residuals, std::size_t first,
                 std::size_t second) {
  // Moves each cut in turn, starting with the other at its mean. An indicator is a step already.
  const auto search = [&](Jump jump) {
    for (int sweep = 0; sweep < kCornerSweeps; ++sweep) {
      if (sample.covariates[jump.first.column].parts.size() > 1) {
        const Factor fixed = jump.second;
        const double* z = sample.covariates[fixed.column].z.data();
        const auto side = [&](std::size_t i) { return z[i] > fixed.cut ? 1 : 0; };
        jump = best_cut(sample, residuals, jump.first.column, side);
        jump.second = fixed;
      }
      std::swap(jump.first, jump.second);
    }
    return jump;
  };
  // Both ways round, so that the order of the columns does not matter.
  const Jump forward = search({{first, 0}, {second, 0}, 0});
  const Jump backward = search({{second, 0}, {first, 0}, 0});
  return forward.sum >= backward.sum ? forward : backward;
}

}  // namespace safepolicy::regress
