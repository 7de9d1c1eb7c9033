# What an interval must allow for a long tail, whether the sample shows it or not.
# A unit's load is what one unit of its noise adds to an estimate. It depends on the design alone.

# The sums of squares and cubes of the units' residuals.
noise_sums <- function(residual, rows) {
  residual <- unit_residuals(residual, rows)
  squares <- residual^2
  c(sum(squares), sum(squares * residual))
}

# Two views of the noise. `pooled`: any unit might have had any unit's residual. `by_arm`: the arms
# share the shape of their noise, but each has its own spread.
experiment_noise <- function(study, scores) {
  weights <- inverse_weights(study, scores$propensity)
  loads <- list(control = weights[, 1], treated = weights[, 2])
  residual <- scores$residual / pmax(study$response %||% 1, 1) # the loads hold that weight
  spreads <- vapply(0:1, function(arm) {
    sqrt(stats::weighted.mean(residual^2, outcome_weights(study) * (study$treated == arm)))
  }, numeric(1))
  standardised <- residual / ifelse(spreads > 0, spreads, 1)[study$treated + 1]
  list(
    pooled = list(loads = loads, sums = noise_sums(residual, study)),
    by_arm = list(loads = Map(`*`, loads, spreads), sums = noise_sums(standardised, study))
  )
}

# Power sums of the loads on effect and gap, as in power_sums(). Only in the third power may a
# cluster's two arms cancel.
load_sums <- function(treated, control, gap) {
  ones <- rep(1, length(gap))
  sums <- power_sums_cpp(treated + control, -gap, ones)[c("second", "fourth")]
  c(sums, power_sums_cpp(treated - control, gap, ones)["third"])
}

# For each view, the loads' power sums and the noise's, with a column for each sample.
load_moments <- function(samples) {
  own <- samples[[1]]
  total <- function(values) cluster_sums(values, own$cluster)
  views <- lapply(own$noise, function(view) {
    arms <- lapply(view$loads, function(load) total(own$weight * load))
    sums <- load_sums(arms$treated, arms$control, total(own$mass * view$loads$control))
    lapply(c(sums, list(noise = view$sums)), cbind)
  })
  for (old in samples[-1]) {
    mass <- cluster_sums(old$mass, old$cluster)
    none <- numeric(length(mass))
    views$pooled <- Map(cbind, views$pooled, c(load_sums(none, none, -mass), list(old$noise)))
  }
  views
}

# What one more large value would add to own * effect + scale * gap: see unseen_score(). The
# history's residuals count as far as it is borrowed.
unseen_value <- function(view, scale, own) {
  noise <- view$noise %*% c(1, scale)[seq_len(ncol(view$noise))]
  spread <- noise[1] * sum(expand_power(view$second, own, scale))
  if (spread > 0) noise[2] * sum(expand_power(view$third, own, scale)) / spread else 0
}

# How much further each end of an interval must reach. The tail that the sample shows gets the
# Cornish-Fisher term; rates get Agresti and Coull's instead. That term is least just when an arm
# has missed its tail, so there is always room for one unseen value.
skewness_correction <- function(moments, scale, level, own = 1) {
  unseen <- lapply(moments$loads, unseen_value, scale, own)
  variance <- variance_at(moments, scale, own)
  if (moments$is_rate || variance == 0) return(range(0, unseen$pooled))
  seen <- cornish_fisher(sum(expand_power(moments$third, own, scale)), variance, level)
  range(range(0, seen) + range(0, unseen$by_arm), unseen$pooled)
}

# What the variance of a two-valued outcome must allow for.

# With few events, a rate's estimated variance is too small just when the rate is. This is what
# two more events and two more non-events would add (Agresti and Coull, 1998).
agresti_coull <- function(y, weights, levels) {
  if (is.null(levels) || sum(weights) <= 0) return(0)
  size <- effective_size(weights)
  rate <- min(1, max(0, sum(weights[y == levels[2]]) / sum(weights)))
  adjusted <- (size * rate + 2) / (size + 4)
  diff(levels)^2 * (adjusted * (1 - adjusted) - rate * (1 - rate)) / size
}

rate_corrections <- function(study) {
  vapply(0:1, function(arm) {
    agresti_coull(study$y, outcome_weights(study) * (study$treated == arm), two_levels(study$y))
  }, numeric(1))
}
