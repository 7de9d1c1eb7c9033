#include "regress/likelihood.h"

#include <cmath>

namespace safepolicy::regress {
namespace {

// These two write each row's weighted residual and variance, and return the block's deviance.

double gaussian_block(const double* y, const double* weights, const ColumnBlock& link,
                      ColumnBlock& residuals, ColumnBlock& variances) {
  double deviance = 0;
  for (std::size_t i = 0; i < kBlockRows; ++i) {
    const double error = y[i] - link[i];
    residuals[i] = weights[i] * error;
    variances[i] = weights[i];
    deviance += weights[i] * error * error;
  }
  return deviance;
}

double logistic_block(const double* y, const double* weights, const ColumnBlock& link,
                      ColumnBlock& residuals, ColumnBlock& variances) {
  ColumnBlock odds;  // Of the outcome not seen, against the one seen.
  for (std::size_t i = 0; i < kBlockRows; ++i) {
    odds[i] = std::exp(std::min((1 - 2 * y[i]) * link[i], 200.0));
  }
  // Rows of equal weight share one logarithm, the costliest step.
  double deviance = 0;
  double product = 1;
  for (std::size_t i = 0; i < kBlockRows; ++i) {
    const double seen = 1 / (1 + odds[i]);
    residuals[i] = weights[i] * (2 * y[i] - 1) * odds[i] * seen;
    variances[i] = weights[i] * odds[i] * seen * seen;
    product *= seen;
    if (i + 1 == kBlockRows || weights[i + 1] != weights[i] || product < 1e-200) {
      deviance -= 2 * weights[i] * std::log(product);
      product = 1;
    }
  }
  return deviance;
}

double evaluate_block(const Design& design, std::size_t block, ColumnBlocks& columns,
                      ColumnBlock& residuals, ColumnBlock& variances) {
  ColumnBlock link;
  design.evaluate(block, columns, link);
  const Sample& sample = design.sample;
  const std::size_t row = block * kBlockRows;
  const auto family = sample.logistic ? logistic_block : gaussian_block;
  return family(&sample.y[row], &sample.weights[row], link, residuals, variances);
}

}  // namespace

Expansion expand_deviance(const Design& design, const Runner& runner) {
  const std::size_t size = design.terms.size();
  // The residuals ride along as one more weighted column, whose cross products are the score.
  const std::size_t width = padded_width(size + 1);
  const auto add_blocks = [&](std::size_t first, std::size_t last, double* sums) {
    ColumnBlocks columns(width);
    ColumnBlocks weighted(width);
    ColumnBlock variances;
    for (std::size_t block = first; block < last; ++block) {
      sums[width * width] += evaluate_block(design, block, columns, weighted[size], variances);
      for (std::size_t t = 0; t < size; ++t) {
        multiply(columns[t].data(), variances.data(), weighted[t].data());
      }
      add_cross_products(weighted, columns, sums);
    }
  };
  const std::vector<double> sums =
      sum_over_blocks(design.sample.blocks(), width * width + 1, runner, add_blocks);

  Expansion expansion{sums.back(), std::vector<double>(size), std::vector<double>(size * size)};
  for (std::size_t k = 0; k < size; ++k) {
    expansion.score[k] = sums[size + k * width];
    for (std::size_t j = k; j < size; ++j) {
      expansion.information[j + k * size] = sums[j + k * width];
      expansion.information[k + j * size] = sums[j + k * width];
    }
  }
  return expansion;
}

std::vector<double> weighted_residuals(const Design& design, const Runner& runner) {
  std::vector<double> all(design.sample.y.size());
  const auto write_blocks = [&](std::size_t first, std::size_t last, double*) {
    ColumnBlocks columns(design.terms.size());
    ColumnBlock residuals;
    ColumnBlock variances;
    for (std::size_t block = first; block < last; ++block) {
      evaluate_block(design, block, columns, residuals, variances);
      std::copy(residuals.begin(), residuals.end(), &all[block * kBlockRows]);
    }
  };
  sum_over_blocks(design.sample.blocks(), 0, runner, write_blocks);
  return all;
}

}  // namespace safepolicy::regress
