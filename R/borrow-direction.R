# A direction is a pattern of borrowing, b(s), between 0 and 1. Borrowing `scale` times that
# pattern has an estimate and a variance that a few moments give in closed form.

# `reach` is "tapered" or "whole": see weigh_samples().
new_direction <- function(terms, reach) {
  samples <- Map(function(sample, mass, gap) {
    sample$mass <- mass
    sample$gap <- mass * gap
    sample
  }, list(terms$experiment, terms$history), terms$overlap[[reach]], terms$gaps)
  measure_direction(list(samples = samples, reach = reach, tilts = list()), terms)
}

# A tilt multiplies the pattern by a logistic function of some features, rescaled to peak at 1.
tilt_direction <- function(direction, tilt, terms) {
  direction$samples <- Map(function(sample, features) {
    share <- tilt_share(tilt, features)
    sample$mass <- share * sample$mass
    sample$gap <- share * sample$gap
    sample
  }, direction$samples, terms$features)
  direction$tilts <- c(direction$tilts, list(tilt))
  measure_direction(direction, terms)
}

tilt_share <- function(tilt, features) {
  index <- tilt$theta[1] + drop(tilt_features(features, tilt$columns) %*% tilt$theta[-1])
  pmin.int(1, 1 / (tilt$peak * (1 + exp(-index))))
}

# Clipped, so that one far-out row cannot set the peak.
tilt_features <- function(features, columns) {
  features <- features[, columns, drop = FALSE]
  far <- which(abs(features) > 4)
  features[far] <- 4 * sign(features[far])
  features
}

measure_direction <- function(direction, terms) {
  direction$moments <- direction_moments(direction$samples, terms)
  direction
}

centred_gap <- function(sample) sample$gap - sum(sample$gap) * sample$weight

# With e and g a cluster's totals of effect and gap: the sums of e^2, e g and g^2, then of e^4,
# e^3 g, ..., g^4, then the number of clusters.
sample_moments <- function(sample) {
  effect <- sample$inflation * cluster_sums(sample$effect, sample$cluster)
  gap <- sample$inflation * cluster_sums(centred_gap(sample), sample$cluster)
  products <- cbind(effect * effect, effect * gap, gap * gap)
  c(colSums(products), crossprod(products)[c(1, 2, 3, 6, 9)], length(effect))
}

direction_moments <- function(samples, terms) {
  sums <- vapply(samples, sample_moments, numeric(9))
  share <- sum(samples[[1]]$mass)
  old_mass <- samples[[length(samples)]]$mass
  old_padding <- rate_padding(terms$events$y, old_mass, terms$events$levels)
  control <- terms$padding[1]
  padding <- c(sum(terms$padding), -share * control, share^2 * (control + old_padding))
  list(
    estimate = terms$estimate, share = share, effective_size = effective_size(old_mass),
    gap = sum(vapply(samples, function(sample) sum(sample$gap), numeric(1))),
    variance = rowSums(sums[1:3, , drop = FALSE]) + padding, sums = sums
  )
}

experiment_moments <- function(terms) direction_moments(list(terms$experiment), terms)

variance_at <- function(moments, scale) max(0, sum(moments$variance * c(1, 2 * scale, scale^2)))

# The scale that minimises (scale * bias)^2 + variance.
best_scale <- function(moments, bias) {
  min(1, max(0, -moments$variance[2] / (moments$variance[3] + bias^2), na.rm = TRUE))
}

# Satterthwaite's degrees of freedom for the variance of own * effect + scale * gap.
degrees_of_freedom <- function(moments, own, scale) {
  second <- c(own^2, 2 * own * scale, scale^2)
  squares <- drop(second %*% moments$sums[1:3, ])
  fourths <- drop((choose(4, 0:4) * own^(4:0) * scale^(0:4)) %*% moments$sums[4:8, ])
  count <- moments$sums[9, ]
  spread <- sum(pmax(fourths - squares^2 / count, 2 * squares^2 / (count - 1)))
  if (spread > 0) min(2 * sum(second * moments$variance)^2 / spread, sum(count - 1)) else count[1] - 1
}

# A scale picked to minimise the estimated variance both adds variance and hides as much again
# (Meier, 1953).
selection_variance <- function(moments, scale, bias) {
  if (scale == 0) return(0)
  wobble <- max(0, sum(c(1, 2 * scale, scale^2) * moments$sums[6:8, ]))
  2 * moments$variance[3] * wobble / (moments$variance[3] + bias^2)^2
}
