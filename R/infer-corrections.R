# What an interval allows for besides sampling error. Each function gives how far the truth may lie
# below and above the estimate, where higher is better. `loads` has, for each arm, the weight of
# each row's score in the estimate.

# If a rare, large score happens not to show, the mean and its standard error both miss it. So the
# skewed side allows for one more, of size E[noise^3] / E[noise^2], where any unit might have had
# any unit's residual and either arm. This is zero for symmetric noise.
unseen_score <- function(study, scores, loads) {
  residual <- unit_residuals(scores$residual, study)
  chance <- unit_means(scores$propensity, study)
  loads <- lapply(loads, cluster_sums, study$cluster)
  moment <- function(k) {
    sum(residual^k) *
      sum(loads$treated^k / chance^(k - 1) + loads$control^k / (1 - chance)^(k - 1))
  }
  spread <- moment(2)
  range(0, if (isTRUE(spread > 0)) moment(3) / spread)
}

# How far the skewness of a studentised mean moves its limits (Hall, 1992), from its third moment.
cornish_fisher <- function(third, variance, level) {
  if (variance == 0) return(0)
  skewness <- max(-1, min(1, third / variance^1.5))
  skewness * sqrt(variance) * (2 * stats::qnorm((1 + level) / 2)^2 + 1) / 6
}

# The sum of cubes, less two of the standard errors that it has for normal totals.
clear_third <- function(totals) {
  third <- sum(totals^3)
  sign(third) * max(0, abs(third) - 2 * sqrt(6) * sum(totals^2)^1.5 / length(totals))
}

model_bias <- function(scores, loads) {
  range(0, -sum(loads$control * scores$control_bias, loads$treated * scores$treated_bias))
}

# The variance to add on each side for one harmful score that did not show, sized as in the safety
# test. It counts by its share of the whole: fully if no event was seen, which gives about the mid-p
# limits of a Poisson count, and hardly at all where many units carry the variance.
unseen_variance <- function(study, scores, loads, variance) {
  residual <- scores$residual - mean(study$weights * scores$residual)
  if (!is.null(study$strata)) residual <- residual - stratum_level(study, residual)
  units <- assigned_units(study)
  harms <- function(harm, loads) c(harm(loads), harm(lapply(loads, `-`)))
  totals <- redrawn_harm(residual, scores$propensity, study$weights, units)
  harm <- harms(totals, lapply(loads, `/`, study$weights))
  if (has_uneven_units(study)) {
    # A large unit's total is too much for a small unit, and a small one's mean for a large one.
    rows <- list(weights = study$weights, cluster = units)
    by_unit <- lapply(list(residual, scores$propensity), unit_means, rows)
    means <- redrawn_harm(by_unit[[1]], by_unit[[2]], rep(1, length(by_unit[[1]])), NULL)
    harm <- pmin(harm, harms(means, lapply(loads, cluster_sums, units)))
  }
  ifelse(harm > 0, harm^4 / (variance + harm^2), 0)
}

# A unit of an arm stands for others whose load, over their chance of the arm, is at most this many
# times its own.
max_stand_in_ratio <- 4

# For each arm, the rows that no unit of that arm stands for: all of them if the estimate holds none
# of the arm, and otherwise those with a far smaller propensity or a far larger weight.
unrepresented <- function(study, scores, loads, units = assigned_units(study)) {
  chances <- list(control = 1 - scores$propensity, treated = scores$propensity)
  lapply(c(control = "control", treated = "treated"), function(arm) {
    size <- abs(loads[[arm]]) / chances[[arm]]
    if (!is.null(units)) size <- group_totals(size, units)
    in_arm <- has_outcome(study) & study$treated == (arm == "treated")
    size > max_stand_in_ratio * max(0, size[in_arm])
  })
}

# For each arm, the rows whose outcome the data only bound.
bounded_rows <- function(study, scores, loads) {
  lapply(unrepresented(study, scores, loads), `|`, !scores$overlap)
}

# What each of the `bounded` rows adds to the estimate's lower and upper end, as two columns. With
# w = 1{arm} / c, the mean of limit + w (y - limit) bounds the arm's outcome for any c above the
# true propensity; c = 1 is Manski's bound. The floor of overlap is such a c, where an estimated
# propensity is not: by that, two or three rows at its edge would stand for a whole group.
extrapolation <- function(study, scores, loads, bounded, limits = outcome_limits(study)) {
  shifts <- matrix(0, study_size(study), 2)
  share <- stats::weighted.mean(study$treated, study$weights)
  floored <- pmin(pmax(scores$propensity, overlap_floor * share), 1 - overlap_floor * (1 - share))
  weights <- arm_loads(study, floored)
  outcomes <- list(control = scores$control, treated = scores$treated + study$cost)
  for (arm in names(loads)) {
    rows <- which(bounded[[arm]])
    load <- loads[[arm]][rows]
    for (end in 1:2) {
      limit <- limits[ifelse(load > 0, end, 3 - end)]
      bound <- limit + weights[[arm]][rows] * (study$sign * study$y[rows] - limit)
      shifts[rows, end] <- shifts[rows, end] + load * (bound - outcomes[[arm]][rows])
    }
  }
  shifts
}

# The outcomes that were seen do not limit those of an arm that was not. So if the range is unknown,
# and rows that hold none of an arm could move the estimate by over `margin` even within the range
# seen, the data cannot answer. This describes those rows, or is NULL. A heavy weight is no such
# case, since other rows of the same kind took the arm.
untried_arm <- function(study, scores, loads, margin) {
  if (!is.null(study$outcome_range %||% two_levels(study$y))) return(NULL)
  rows <- unrepresented(study, scores, lapply(loads, `/`, study$weights), units = NULL)
  rows <- lapply(rows, `&`, scores$overlap)
  counts <- vapply(rows, sum, numeric(1))
  if (all(counts == 0)) return(NULL)
  reach <- max(abs(colSums(extrapolation(study, scores, loads, rows))))
  if (!isTRUE(reach > margin)) return(NULL)
  arm <- which.max(counts)
  chance <- mean(scores$propensity[rows[[arm]]])
  list(label = study$labels[arm], count = counts[[arm]], chance = c(1 - chance, chance)[arm])
}

# Refuses an estimate whose interval would owe more to an untried arm than to sampling error. It
# only warns for a policy that changes from fold to fold, since the user did not choose its rows.
check_answerable <- function(study, scores, estimand, std.error) {
  check_no_dominant_weight(study)
  loads <- estimand_loads(study, estimand, row_shares(study))
  found <- untried_arm(study, scores, loads, std.error)
  if (is.null(found)) return(invisible())
  problem <- c(
    "The estimate rests on {found$count} row{?s}, with none seen in the arm {.val {found$label}}.",
    x = "Their propensity for it is about {signif(found$chance, 2)}; what it would do is unknown.",
    i = "Give {.fn policy_study} an {.arg outcome_range} for bounds, or leave those rows out."
  )
  is_small <- is.null(untried_arm(study, scores, loads, 2 * std.error))
  if (ncol(estimand$effect) == 1 && !is_small) refuse(problem)
  caution(c(problem, i = "The interval assumes that their outcomes lie within those seen."))
}

check_no_dominant_weight <- function(study) {
  share <- max(row_shares(study))
  if (share < 0.5) return(invisible())
  refuse(c(
    "One of the {.arg weights} is {signif(100 * share, 3)}% of their total.",
    x = "The estimate would rest on {describe_rows(study$kept[which.max(study$weights)])} alone.",
    i = "If it is a code for a missing weight, correct it. Otherwise trim the weights."
  ))
}
