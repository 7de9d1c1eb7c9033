# Honest means: no row is judged by a policy that was learned from it.

# The policy learned again without each of the study's folds, as rules.
fold_policies <- function(policy, study) {
  folds <- sort(unique(study$fold))
  progress <- progress_reporter("Cross-validating")
  lapply(folds, function(fold) {
    progress(mean(folds < fold))
    again <- refit(policy, study_rows(study, study$fold != fold))
    if (inherits(again, "safe_policy")) again <- with_verdict_of(policy, again, study)
    unclass(again)[c("rule", "fallback", "specs")]
  })
}

# The chance of treatment for each row, with a column for each of `deciders`.
action_matrix <- function(deciders, study) {
  vapply(deciders, study_actions, numeric(study_size(study)), study = study)
}

held_out_actions <- function(policy, study) action_matrix(fold_policies(policy, study), study)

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
  if (!any(rows)) return(new_interval(NA_real_, NA_real_, NA_real_))
  shares <- study$weights / sum(study$weights[rows])
  mean <- mean_with_error(own_fold(values, study)[rows], shares[rows], study$cluster[rows])
  shared <- fold_covariance(members * shares * (values - mean$estimate), study$cluster)
  std.error <- sqrt(mean$std.error^2 + shared)
  loads <- estimand_loads(study, estimand, rows * shares)
  terms <- limit_terms(study, scores, own_fold(values, study), loads, rows, shared)
  limits <- if (isTRUE(attr(scores, "is_confounded"))) c(-Inf, Inf) else limits_at(terms, level)
  new_interval(study$sign * mean$estimate, std.error, study$sign * c(limits, mean$estimate))
}

# For each arm, the weight of each row's score in the estimate.
estimand_loads <- function(study, estimand, shares) {
  on_treated <- shares * own_fold(estimand$effect, study)
  list(control = shares * estimand$control - on_treated, treated = on_treated)
}

change_loads <- function(change) list(control = -change, treated = change)

# The few numbers that give limits at any level for the mean of `values` over `rows`, with all that
# value-allowances.R adds. Values, gains and an experiment's own effect in borrow_ate() share them.
limit_terms <- function(study, scores, values, loads, rows = TRUE, added_variance = 0) {
  bounded <- bounded_rows(study, scores, loads)
  ends <- bounded_means(study, scores, values, loads, bounded, rows)
  shares <- rows * study$weights / sum(study$weights[rows])
  totals <- cluster_sums(shares * (values - sum(shares * values)), study$cluster)
  inflation <- sum((arm_inflation(study, scores$propensity) * totals)^2) / sum(totals^2)
  variance <- max(1, inflation, na.rm = TRUE) * ends$std.error^2 + added_variance
  estimated <- Map(function(load, bounded) load * !bounded, loads, bounded)
  skew <- unseen_score(study, scores, estimated)
  unseen <- pmax(unseen_variance(study, scores, estimated, variance) - skew^2, 0)
  # By Satterthwaite's formula, in which what the skewness has not allowed for is one more term.
  df <- (variance + unseen)^2 / (variance^2 / ends$df + unseen^2 / 2)
  list(
    centre = ends$estimate + model_bias(scores, loads), skew = skew,
    error = sqrt(variance + skew^2 + unseen),
    df = pmin(df, count_units(study) - 1, loads_df(study, scores, loads), na.rm = TRUE),
    second = sum(totals^2), third = if (is.null(two_levels(study$y))) clear_third(totals) else 0
  )
}

limits_at <- function(terms, level) {
  terms$centre + c(-1, 1) * stats::qt((1 + level) / 2, terms$df) * terms$error +
    range(terms$skew, cornish_fisher(terms$third, terms$second, level))
}

# mean_with_error() for the lower and the upper end, where the `bounded` rows take their bounds.
bounded_means <- function(study, scores, values, loads, bounded, rows = TRUE) {
  shares <- study$weights / sum(study$weights[rows])
  mean_of <- function(values) mean_with_error(values[rows], shares[rows], study$cluster[rows])
  if (!any(bounded$control, bounded$treated)) return(lapply(mean_of(values), rep, 2))
  bounds <- values + extrapolation(study, scores, loads, bounded) / shares
  Map(c, mean_of(bounds[, 1]), mean_of(bounds[, 2]))
}

new_interval <- function(estimate, std.error, limits) {
  list(estimate = estimate, std.error = std.error, conf.low = min(limits), conf.high = max(limits))
}

# The most degrees of freedom that the units which carry the estimand allow.
loads_df <- function(study, scores, loads) {
  if (!has_uneven_units(study)) return(Inf)
  arms <- arm_loads(study, scores$propensity)
  noise <- abs(loads$treated) * arms$treated + abs(loads$control) * arms$control
  noise <- cluster_sums(noise, study$cluster)
  if (any(noise > 0)) design_df(sum(noise^2), sum(noise^4), length(noise)) else Inf
}

# Each fold's noise shapes the policies that judge the others, so the folds' means are correlated.
# By Efron and Stein's inequality, the covariance that this adds is at most the sum of squares of
# each unit's contribution across the folds' policies. It is zero when they all agree.
fold_covariance <- function(contributions, cluster) {
  contributions <- cluster_sums(contributions, cluster)
  sum((contributions - rowMeans(contributions))^2)
}
