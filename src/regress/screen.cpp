#include "regress/screen.h"

#include <cmath>
#include <map>
#include <set>

#include "regress/jumps.h"
#include "regress/likelihood.h"

namespace safepolicy::regress {
namespace {

constexpr std::size_t kMaxProductColumns = 30;
constexpr std::size_t kMaxSurfaceColumns = 10;
constexpr double kLeastSurfaceSize = 100;
constexpr std::size_t kMaxNewTerms = 100;  // In one round.
constexpr std::size_t kSpareFunctions = 2;
constexpr std::size_t kJumpPlaces = 100;  // About how many independent places a search tries.
constexpr double kLeastJumpShare = 5e-4;  // Of the residual variance; less is not worth a refit.

// Terms that enter as one group, and by how much they passed their test.
struct Candidate {
  std::vector<Term> terms;
  double margin = 0;
};

using Columns = std::vector<std::size_t>;
using Candidates = std::vector<Candidate>;

double threshold(std::size_t tests) { return chance_level(static_cast<double>(tests)); }

Columns varying_columns(const Sample& sample) {
  Columns columns;
  for (std::size_t j = 0; j < sample.covariates.size(); ++j) {
    if (!sample.covariates[j].z.empty()) columns.push_back(j);
  }
  return columns;
}

// The `count` columns whose terms have the largest coefficients.
Columns leading_columns(const Design& design, std::size_t count) {
  Columns columns = varying_columns(design.sample);
  if (columns.size() <= count) return columns;
  std::vector<double> effects(design.sample.covariates.size());
  for (std::size_t t = 1; t < design.terms.size(); ++t) {
    const Term& term = design.terms[t];
    const double effect = std::abs(design.coefficients[t]);
    effects[term.first.column] += effect;
    if (term.shape == Shape::kProduct) effects[term.second.column] += effect;
  }
  std::stable_sort(columns.begin(), columns.end(),
                   [&](std::size_t a, std::size_t b) { return effects[a] > effects[b]; });
  columns.resize(count);
  std::sort(columns.begin(), columns.end());
  return columns;
}

Candidate line_candidate(const Design& design, const ScoreTests& tests, std::size_t column) {
  const Term line{Shape::kLine, {column, 0}};
  if (design.has(line) && design.terms[design.find(line)].group != kSharedGroup) return {};
  return {{line}, tests.line(column)};
}

std::size_t spline_functions(const Design& design, std::size_t column) {
  std::size_t count = 0;
  while (design.has({Shape::kSpline, {column, count}})) ++count;
  return count;
}

// Neyman's smooth test on the functions not yet in the design, as many as Akaike's rule picks.
Candidate spline_candidate(const Design& design, const ScoreTests& tests, std::size_t column) {
  const std::size_t size = design.sample.covariates[column].spline.size();
  std::size_t first = spline_functions(design, column);
  if (first == size) return {};
  const std::vector<double> statistics = tests.spline(column);
  Candidate best;
  std::size_t end = first;
  double total = 1;
  for (std::size_t function = first; function < size; ++function) {
    total += statistics[function] - 2;
    if (total <= best.margin) continue;
    best.margin = total;
    end = std::min(function + 1 + kSpareFunctions, size);
  }
  for (; first < end; ++first) best.terms.push_back({Shape::kSpline, {column, first}});
  return best;
}

// For each pair of columns, the new products of their factors, judged by the best of them.
Candidates product_candidates(const Design& design, const ScoreTests& tests,
                              const std::vector<Factor>& factors, const Runner& runner) {
  const std::size_t count = factors.size();
  if (count < 2) return {};
  const std::vector<double> statistics = tests.products(factors, runner);
  const double critical = threshold(count * (count - 1) / 2);
  std::map<std::pair<std::size_t, std::size_t>, Candidate> pairs;
  for (std::size_t k = 0; k < count; ++k) {
    for (std::size_t j = k + 1; j < count; ++j) {
      const Term term{Shape::kProduct, factors[k], factors[j]};
      if (term.first.column == term.second.column || design.has(term)) continue;
      Candidate& pair = pairs[{term.first.column, term.second.column}];
      pair.terms.push_back(term);
      pair.margin = std::max(pair.margin, statistics[j + k * count] - critical);
    }
  }
  Candidates candidates;
  for (auto& pair : pairs) candidates.push_back(std::move(pair.second));
  return candidates;
}

// The variance of a step's indicator that m smooth functions leave is about 1 / (pi^2 m), from the
// series for a Brownian bridge. Penalised functions leave more, as do products of a corner's.
Candidate step_candidate(const Design& design, const ScoreTests& tests, std::size_t column) {
  const Jump jump = find_step(design.sample, tests.residuals(), column);
  const double share = 0.25 / static_cast<double>(spline_functions(design, column) + 1);
  return {{{Shape::kStep, jump.first}}, tests.partial_sum(jump.sum, share)};
}

Candidate corner_candidate(const Design& design, const ScoreTests& tests, std::size_t first,
                           std::size_t second) {
  const Jump jump = find_corner(design.sample, tests.residuals(), first, second);
  Candidate corner{{{Shape::kProduct, jump.first, jump.second}}, tests.partial_sum(jump.sum, 0.06)};
  for (const Factor& factor : {jump.first, jump.second}) {
    if (factor.part == Factor::kStep) corner.terms.push_back({Shape::kStep, factor});
  }
  return corner;
}

void admit(const Candidate& candidate, Design& design) {
  // Further functions of a spline join the group of its first.
  const Term root{Shape::kSpline, {candidate.terms[0].first.column, 0}};
  const bool extends = candidate.terms[0].shape == Shape::kSpline && design.has(root);
  const std::size_t group = extends ? design.terms[design.find(root)].group : design.new_group();
  for (const Term& term : candidate.terms) design.place(term, group);
}

bool admit_best(Candidates candidates, Design& design) {
  const auto failed = [](const Candidate& candidate) { return candidate.margin <= 0; };
  candidates.erase(std::remove_if(candidates.begin(), candidates.end(), failed), candidates.end());
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Candidate& a, const Candidate& b) { return a.margin > b.margin; });
  const std::size_t limit = design.terms.size() + kMaxNewTerms;
  for (const Candidate& candidate : candidates) {
    if (design.terms.size() < limit) admit(candidate, design);
  }
  return !candidates.empty();
}

}  // namespace

