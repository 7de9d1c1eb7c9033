# The history's outcome model, r_h, and the experiment's scores that start from it.

# Every historical row corrects r_h through its residual, so more training rows add only time.
max_regression_rows <- 100000

# An arm with more units than r_h has training rows learns the outcome at least as well alone.
can_learn_from_history <- function(study) {
  min(tabulate(study_units(study)$arm + 1, 2)) <= max_regression_rows
}

# r_h on each sample: cross-fitted on the history, and the folds' average on the experiment.
historical_regression <- function(study, history, designs) {
  units <- count_units(history)
  count <- if (units < 1000) min(5, units) else 2
  fold <- deal_folds(history, count)
  training <- function(rows) sampled_rows(history, max_regression_rows, rows)
  fitted <- cross_fit(
    study$learner, designs[[2]], history$y, history$weights, history$cluster, fold, training,
    new = designs[[1]]
  )
  list(fitted$new, fitted$own)
}

# Scores whose outcome models start from the historical prediction and learn what it misses, mixed
# with the study's own. Any mix is unbiased, and a history that predicts nothing gets no part in
# it. Each cluster's mix is the one that gives the other clusters the least variance.
prognostic_scores <- function(terms, prediction) {
  scores <- terms$scores
  helped <- study_scores(terms$study, scores$method, debias = TRUE, offset = prediction)
  sample <- terms$experiment
  change <- effect_scores(helped) - effect_scores(scores)
  change <- cluster_sums(sample$weight * (change - sum(sample$weight * change)), sample$cluster)
  gain <- -change * cluster_sums(sample$effect, sample$cluster)
  mix <- pmin(1, pmax(0, (sum(gain) - gain) / (sum(change^2) - change^2), na.rm = TRUE))
  if (!is.null(sample$cluster)) mix <- mix[sample$cluster]
  for (name in c("value", "residual", if (!is.null(helped$bias)) "bias")) {
    scores[[name]] <- scores[[name]] + mix * (helped[[name]] - scores[[name]])
  }
  scores
}
