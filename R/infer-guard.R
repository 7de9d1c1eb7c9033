# The guarded lower bound.
#
# A normal bound fails when the test rows happen to lack a rare, harmful score: the mean is then too
# high and the standard error too low. Gaffke's bound adds one unit at the worst possible value and
# takes a quantile of the Bayesian bootstrap; for a yes/no variable it is Clopper and Pearson's.
# Outcomes have no known worst value, so the added unit is a typical harmful score of the kind that
# carries the variance: E[harm^3] / E[harm^2]. That is the worst value when harm has one size, and
# otherwise at least twice what it takes to cancel the error that skewness leaves in the bootstrap.

# Returns function(change, critical). The training rows, if any, only help to size the added unit.
guarded_bound <- function(train, test) {
  both <- function(get) c(if (!is.null(train)) get(train), get(test))
  weights <- both(function(part) part$study$weights)
  cluster <- both(function(part) part$study$cluster)
  overlap <- both(function(part) part$overlap)
  sizes <- cluster_sums(weights, cluster)
  tested <- seq_along(sizes) > length(sizes) - count_units(test$study)
  assigned <- both(function(part) given_clusters(part$study))
  whole <- assigned_whole(both(function(part) part$study$treated), assigned)
  redrawn <- harm_within_strata(both, function(residual) {
    redrawn_harm(
      residual, both(function(part) part$propensity), weights, if (whole) assigned,
      stretch = if (is.null(two_levels(both(function(part) part$study$y)))) 2 else 1
    )
  })
  function(change, critical) {
    gains <- c(if (!is.null(train)) row_gains(train, change$train), row_gains(test, change$test))
    totals <- cluster_sums(weights * gains, cluster)
    shortfall <- sizes * sum(totals) / sum(sizes) - totals
    moved <- c(change$train, change$test) * overlap
    harm <- max(redrawn(change_loads(moved)), typical_harm(tail_moments(shortfall)))
    estimate <- sum(totals[tested]) / sum(sizes[tested])
    added <- min(0, estimate) * mean(sizes) - harm
    bootstrap_quantile_cpp(c(totals[tested], added), c(sizes[tested], mean(sizes)), critical)
  }
}

# A stratum's level cancels where all its rows change alike. `harm_of(residual)` is redrawn_harm().
harm_within_strata <- function(both, harm_of) {
  plain <- harm_of(both(function(part) part$residual))
  strata <- both(function(part) part$study$strata)
  if (is.null(strata)) return(plain)
  within <- harm_of(both(function(part) part$residual - stratum_level(part$study, part$residual)))
  function(loads) {
    alike <- !varies_within(loads$treated, strata)
    max(plain(lapply(loads, `*`, !alike)), within(lapply(loads, `*`, alike)))
  }
}

# The harm that the changed units could have shown: any unit's residual, from either arm and any
# part of the study, under either assignment. `cluster` gives the units that were assigned. The
# result is a function of the multiples of each arm's score, before weights.
redrawn_harm <- function(residual, propensity, weights, cluster, stretch = 0) {
  sizes <- cluster_sums(weights, cluster)
  chance <- cluster_sums(weights * propensity, cluster) / sizes
  totals <- cluster_sums(weights * residual, cluster)
  high <- stretched(tail_moments(totals), stretch)
  low <- stretched(tail_moments(-totals), stretch)
  function(loads) {
    loads <- lapply(loads, function(load) cluster_sums(weights * load, cluster) / sizes)
    moved <- which(loads$treated != 0 | loads$control != 0)
    factors <- c(loads$treated[moved] / chance[moved], loads$control[moved] / (1 - chance[moved]))
    chances <- c(chance[moved], 1 - chance[moved])
    typical_harm(tail_moments(factors, chances) * low + tail_moments(-factors, chances) * high)
  }
}

# The second and third moments of the positive values.
tail_moments <- function(values, chances = 1) {
  squares <- chances * (values > 0) * values * values
  c(sum(squares), sum(squares * values))
}

# A tail that rests on a few residuals is probably longer than it looks. It is stretched as if three
# more had been missed, as in the rule of three. Amounts, unlike yes/no outcomes, could also have
# been larger, so theirs is stretched twice.
stretched <- function(moments, times) {
  if (moments[1] == 0) return(moments)
  count <- moments[1] / typical_harm(moments)^2
  moments * c(1, (1 + 3 / count)^times)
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