double chance_level(double tests) { return 2 * std::log(tests) + 4.5; }

void add_shared_lines(Design& design) {
  const Columns columns = varying_columns(design.sample);
  // Tuning costs the cube of their number, which only a large sample repays.
  const double most =
      std::clamp(design.sample.effective_size / 20, double{kLinesAlwaysHeld}, 500.0);
  if (static_cast<double>(columns.size()) > most) return;
  for (const std::size_t column : columns) design.place({Shape::kLine, {column, 0}}, kSharedGroup);
  design.penalties[kSharedGroup] = static_cast<double>(columns.size());
}

Screen::Screen(Design& design, const Runner& runner)
    : design_(design), runner_(runner), tests_(design.sample, weighted_residuals(design, runner)) {}

bool Screen::add_terms(bool flexible) {
  const Columns columns = varying_columns(design_.sample);
  Candidates candidates(columns.size() * (flexible ? 2 : 1));
  runner_.run(candidates.size(), [&](std::size_t i) {
    const auto test = i < columns.size() ? line_candidate : spline_candidate;
    candidates[i] = test(design_, tests_, columns[i % columns.size()]);
    candidates[i].margin -= threshold(columns.size());
  });
  if (flexible) {
    std::vector<Factor> factors;
    for (const std::size_t j : leading_columns(design_, kMaxProductColumns))
      factors.push_back({j, 0});
    const Candidates products = product_candidates(design_, tests_, factors, runner_);
    candidates.insert(candidates.end(), products.begin(), products.end());
  }
  return admit_best(std::move(candidates), design_);
}

bool Screen::add_jumps() {
  std::set<std::pair<std::size_t, std::size_t>> curved;  // A spline's column is paired with itself.
  for (const Term& term : design_.terms) {
    if (term.shape == Shape::kSpline) curved.emplace(term.first.column, term.first.column);
    if (term.shape == Shape::kProduct) curved.emplace(term.first.column, term.second.column);
  }
  const std::vector pairs(curved.begin(), curved.end());
  const double critical =
      std::max(threshold(kJumpPlaces), kLeastJumpShare * design_.sample.effective_size);
  Candidates candidates(pairs.size());
  runner_.run(pairs.size(), [&](std::size_t i) {
    const auto [j, k] = pairs[i];
    candidates[i] =
        j == k ? step_candidate(design_, tests_, j) : corner_candidate(design_, tests_, j, k);
    candidates[i].margin -= critical;
  });
  return admit_best(std::move(candidates), design_);
}

bool Screen::add_surfaces() {
  if (design_.sample.effective_size < kLeastSurfaceSize) return false;
  std::vector<Factor> factors;
  for (const std::size_t j : leading_columns(design_, kMaxSurfaceColumns)) {
    const std::size_t parts = design_.sample.covariates[j].parts.size();
    for (std::size_t part = parts > 1 ? 1 : 0; part < parts; ++part) factors.push_back({j, part});
  }
  return admit_best(product_candidates(design_, tests_, factors, runner_), design_);
}

}  // namespace safepolicy::regress
