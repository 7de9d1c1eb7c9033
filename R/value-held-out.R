# Honest means: no row is judged by a policy that was learned from it.

# The chance of treatment for each row, as a matrix. A fixed rule has one column. A policy that
# was learned on this study is learned again without each fold, and has one column for each.
held_out_actions <- function(decider, study, learned_here = TRUE) {
  if (!learned_here) return(matrix(study_actions(decider, study)))
  folds <- sort(unique(study$fold))
  progress <- progress_reporter("Cross-validating")
  vapply(folds, function(fold) {
    progress(mean(folds < fold))
    study_actions(refit(decider, study_rows(study, study$fold != fold)), study)
  }, numeric(study_size(study)))
}

# Each row's entry in the column that never saw it.
own_fold <- function(values, study) {
  if (ncol(values) == 1) return(values[, 1])
  values[cbind(seq_len(nrow(values)), match(study$fold, sort(unique(study$fold))))]
}

# What to average: each row is worth control * (its control score) + effect * (its effect score) +
# extra. `effect` has a column for each fold's policy.
new_estimand <- function(effect, control = 0, extra = 0) {
  list(effect = effect, control = control, extra = extra)
}

# The value of `actions`, or their gain over the actions `baseline`.
policy_estimand <- function(actions, baseline = NULL) {
  if (is.null(baseline)) return(new_estimand(actions, control = 1))
  folds <- max(ncol(actions), ncol(baseline))
  new_estimand(matrix(actions, nrow(actions), folds) - as.vector(baseline))
}

average_effect <- function(study) new_estimand(matrix(1, study_size(study)))

# The estimand's mean and interval, on the outcome's own sign. `members` picks the rows; it may
# have a column for each fold's policy.
held_out_mean <- function(study, scores, estimand, level = 0.95, members = TRUE) {
  folds <- max(ncol(estimand$effect), NCOL(members))
  by_fold <- function(values) matrix(values, study_size(study), folds)
  values <- by_fold(
    estimand$control * scores$control + estimand$effect * scores$effect + estimand$extra
  )
  members <- by_fold(members)
  rows <- own_fold(members, study)
  shares <- study$weights / sum(study$weights[rows])
  mean <- mean_with_error(own_fold(values, study)[rows], shares[rows], study$cluster[rows])
  df <- min(mean$df, estimand_df(study, scores, estimand, shares * rows))
  shared <- fold_covariance(members * shares * (values - mean$estimate), study$cluster)
  std.error <- sqrt(mean$std.error^2 + shared)
  estimate <- study$sign * mean$estimate
  lean <- study$sign * unseen_score(study, scores, estimand, shares * rows)
  unseen <- c(min(lean, 0), max(lean, 0))
  bias <- study$sign * sum((shares * rows) * (
    estimand$control * scores$control_bias + own_fold(estimand$effect, study) * scores$effect_bias
  ))
  limits <- estimate + unseen - c(max(bias, 0), min(bias, 0)) +
    c(-1, 1) * stats::qt((1 + level) / 2, df) * sqrt(std.error^2 + unseen^2)
  list(estimate = estimate, std.error = std.error, conf.low = limits[1], conf.high = limits[2])
}

# The most degrees of freedom that the units which carry the estimand allow.
estimand_df <- function(study, scores, estimand, shares) {
  if (!has_uneven_units(study)) return(Inf)
  arms <- arm_loads(study, scores$propensity)
  effect <- own_fold(estimand$effect, study)
  loads <- abs(effect) * arms$treated + abs(estimand$control - effect) * arms$control
  loads <- cluster_sums(shares * loads, study$cluster)
  if (any(loads > 0)) design_df(sum(loads^2), sum(loads^4), length(loads)) else Inf
}

# If a rare, large score happens not to show, the mean and its standard error both miss it. So the
# interval's skewed side allows for one more, of size E[noise^3] / E[noise^2], where any unit might
# have had any unit's residual and either arm. This is zero for symmetric noise.
unseen_score <- function(study, scores, estimand, shares) {
  residual <- unit_residuals(scores$residual, study)
  chance <- unit_means(scores$propensity, study)
  on_treated <- cluster_sums(shares * own_fold(estimand$effect, study), study$cluster)
  on_control <- estimand$control * cluster_sums(shares, study$cluster) - on_treated
  moment <- function(k) {
    sum(residual^k) * sum(on_treated^k / chance^(k - 1) + on_control^k / (1 - chance)^(k - 1))
  }
  spread <- moment(2)
  if (isTRUE(spread > 0)) moment(3) / spread else 0
}

# Each fold's noise shapes the policies that judge the others, so the folds' means are correlated.
# By Efron and Stein's inequality, the covariance that this adds is at most the sum of squares of
# each unit's contribution across the folds' policies. It is zero when they all agree.
fold_covariance <- function(contributions, cluster) {
  contributions <- cluster_sums(contributions, cluster)
  sum((contributions - rowMeans(contributions))^2)
}
