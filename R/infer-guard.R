# The guarded lower bound.
#
# A normal bound fails when the test rows happen to lack a rare, harmful score: the mean is then too
# high and the standard error too low. Gaffke's bound adds one unit at the worst possible value and
# takes a quantile of the Bayesian bootstrap; for a yes/no variable it is Clopper and Pearson's.
# Outcomes have no known worst value, so the added unit is a typical harmful score of the kind that
# carries the variance: E[harm^3] / E[harm^2]. That is the worst value when harm has one size, and
# otherwise at least twice what it takes to cancel the error that skewness leaves in the bootstrap.

# Returns function(gains, contrast, critical), for each row's gain and the contrast of its noise.
# Only the rows that are `tested` count in the mean; the others help to size the added unit.
guarded_bound <- function(study, scores, tested = TRUE) {
  tested <- rep_len(tested, study_size(study))
  sizes <- cluster_sums(study$weights, study$cluster)
  in_test <- cluster_sums(as.double(tested), study$cluster) > 0
  redrawn <- harm_within_strata(study, scores$residual, function(residual) {
    stretch <- if (is.null(two_levels(study$y))) c(2, 3) else c(1, 1)
    redrawn_harm(residual, scores$propensity, study$weights, assigned_units(study), stretch)
  })
  function(gains, contrast, critical) {
    totals <- cluster_sums(study$weights * gains, study$cluster)
    shortfall <- sizes * sum(totals) / sum(sizes) - totals
    harm <- max(redrawn(contrast), typical_harm(tail_moments(shortfall)))
    added <- min(0, sum(totals[in_test]) / sum(sizes[in_test])) * mean(sizes) - harm
    bootstrap_quantile_cpp(c(totals[in_test], added), c(sizes[in_test], mean(sizes)), critical)
  }
}

# A stratum's level cancels where all its rows change alike. `harm_of(residual)` is redrawn_harm().
harm_within_strata <- function(study, residual, harm_of) {
  plain <- harm_of(residual)
  if (is.null(study$strata)) return(plain)
  within <- harm_of(residual - stratum_level(study, residual))
  function(contrast) {
    alike <- !varies_within(contrast[, 2], study$strata)
    max(plain(contrast * !alike), within(contrast * alike))
  }
}

# The harm that the changed units could have shown: any unit's residual, from either arm and any
# part of the study, under either assignment. `cluster` gives the units that were assigned. The
# result is a function of the contrast, before weights.
redrawn_harm <- function(residual, propensity, weights, cluster, stretch = c(0, 0)) {
  unit_mean <- function(values) unit_means(values, list(weights = weights, cluster = cluster))
  propensity <- unit_mean(propensity)
  totals <- cluster_sums(weights * residual, cluster)
  high <- stretched_tail(totals, stretch)
  low <- stretched_tail(-totals, stretch)
  function(contrast) {
    factors <- unit_mean(contrast) / propensity
    moments <- tail_moments(factors, propensity) * low + tail_moments(-factors, propensity) * high
    typical_harm(moments)
  }
}

# The second and third moments of the positive values.
tail_moments <- function(values, probabilities = 1) {
  squares <- probabilities * (values > 0) * values * values
  c(sum(squares), sum(squares * values))
}

# A tail that rests on a few residuals is probably longer than it looks. It is stretched as if three
# more had been missed, as in the rule of three, and again for amounts, which could also have been
# larger. `times` is how often, for a normal tail and for one that rests on next to no units.
stretched_tail <- function(values, times) {
  moments <- tail_moments(values)
  if (moments[1] == 0) return(moments)
  count <- moments[1] / typical_harm(moments)^2
  heaviness <- max(0, 1 - count / (length(values) * pi / 16)) # the count for normal values
  moments * c(1, (1 + 3 / count)^(times[1] + heaviness * diff(times)))
}

typical_harm <- function(moments) if (moments[1] > 0) moments[2] / moments[1] else 0

# The critical value at which the largest of some correlated normal statistics errs with chance at
# most `delta`. Hunter's bound charges each statistic only for passing while its nearest neighbour
# does not, so near copies cost almost nothing. `totals` has a centred column for each statistic.
joint_critical <- function(totals, delta) {
  products <- crossprod(totals)
  varies <- diag(products) > 0
  alone <- stats::qnorm(delta, lower.tail = FALSE)
  if (sum(varies) < 2) return(alone)
  correlation <- stats::cov2cor(products[varies, varies])
  angles <- acos(pmin(pmax(spanning_links(correlation), -1), 1))
  # P(Z1 > z, Z2 <= z) is an integral over half the angle between them (Owen's T function).
  nodes <- outer(angles / 2, (seq_len(16) - 0.5) / 16)
  excess <- function(z) {
    crossings <- angles / (2 * pi) * rowMeans(exp(-z^2 / (2 * cos(nodes)^2)))
    (stats::pnorm(-z) + sum(crossings)) / delta - 1
  }
  bonferroni <- stats::qnorm(delta / sum(varies), lower.tail = FALSE)
  stats::uniroot(excess, c(alone - 0.1, bonferroni + 0.1), tol = 1e-8)$root
}

# The correlations along the spanning tree that has the largest ones, by Prim's algorithm.
spanning_links <- function(correlation) {
  links <- numeric()
  left <- seq_len(nrow(correlation))[-1]
  nearest <- correlation[1, ]
  while (length(left) > 0) {
    joined <- left[which.max(nearest[left])]
    links <- c(links, nearest[joined])
    nearest <- pmax(nearest, correlation[joined, ])
    left <- left[left != joined]
  }
  links
}
