#include "effect/sample.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace safepolicy::effect {
namespace {

constexpr double kPairsPrior = 0.35;        // the prior chance that a term is in two covariates
constexpr std::size_t kMostPaired = 40;     // bounds the work, which grows with its square
constexpr double kLeastThreadedWork = 2e5;  // rows times tasks
constexpr double kRounding = 1e-12;

}  // namespace

Sample::Sample(const Input& input, int threads, Monitor& monitor)
    : input_(input),
      threads_(threads),
      monitor_(monitor),
      covariates_(static_cast<int>(input.columns.size() - input.log_priors.size())),
      shares_(input.weights),
      scores_(input.scores),
      grids_(input.columns.size()),
      rows_(input.scores.size()),
      design_effects_(input.columns.size(), 1) {
  const double total = std::accumulate(shares_.begin(), shares_.end(), 0.0);
  for (double& share : shares_) share /= total;
  mean_ = std::inner_product(shares_.begin(), shares_.end(), scores_.begin(), 0.0);
  for (double& score : scores_) score -= mean_;
  set_residuals(scores_);
  if (std::sqrt(variance_) > kRounding * std::abs(mean_)) scale_ = std::sqrt(variance_);
  for (double& score : scores_) score = scale_ > 0 ? score / scale_ : 0;
  for (std::size_t row = 0; row < input.redrawn.size() && scale_ > 0; ++row) {
    rows_[row].redrawn = input.redrawn[row] * std::pow(shares_[row] / scale_, 2);
  }
  set_residuals(scores_);
  run(grids_.size(), [&](std::size_t j) {
    const Column& column = input.columns[j];
    grids_[j] =
        make_grid(column, rank_each({column}, 1, monitor).front(), input.cuts[j], scores_, shares_);
  });
}

void Sample::run(std::size_t count, const std::function<void(std::size_t)>& task) const {
  const bool pays = static_cast<double>(count * rows_.size()) >= kLeastThreadedWork;
  monitor_.run_tasks(static_cast<int>(count), pays ? threads_ : 1,
                     [&task](int index, int) { task(index); });
}

void Sample::set_residuals(const std::vector<double>& residuals) {
  const double mean = std::inner_product(shares_.begin(), shares_.end(), residuals.begin(), 0.0);
  all_ = {};
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const double share = shares_[row];
    const double total = share * (residuals[row] - mean);
    rows_[row] = {share, total, share * share, total * total, rows_[row].redrawn};
    all_ = all_ + rows_[row];
  }
  variance_ = all_.total2 / all_.weight2;
}

// The variance of a covariate's steps, or of its central intervals, with clusters over that
// without. It is at least 1.
double Sample::design_effect(const Axis& axis, bool of_intervals) const {
  const std::vector<int>& cluster = input_.cluster;
  std::vector<double> totals(*std::max_element(cluster.begin(), cluster.end()));
  double clustered = 0;
  double independent = 0;
  for (int first = 1; first < (of_intervals ? (axis.size() + 1) / 2 : axis.size()); ++first) {
    const int end = axis.size() - (of_intervals ? first : 0);
    const double share =
        std::accumulate(axis.shares.begin() + first, axis.shares.begin() + end, 0.0);
    std::fill(totals.begin(), totals.end(), 0);
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const int bin = axis.bin_of_row[row];
      const double own = ((first <= bin && bin < end ? 1 : 0) - share) * rows_[row].total;
      totals[cluster[row] - 1] += own;
      independent += own * own;
    }
    clustered += std::inner_product(totals.begin(), totals.end(), totals.begin(), 0.0);
  }
  return clustered > independent ? clustered / independent : 1;
}

void Sample::measure_design_effects() {
  if (input_.cluster.empty()) return;
  run(grids_.size(), [&](std::size_t j) {
    const Axis& axis = grids_[j].coarse;
    design_effects_[j] = std::max(design_effect(axis, false), design_effect(axis, true));
  });
}

Noise Sample::noise(const Family& family) const {
  const double second = family.is_pair() ? design_effects_[family.second] : 1;
  return {variance_, std::max(design_effects_[family.first], second)};
}

std::vector<Family> Sample::main_families() const {
  std::vector<Family> families;
  for (int j = 0; j < static_cast<int>(grids_.size()); ++j) {
    if (grids_[j].fine.size() > 1) families.push_back({j, -1, true});
  }
  return families;
}

std::vector<Family> Sample::pair_families(const std::vector<Family>& mains,
                                          const std::vector<double>& evidence) const {
  std::vector<int> ranked;
  std::vector<double> of_column(grids_.size());
  for (std::size_t index = 0; index < mains.size(); ++index) {
    of_column[mains[index].first] = evidence[index];
    if (mains[index].first < covariates_) ranked.push_back(mains[index].first);
  }
  std::stable_sort(ranked.begin(), ranked.end(),
                   [&of_column](int a, int b) { return of_column[a] > of_column[b]; });
  ranked.resize(std::min(ranked.size(), kMostPaired));
  std::sort(ranked.begin(), ranked.end());
  std::vector<Family> families;
  for (auto first = ranked.begin(); first != ranked.end(); ++first) {
    const bool has_intervals = !grids_[*first].coarse.line.empty();
    for (auto second = first + (has_intervals ? 0 : 1); second != ranked.end(); ++second) {
      families.push_back({*first, *second, false});
    }
  }
  return families;
}

double Sample::log_prior(const Family& family) const {
  if (family.first >= covariates_) return input_.log_priors[family.first - covariates_];
  const double count = covariates_;
  return std::log(family.is_pair() ? kPairsPrior / (count * (count + 1) / 2)
                                   : (1 - kPairsPrior) / count);
}

std::size_t Sample::columns(const Family& family) const {
  return family.is_pair() ? grids_[family.second].axis(family.fine).size() : 1;
}

std::size_t Sample::cells(const Family& family) const {
  return grids_[family.first].axis(family.fine).size() * columns(family);
}

std::vector<Sums> Sample::histogram(const Family& family) const {
  std::vector<Sums> sums(cells(family));
  for_each_cell(family,
                [&](std::size_t row, std::size_t cell) { sums[cell] = sums[cell] + rows_[row]; });
  return sums;
}

}  // namespace safepolicy::effect
