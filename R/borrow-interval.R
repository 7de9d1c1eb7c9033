# The estimate and its interval at any bound on the shift, from a solution's moments alone.

# The interval is built round a weight that never saw the estimated shift, and allows for the worst
# bias that `max_bias` permits (Armstrong and Kolesar, 2018). With no bound, that weight is 1 and
# the interval is the experiment's own. It is stretched, if need be, to hold the estimate.
borrow_result <- function(solution, max_bias, level) {
  trusted <- solution$trusted$moments
  guarded <- solution$guarded
  bias <- if (is.finite(max_bias)) max_bias * trusted$share else if (is.null(guarded)) 0 else Inf
  feared <- if (is.null(guarded)) 0 else bias
  fixed <- isTRUE(solution$fixed)
  scale <- if (fixed) 1 else best_scale(trusted, feared)
  bias_bound <- if (scale > 0) scale * bias else 0
  selection <- if (fixed) 0 else selection_variance(trusted, scale, feared)
  found <- moment_interval(trusted, scale, bias_bound, selection, level)
  interval <- found$limits + (1 - scale) * experiment_correction(trusted, level)

  risk <- variance_at(trusted, scale) + bias_bound^2
  is_guarded <- !is.null(guarded) && max_bias > 0 && guarded$risk < risk
  used <- if (is_guarded) guarded else c(solution$trusted, list(scale = scale))
  estimate <- used$moments$estimate + used$scale * used$moments$gap
  list(
    estimate = estimate, interval = range(interval, estimate), df = found$df, used = used,
    covering_reach = found$reach + abs(estimate - found$centre)
  )
}

moment_interval <- function(moments, scale, bias, added_variance, level) {
  df <- degrees_of_freedom(moments, scale)
  centre <- moments$estimate + scale * moments$gap
  reach <- half_width(sqrt(variance_at(moments, scale) + added_variance), bias, df, level)
  limits <- centre + c(-1, 1) * reach + skewness_correction(moments, scale, level)
  list(centre = centre, reach = reach, df = df, limits = limits)
}

# With nothing borrowed, the limits are those of policy_value(), which sees the rows and not just
# their moments. The difference fades as more is borrowed. Fits of formats 1 and 2 lack the terms.
experiment_correction <- function(moments, level) {
  if (is.null(moments[["limits"]])) return(0)
  limits_at(moments$limits, level) - moment_interval(moments, 0, 0, 0, level)$limits
}

# The least half-width that covers at `level` whatever the bias, up to `bias` in size.
half_width <- function(error, bias, df, level) {
  unbiased <- stats::qt((1 + level) / 2, df)
  if (bias <= 1e-8 * error || error == 0) return(bias + unbiased * error)
  offset <- bias / error
  missed <- function(extra) stats::pt(-extra, df) + stats::pt(-extra - 2 * offset, df) - (1 - level)
  limits <- c(stats::qt(level, df) - 0.01, unbiased + 0.01)
  bias + error * stats::uniroot(missed, limits, tol = 1e-9)$root
}

excludes_zero <- function(result) result$interval[1] > 0 || result$interval[2] < 0

# A standard error whose symmetric 95% interval allows for the bias, and for the estimate's distance
# from the centre of the valid interval.
covering_error <- function(solution, max_bias) {
  result <- borrow_result(solution, max_bias, 0.95)
  result$covering_reach / stats::qt(0.975, result$df)
}

# The least `max_bias` at which the interval includes zero: 0 if it does at once, Inf if never.
tipping_point <- function(solution, level) {
  moments <- solution$trusted$moments
  if (moments$share == 0) return(NA_real_)
  excludes <- function(bound) excludes_zero(borrow_result(solution, bound, level))
  if (!excludes(0)) return(0)
  bounds <- c(0, sqrt(sum(moments$variance[-2])) / moments$share * 2^seq(-8, 24, by = 0.125))
  first <- Position(Negate(excludes), bounds)
  if (is.na(first)) return(Inf)
  bracket <- bounds[first - 1:0]
  for (step in 1:30) bracket[2 - excludes(mean(bracket))] <- mean(bracket)
  bracket[2]
}

# Historical minus concurrent controls' mean outcome, at equal covariates, where both have rows.
shift_result <- function(moments, level) {
  estimate <- -moments$gap / moments$share
  error <- sqrt(moments$variance[3]) / moments$share
  reach <- half_width(error, 0, degrees_of_freedom(moments, 1, own = 0), level)
  skew <- -rev(skewness_correction(moments, 1, level, own = 0)) / moments$share
  list(estimate = estimate, interval = estimate + c(-1, 1) * reach + skew)
}

contradicts <- function(shift, bound) shift$interval[1] > bound || shift$interval[2] < -bound

borrowed_share <- function(result) result$used$scale * result$used$moments$share

# The largest shift under which a solution's interval holds.
allowed_shift <- function(solution, max_bias) {
  if (solution$trusted$moments$share == 0) return(Inf)
  if (is.finite(max_bias) || !is.null(solution$guarded)) max_bias else 0
}
