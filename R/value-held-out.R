# Honest means: no row is judged by a policy that was learned from it.

# The chance of treatment for each row, as a matrix. A fixed rule has one column. A policy that
# was learned on this study is learned again without each fold, and has one column for each.
held_out_actions <- function(decider, study, learned_here = TRUE) {
  if (!learned_here) return(matrix(study_actions(decider, study)))
  vapply(sort(unique(study$fold)), function(fold) {
    study_actions(refit(decider, study_rows(study, study$fold != fold)), study)
  }, numeric(study_size(study)))
}

# Each row's entry in the column that never saw it.
own_fold <- function(values, study) {
  if (ncol(values) == 1) return(values[, 1])
  values[cbind(seq_len(nrow(values)), match(study$fold, sort(unique(study$fold))))]
}

# The mean of `worth(actions)` over `rows`, with its interval, on the outcome's own sign.
held_out_mean <- function(study, actions, worth, level = 0.95, rows = TRUE) {
  values <- worth(actions)
  weights <- study$weights[rows]
  mean <- mean_with_error(own_fold(values, study)[rows], weights, study$cluster[rows])
  shared <- fold_covariance(values[rows, , drop = FALSE], weights, study$cluster[rows])
  std.error <- sqrt(mean$std.error^2 + shared)
  estimate <- study$sign * mean$estimate
  margin <- stats::qt((1 + level) / 2, mean$df) * std.error
  list(
    estimate = estimate, std.error = std.error,
    conf.low = estimate - margin, conf.high = estimate + margin
  )
}

# Each fold's noise shapes the policies that judge the others, so the folds' means are correlated.
# By Efron and Stein's inequality, the covariance that this adds is at most the sum of squares of
# each unit's contribution across the folds' policies. It is zero when they all agree.
fold_covariance <- function(values, weights, cluster) {
  contributions <- cluster_sums(values * (weights / sum(weights)), cluster)
  sum((contributions - rowMeans(contributions))^2)
}

# A worker has none of the workspace, so a user's learner takes along the objects that it names.
portable_study <- function(study) {
  if (!is.function(study$learner) || inherits(future::plan(), "sequential")) return(study)
  study$learner <- tryCatch(
    self_contained(study$learner, study$x$data),
    safepolicy_error = function(error) study$learner
  )
  study
}
