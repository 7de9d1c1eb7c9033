# What an interval allows for besides sampling error: skewness, the models' bias, and scores that
# the data only bound. Higher is better, and pairs are for the lower and the upper limit.

noise_residuals <- function(study, scores) {
  residual <- scores$residual - mean(study$weights * scores$residual)
  if (is.null(study$strata)) residual else residual - stratum_level(study, residual)
}

# If a rare, large score happens not to show, the mean and its standard error both miss it. So the
# skewed side allows for one more, of size E[noise^3] / E[noise^2], where any unit might have had
# any unit's residual and either arm. This is zero for symmetric noise.
unseen_score <- function(study, scores, contrast) {
  residual <- unit_residuals(noise_residuals(study, scores), study)
  propensity <- unit_means(scores$propensity, study)
  factors <- cluster_sums(contrast, study$cluster) / propensity
  moment <- function(k) sum(residual^k) * sum(propensity * factors^k)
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

model_bias <- function(scores, contrast) range(0, -sum(contrast * scores$bias))

# The variance to add on each side for one harmful score that did not show, sized as in the safety
# test. It counts by its share of the whole: fully if no event was seen, which gives about the mid-p
# limits of a Poisson count, and hardly at all where many units carry the variance.
unseen_variance <- function(study, scores, contrast, variance) {
  residual <- noise_residuals(study, scores)
  units <- assigned_units(study)
  harms <- function(harm, contrast) c(harm(contrast), harm(-contrast))
  totals <- redrawn_harm(residual, scores$propensity, study$weights, units)
  harm <- harms(totals, contrast / study$weights)
  if (has_uneven_units(study)) {
    # A large unit's total is too much for a small unit, and a small one's mean for a large one.
    rows <- list(weights = study$weights, cluster = units)
    by_unit <- lapply(list(residual, scores$propensity), unit_means, rows)
    means <- redrawn_harm(by_unit[[1]], by_unit[[2]], rep(1, length(by_unit[[1]])), NULL)
    harm <- pmin(harm, harms(means, cluster_sums(contrast, units)))
  }
  ifelse(harm > 0, harm^4 / (variance + harm^2), 0)
}

# A unit of an arm stands for others whose contrast, over their propensity, is at most this many
# times its own.
max_stand_in_ratio <- 4

# For each arm, the rows that no unit of that arm stands for: all of them if the estimate holds none
# of the arm, and otherwise those with a far smaller propensity or a far larger weight.
unrepresented <- function(study, scores, contrast, units = assigned_units(study)) {
  size <- abs(contrast) / scores$propensity
  if (!is.null(units)) size <- apply(size, 2, group_totals, units)
  seen <- size * by_arm(study$treated) * has_outcome(study)
  largest <- vapply(seq_len(ncol(seen)), function(arm) max(seen[, arm]), numeric(1))
  size > rep(max_stand_in_ratio * largest, each = nrow(size))
}

# The scores that the data only bound.
bounded_rows <- function(study, scores, contrast) {
  unrepresented(study, scores, contrast) | !scores$overlap
}

# What each row adds to the estimate's lower and upper end if the scores in `contrast` are bounded.
# With w = 1{arm} / c, the mean of limit + w (y - limit) bounds the arm's outcome for any c above
# the true propensity; c = 1 is Manski's bound. The floor of overlap is such a c, where an estimated
# propensity is not: by that, two or three rows at its edge would stand for a whole group.
extrapolation <- function(study, scores, contrast, limits = outcome_limits(study)) {
  weights <- inverse_weights(study, pmax(scores$propensity, overlap_floors(study)))
  vapply(1:2, function(end) {
    limit <- limits[ifelse(contrast > 0, end, 3 - end)]
    bound <- limit + weights * (study$outcome$sign * study$y - limit)
    rowSums(contrast * (bound - arm_costs(study) - scores$value))
  }, numeric(study_size(study)))
}

# Where arms were assigned by cluster, a cluster with none like it in an arm is bounded by the means
# of the others, and not by their most extreme row.
unit_limits <- function(study) {
  units <- list(weights = outcome_weights(study), cluster = assigned_units(study))
  if (is.null(units$cluster) || !is.null(study$outcome$range)) return(outcome_limits(study))
  range(unit_means(study$outcome$sign * study$y, units), na.rm = TRUE)
}

# The outcomes that were seen do not limit those of an arm that was not. So if the range is unknown,
# and rows that hold none of an arm could move the estimate by over `margin` even within the range
# seen, the data cannot answer. This describes those rows, or is NULL. A heavy weight is no such
# case, since other rows of the same kind took the arm.
untried_arm <- function(study, scores, contrast, margin) {
  if (has_known_range(study)) return(NULL)
  rows <- unrepresented(study, scores, contrast / study$weights, units = NULL) & scores$overlap
  if (!any(rows)) return(NULL)
  shift <- max(abs(colSums(extrapolation(study, scores, contrast * rows))))
  if (!isTRUE(shift > margin)) return(NULL)
  arm <- which.max(colSums(rows))
  propensity <- scores$propensity[rows[, arm], arm]
  list(label = study$labels[arm], count = length(propensity), propensity = mean(propensity))
}

# Refuses an estimate whose interval would owe more to an untried arm than to sampling error. It
# only warns for a policy that changes from fold to fold, since the user did not choose its rows.
check_answerable <- function(study, scores, contrasts, std.error) {
  check_no_dominant_weight(study)
  contrast <- row_shares(study) * out_of_fold(contrasts, study)
  found <- untried_arm(study, scores, contrast, std.error)
  if (is.null(found)) return(invisible())
  problem <- c(
    "The estimate rests on {found$count} row{?s}, with none seen in the arm {.val {found$label}}.",
    x = "Their propensity for it is about {signif(found$propensity, 2)}; its effect is unknown.",
    i = "Give {.fn policy_study} an {.arg outcome_range} for bounds, or leave those rows out."
  )
  is_small <- is.null(untried_arm(study, scores, contrast, 2 * std.error))
  if (length(contrasts) == 1 && !is_small) refuse(problem)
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
