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
  fitted <- list(0, history$y)
  for (k in seq_len(count)) {
    held <- fold == k
    rows <- sampled_rows(history, max_regression_rows, which(!held))
    weights <- replace(numeric(length(held)), rows, history$weights[rows])
    model <- fit_learner(study$learner, designs[[2]], history$y, weights, history$cluster)
    fitted[[1]] <- fitted[[1]] + predict_learner(model, designs[[1]]) / count
    fitted[[2]][held] <- predict_learner(model, designs[[2]][held, , drop = FALSE])
  }
  fitted
}

# Scores whose outcome models start from the historical prediction and learn what it misses, mixed
# with the study's own. Any mix is unbiased, and a history that predicts nothing gets no part in
# it. Each cluster's mix is the one that gives the other clusters the least variance.
prognostic_scores <- function(terms, prediction) {
  rest <- terms$study
  rest$y <- rest$y - prediction
  helped <- study_scores(rest, debias = TRUE)
  helped[c("control", "treated")] <- lapply(helped[c("control", "treated")], `+`, prediction)
  scores <- terms$scores
  sample <- terms$experiment
  change <- helped$treated - helped$control - (scores$treated - scores$control)
  change <- cluster_sums(sample$weight * (change - sum(sample$weight * change)), sample$cluster)
  gain <- -change * cluster_sums(sample$effect, sample$cluster)
  mix <- pmin(1, pmax(0, (sum(gain) - gain) / (sum(change^2) - change^2), na.rm = TRUE))
  if (!is.null(sample$cluster)) mix <- mix[sample$cluster]
  for (name in grep("^(control|treated|residual)", names(helped), value = TRUE)) {
    scores[[name]] <- scores[[name]] + mix * (helped[[name]] - scores[[name]])
  }
  scores
}
