# Lower bounds on the gain of each candidate. Each function takes the two parts, the candidates'
# `changes` (for each, its action minus the baseline's, as list(train, test)) and `delta`.

guarded_bounds <- function(train, test, changes, delta) {
  distinct <- unique(changes)
  centred <- vapply(distinct, function(change) {
    gains <- row_gains(test, change$test)
    weights <- test$study$weights
    cluster_sums(weights * (gains - mean(weights * gains)), test$study$cluster)
  }, numeric(count_units(test$study)))
  critical <- joint_critical(matrix(centred, ncol = length(distinct)), delta)
  bounds <- vapply(distinct, guarded_bound(train, test), numeric(1), critical = critical)
  vapply(changes, function(change) {
    bounds[Position(function(other) identical(other, change), distinct)]
  }, numeric(1))
}

# Step 8 of Algorithm 3.
normal_bounds <- function(train, test, changes, delta) {
  critical <- stats::qnorm(delta / length(changes), lower.tail = FALSE)
  vapply(changes, function(change) {
    gain <- mean_gain(test, change$test)
    gain$estimate - critical * gain$std.error
  }, numeric(1))
}

mean_gain <- function(part, change) {
  mean_with_error(row_gains(part, change), part$study$weights, part$study$cluster)
}

# The two bounds of Thomas, Theocharous and Ghavamzadeh (2015), on the paired differences, so that
# they cover the baseline's value too. Each gives the bound that `count` units like those of `part`
# would yield: the real one for the test part, and a prediction for the training part.

hcpi_recipe <- function(bound) {
  list(
    shares = c(1, 4), propose = function(train, setup) hcpi_candidates(train, setup, bound),
    bound = function(train, test, changes, delta) {
      bound(test, changes[[1]]$test, delta, count_units(test$study), train, changes[[1]]$train)
    }
  )
}

student_bound <- function(part, change, delta, count, ...) {
  gain <- mean_gain(part, change)
  error <- gain$std.error * sqrt(count_units(part$study) / count)
  gain$estimate - stats::qt(delta, count - 1, lower.tail = FALSE) * error
}

# Gains are shifted to be non-negative, then clipped where the training part says is best.
clipped_bound <- function(part, change, delta, count, train, train_change) {
  bound_for <- function(part, change, ceiling) {
    shift <- max(0, -unit_values(part, worst_gains(part, change)))
    clipped <- pmin(unit_values(part, row_gains(part, change)), ceiling)
    mean(clipped) - sqrt(2 * stats::var(clipped) * log(2 / delta) / count) -
      7 * (ceiling + shift) * log(2 / delta) / (3 * (count - 1))
  }
  seen <- unit_values(train, row_gains(train, train_change))
  ceilings <- max(seen, 0) * seq(0.1, 1, by = 0.1)
  predicted <- vapply(ceilings, bound_for, numeric(1), part = train, change = train_change)
  bound_for(part, change, ceilings[which.max(predicted)])
}

# One value for each independent unit, whose plain mean is the weighted mean over rows.
unit_values <- function(part, values) {
  totals <- cluster_sums(part$study$weights * values, part$study$cluster)
  totals * length(totals) / length(values)
}

# The least that each row could have gained, under either arm and any outcome within the limits.
worst_gains <- function(part, change) {
  worst <- row_gains(part, change)
  fitted <- list(part$fitted_control, part$fitted_treated + part$study$cost)
  for (arm in 0:1) {
    for (y in part$limits) {
      arms <- doubly_robust(y, arm, fitted, part$propensity)
      worst <- pmin(worst, change * (arms$treated - arms$control - part$study$cost))
    }
  }
  worst
}
