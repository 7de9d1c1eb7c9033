#include "regress/screen.h"

#include <cmath>

#include "regress/likelihood.h"
#include "regress/scores.h"

namespace safepolicy::regress {
namespace {

constexpr std::size_t kMaxSharedLines = 500;
constexpr std::size_t kMaxProductColumns = 30;
constexpr std::size_t kMaxNewTerms = 100;  // In one round.
constexpr std::size_t kSpareFunctions = 2;

// A term, or a run of `count` spline functions, and by how much it passed its test.
struct Candidate {
  Shape shape;
  std::size_t column;
  std::size_t other;
  std::size_t count;
  double margin;
};

using Columns = std::vector<std::size_t>;
using Candidates = std::vector<Candidate>;

// About the largest statistic that so many useless terms give in one sample out of twenty.
double threshold(std::size_t tests) { return 2 * std::log(static_cast<double>(tests)) + 3.5; }

Columns varying_columns(const Sample& sample) {
  Columns columns;
  for (std::size_t j = 0; j < sample.covariates.size(); ++j) {
    if (!sample.covariates[j].z.empty()) columns.push_back(j);
  }
  return columns;
}

Candidate line_candidate(const Design& design, const ScoreTests& tests, std::size_t column) {
  const std::size_t t = design.find(Shape::kLine, column);
  const bool own = t < design.terms.size() && design.terms[t].group != kSharedGroup;
  return {Shape::kLine, column, 0, 1, own ? 0 : tests.line(column)};
}

// Neyman's smooth test on the functions not yet in the design, as many as Akaike's rule picks.
Candidate spline_candidate(const Design& design, const ScoreTests& tests, std::size_t column) {
  const std::size_t size = design.sample.covariates[column].spline.size();
  std::size_t first = 0;
  while (design.find(Shape::kSpline, column, first) < design.terms.size()) ++first;
  Candidate best{Shape::kSpline, column, first, 0, 0};
  if (first == size) return best;
  const std::vector<double> statistics = tests.spline(column);
  double total = 1;
  for (std::size_t function = first; function < size; ++function) {
    total += statistics[function] - 2;
    if (total <= best.margin) continue;
    best.margin = total;
    best.count = std::min(function + 1 + kSpareFunctions, size) - first;
  }
  return best;
}

// With many columns, only those with the largest effects of their own are tried in products.
Columns product_columns(const Design& design, Columns columns) {
  if (columns.size() <= kMaxProductColumns) return columns;
  std::vector<double> effects(design.sample.covariates.size());
  for (std::size_t t = 1; t < design.terms.size(); ++t) {
    effects[design.terms[t].column] += std::abs(design.coefficients[t]);
    if (design.terms[t].shape == Shape::kProduct) {
      effects[design.terms[t].other] += std::abs(design.coefficients[t]);
    }
  }
  std::stable_sort(columns.begin(), columns.end(),
                   [&](std::size_t a, std::size_t b) { return effects[a] > effects[b]; });
  columns.resize(kMaxProductColumns);
  std::sort(columns.begin(), columns.end());
  return columns;
}

void add_product_candidates(const Design& design, const ScoreTests& tests, const Columns& columns,
                            const Runner& runner, Candidates& candidates) {
  const std::size_t count = columns.size();
  if (count < 2) return;
  const std::vector<double> statistics = tests.products(columns, runner);
  const double bar = threshold(count * (count - 1) / 2);
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t j = k + 1; j < count; ++j) {
      const double margin = statistics[j + k * count] - bar;
      if (margin > 0 &&
          design.find(Shape::kProduct, columns[k], columns[j]) == design.terms.size()) {
        candidates.push_back({Shape::kProduct, columns[k], columns[j], 1, margin});
      }
    }
  }
}

void admit(const Candidate& candidate, Design& design) {
  const std::size_t t = design.find(candidate.shape, candidate.column,
                                    candidate.shape == Shape::kProduct ? candidate.other : 0);
  const bool present = t < design.terms.size();
  if (present && candidate.shape == Shape::kLine) {
    design.terms[t].group = design.new_group();
    return;
  }
  const std::size_t group = present ? design.terms[t].group : design.new_group();
  for (std::size_t i = 0; i < candidate.count; ++i) {
    design.add({candidate.shape, candidate.column, candidate.other + i, group});
  }
}

}  // namespace

void add_shared_lines(Design& design) {
  const Columns columns = varying_columns(design.sample);
  if (columns.size() > kMaxSharedLines) return;
  for (const std::size_t column : columns) design.add({Shape::kLine, column, 0, kSharedGroup});
  design.penalties[kSharedGroup] = static_cast<double>(columns.size());
}

bool screen_terms(Design& design, bool flexible, const Runner& runner) {
  const Columns columns = varying_columns(design.sample);
  const ScoreTests tests{design.sample, weighted_residuals(design, runner)};
  Candidates candidates(columns.size() * (flexible ? 2 : 1));
  runner.run(candidates.size(), [&](std::size_t i) {
    if (design.sample.size > 10000) runner.poll();
    const auto test = i < columns.size() ? line_candidate : spline_candidate;
    candidates[i] = test(design, tests, columns[i % columns.size()]);
    candidates[i].margin -= threshold(columns.size());
  });
  if (flexible) {
    add_product_candidates(design, tests, product_columns(design, columns), runner, candidates);
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.margin > b.margin; });
  const std::size_t limit = design.terms.size() + kMaxNewTerms;
  bool changed = false;
  for (const Candidate& candidate : candidates) {
    if (candidate.margin <= 0 || design.terms.size() >= limit) break;
    admit(candidate, design);
    changed = true;
  }
  return changed;
}

}  // namespace safepolicy::regress
