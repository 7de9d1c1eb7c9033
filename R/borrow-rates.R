# What the variance of a two-valued outcome must allow for.

# With few events, a rate's estimated variance is too small just when the rate is. This is what
# two more events and two more non-events would add (Agresti and Coull, 1998).
rate_padding <- function(y, weights, levels) {
  if (is.null(levels) || sum(weights) <= 0) return(0)
  size <- effective_size(weights)
  rate <- min(1, max(0, sum(weights[y == levels[2]]) / sum(weights)))
  padded <- (size * rate + 2) / (size + 4)
  diff(levels)^2 * (padded * (1 - padded) - rate * (1 - rate)) / size
}

arm_padding <- function(study) {
  vapply(0:1, function(arm) {
    rate_padding(study$y, outcome_weights(study) * (study$treated == arm), two_levels(study$y))
  }, numeric(1))
}
