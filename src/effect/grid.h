#ifndef SAFEPOLICY_EFFECT_GRID_H
#define SAFEPOLICY_EFFECT_GRID_H

#include <cstdint>
#include <vector>

#include "common/column.h"

namespace safepolicy::effect {

// One covariate, cut into bins that stand in an order. Missing numbers fill the last bin.
struct Axis {
  std::vector<std::uint16_t> bin_of_row;
  std::vector<double> shares;      // of the total weight, for each bin
  std::vector<double> cut_priors;  // the prior chance of a cut after each bin but the last
  std::vector<double> line;        // each bin's normal score; empty for a factor or two bins
  std::vector<double> rank;        // its standardised rank; empty where `line` is

  int size() const { return static_cast<int>(shares.size()); }
};

// Every pair of covariates is scanned on the coarse axes, and a promising one on the fine axes.
// Bins follow ranks, so no monotone change of a covariate alters a model.
struct Grid {
  Axis fine;
  Axis coarse;
  std::vector<int> coarse_of_fine;
  std::vector<double> edges;      // a number's fine bin is the count of edges below it
  std::vector<int> bin_of_level;  // for a factor: each level, then missing; -1 where no row has it
  bool has_missing = false;

  bool is_factor() const { return !bin_of_level.empty(); }
  const Axis& axis(bool is_fine) const { return is_fine ? fine : coarse; }
};

// `shares` are weights that sum to 1. A factor's levels are sorted by their `scores`, which are
// centred. Each of `cuts` is certain to be an edge.
Grid make_grid(const Column& column, const RankedColumn& ranked, const std::vector<double>& cuts,
               const std::vector<double>& scores, const std::vector<double>& shares);

}  // namespace safepolicy::effect

#endif
