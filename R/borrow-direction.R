# A direction is a pattern of borrowing, b(s), between 0 and 1. Borrowing `scale` times that
# pattern has an estimate and a variance that a few moments give in closed form.

# `reach` is "tapered" or "whole": see weigh_samples().
new_direction <- function(terms, reach) {
  samples <- Map(function(sample, mass, gap, features) {
    replace(sample, c("mass", "gap", "features"), list(mass, mass * gap, features))
  }, list(terms$experiment, terms$history), terms$overlap[[reach]], terms$gaps, terms$features)
  measure_direction(list(samples = samples, reach = reach, tilts = list()), terms)
}

# A tilt multiplies the pattern by a logistic function of some features, rescaled to peak at 1.
tilt_direction <- function(direction, tilt, terms) {
  direction$samples <- lapply(direction$samples, function(sample) {
    share <- tilt_share(tilt, sample$features)
    sample$mass <- share * sample$mass
    sample$gap <- share * sample$gap
    sample
  })
  direction$tilts <- c(direction$tilts, list(tilt))
  measure_direction(direction, terms)
}

tilt_share <- function(tilt, features) {
  pmin.int(1, borrowed_share_cpp(tilt_features_cpp(features, tilt$columns), tilt$theta) / tilt$peak)
}

measure_direction <- function(direction, terms) {
  direction$moments <- direction_moments(direction$samples, terms)
  direction
}

centred_gap <- function(sample) sample$gap - sum(sample$gap) * sample$weight

# With e and g a cluster's totals of effect and gap, the sums of order k are those of e^k,
# e^(k - 1) g, ..., g^k.
power_sums <- function(sample) {
  totals <- lapply(list(sample$effect, centred_gap(sample)), cluster_sums, sample$cluster)
  power_sums_cpp(totals[[1]], totals[[2]], sample$inflation)
}

# The sum of (own * e + scale * g)^k, from the power sums of order k: one value for each sample.
expand_power <- function(sums, own, scale) {
  k <- NROW(sums) - 1
  drop((choose(k, 0:k) * own^(k:0) * scale^(0:k)) %*% sums)
}

direction_moments <- function(samples, terms) {
  sums <- do.call(Map, c(list(cbind), lapply(samples, power_sums)))
  share <- sum(samples[[1]]$mass)
  old_mass <- samples[[length(samples)]]$mass
  old_correction <- agresti_coull(terms$events$y, old_mass, terms$events$levels)
  control <- terms$rate_correction[1]
  own <- sum(terms$rate_correction) + terms$bias_variance
  rate_correction <- c(own, -share * control, share^2 * (control + old_correction))
  c(sums, list(
    estimate = terms$estimate, share = share, effective_size = effective_size(old_mass),
    gap = sum(vapply(samples, function(sample) sum(sample$gap), numeric(1))),
    variance = rowSums(sums$second) + rate_correction, is_rate = terms$is_rate,
    loads = load_moments(samples), limits = terms$limits
  ))
}

experiment_moments <- function(terms) direction_moments(list(terms$experiment), terms)

# The variance of own * effect + scale * gap.
variance_at <- function(moments, scale, own = 1) max(0, expand_power(moments$variance, own, scale))

# The scale that minimises (scale * bias)^2 + variance.
best_scale <- function(moments, bias) {
  min(1, max(0, -moments$variance[2] / (moments$variance[3] + bias^2), na.rm = TRUE))
}

# Satterthwaite's degrees of freedom for the variance of own * effect + scale * gap. They are
# never more than the design alone allows.
degrees_of_freedom <- function(moments, scale, own = 1) {
  squares <- expand_power(moments$second, own, scale)
  count <- c(moments$count)
  observed <- expand_power(moments$fourth, own, scale) - squares^2 / count
  loads <- lapply(moments$loads$pooled[c("second", "fourth")], expand_power, own, scale)
  spread <- sum(pmax(observed, 2 * squares^2 / design_df(loads$second, loads$fourth, count)))
  if (spread == 0) return(count[1] - 1)
  min(2 * variance_at(moments, scale, own)^2 / spread, sum(count - 1))
}

# A scale picked to minimise the estimated variance both adds variance and hides as much again
# (Meier, 1953).
selection_variance <- function(moments, scale, bias) {
  if (scale == 0) return(0)
  wobble <- max(0, sum(expand_power(moments$fourth[3:5, ], 1, scale)))
  2 * moments$variance[3] * wobble / (moments$variance[3] + bias^2)^2
}
