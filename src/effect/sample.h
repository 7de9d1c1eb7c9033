#ifndef SAFEPOLICY_EFFECT_SAMPLE_H
#define SAFEPOLICY_EFFECT_SAMPLE_H

#include <functional>
#include <vector>

#include "common/column.h"
#include "common/monitor.h"
#include "effect/grid.h"
#include "effect/terms.h"

namespace safepolicy::effect {

// The first columns are covariates. The last `log_priors.size()` are the decisions of whole rules,
// which enter alone, each with that log prior chance.
struct Input {
  std::vector<Column> columns;
  std::vector<std::vector<double>> cuts;  // for each column, those that the model must have
  std::vector<double> log_priors;
  std::vector<double> scores;
  std::vector<double> redrawn;  // each score's variance over the draw of its arm, or empty
  std::vector<double> weights;  // above 0
  std::vector<int> cluster;     // from 1, or empty
};

// The terms in one column (`second` is -1) or in two, on their fine or coarse axes.
struct Family {
  int first;
  int second;
  bool fine;

  bool is_pair() const { return second >= 0; }
  bool operator==(const Family& b) const {
    return first == b.first && second == b.second && fine == b.fine;
  }
};

// The binned rows, and the residuals that are being explained. Scores are standardised.
class Sample {
 public:
  Sample(const Input& input, int threads, Monitor& monitor);

  const std::vector<Grid>& grids() const { return grids_; }
  const std::vector<double>& shares() const { return shares_; }
  const std::vector<double>& scores() const { return scores_; }
  double mean() const { return mean_; }
  double scale() const { return scale_; }  // 0 if the scores are constant

  void set_residuals(const std::vector<double>& residuals);
  void measure_design_effects();
  double residual_variance() const { return variance_; }
  double variance_of_mean() const { return variance_ * all_.weight2; }

  std::vector<Family> main_families() const;
  // The pairs among the covariates of `mains`, or, if there are many, of those with most
  // `evidence`.
  std::vector<Family> pair_families(const std::vector<Family>& mains,
                                    const std::vector<double>& evidence) const;
  double log_prior(const Family& family) const;
  std::size_t columns(const Family& family) const;
  std::size_t cells(const Family& family) const;

  template <typename Visitor>
  void visit_terms(const Family& family, Visitor& visitor) const {
    const Grid& first = grids_[family.first];
    if (!family.is_pair())
      return visit_main_terms(first, histogram(family), noise(family), visitor);
    visit_pair_terms(first.axis(family.fine), grids_[family.second].axis(family.fine),
                     histogram(family), noise(family), visitor);
  }

  // Calls action(row, cell) for each row.
  template <typename Action>
  void for_each_cell(const Family& family, const Action& action) const {
    const auto& first = grids_[family.first].axis(family.fine).bin_of_row;
    const auto& second = grids_[std::max(family.second, 0)].axis(family.fine).bin_of_row;
    const std::size_t width = columns(family);
    const std::size_t step = family.is_pair() ? 1 : 0;
    for (std::size_t row = 0; row < first.size(); ++row) {
      action(row, first[row] * width + second[row] * step);
    }
  }

  // Runs task(0), ..., task(count - 1), on several threads if that pays.
  void run(std::size_t count, const std::function<void(std::size_t)>& task) const;

 private:
  std::vector<Sums> histogram(const Family& family) const;
  Noise noise(const Family& family) const;
  double design_effect(const Axis& axis, bool of_intervals) const;

  const Input& input_;
  const int threads_;
  Monitor& monitor_;
  const int covariates_;
  std::vector<double> shares_;
  std::vector<double> scores_;
  double mean_ = 0;
  double scale_ = 0;
  std::vector<Grid> grids_;
  std::vector<Sums> rows_;
  Sums all_;
  double variance_ = 0;
  std::vector<double> design_effects_;
};

}  // namespace safepolicy::effect

#endif
