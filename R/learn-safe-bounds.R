# Lower bounds on the gains of some changes, which hold together with probability 1 - delta. Each
# function takes a testing_part(), the changes, their tested_gain()s and `delta`.

# Each change's `estimate` and `lower_bound`.
bounded_gains <- function(part, changes, delta, bound) {
  distinct <- unique(changes)
  gains <- lapply(distinct, tested_gain, part = part)
  bounds <- bound(part, distinct, gains, delta, length(changes))
  column <- function(name) vapply(gains, `[[`, numeric(1), name)
  index <- vapply(changes, function(one) Position(function(d) identical(d, one), distinct), 1L)
  list(estimate = column("estimate")[index], lower_bound = (bounds - column("bias"))[index])
}

guarded_bounds <- function(part, changes, gains, delta, ...) {
  study <- part$study
  values <- lapply(changes, row_gains, part = part)
  centred <- Map(function(values, gain) {
    cluster_sums(part$tested * study$weights * (values - gain$estimate), study$cluster)
  }, values, gains)
  critical <- joint_critical(do.call(cbind, centred), delta)
  bound <- guarded_bound(study, part$scores, part$tested)
  unlist(Map(function(values, change) {
    bound(values, effect_contrast(change * has_overlap(part$scores)), critical)
  }, values, changes))
}

# Step 8 of Algorithm 3, for `count` candidates.
normal_bounds <- function(part, changes, gains, delta, count) {
  critical <- stats::qnorm(delta / count, lower.tail = FALSE)
  vapply(gains, function(gain) gain$estimate - critical * gain$std.error, numeric(1))
}

# The two bounds of Thomas, Theocharous and Ghavamzadeh (2015), on the paired differences, so that
# they cover the baseline's value too. Each gives the bound that `count` units like those of `part`
# would yield: the real one for the test part, and a prediction for the training part.

hcpi_recipe <- function(bound) {
  list(
    shares = c(1, 4), propose = function(train, setup) hcpi_candidates(train, setup, bound),
    bound = function(part, changes, gains, delta, ...) {
      rows <- list(test = part$tested, train = !part$tested)
      parts <- lapply(rows, part_rows, part = part)
      change <- lapply(rows, function(rows) changes[[1]][rows])
      count <- count_units(parts$test$study)
      bound(parts$test, change$test, delta, count, parts$train, change$train)
    }
  )
}

student_bound <- function(part, change, delta, count, ...) {
  gain <- mean_with_error(row_gains(part, change), part$study$weights, part$study$cluster)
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
  for (arm in 0:1) {
    for (y in part$limits) {
      arms <- doubly_robust(y, arm, part$scores$fitted, part$scores$propensity)
      worst <- pmin(worst, change * (arms[, 2] - arms[, 1] - part$study$cost))
    }
  }
  worst
}
