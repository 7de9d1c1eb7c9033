# A sample is the rows of a trial or of a history. A study is a sample with arms. Other layers never
# edit one: they ask here for some of its rows, or for the same rows under another goal.

new_sample <- function(x, y, outcome, weights, cluster = NULL, ...) {
  stopifnot(
    is.double(y), frame_size(x) == length(y), inherits(outcome, "safepolicy_outcome"),
    length(weights) == length(y), length(cluster) %in% c(0, length(y))
  )
  list(x = x, y = y, outcome = outcome, weights = weights, cluster = cluster, ...)
}

study_size <- function(sample) length(sample$y)

# Counted from 0. A history has only controls.
arms_of <- function(sample) sample$treated %||% numeric(study_size(sample))

study_rows <- function(sample, rows) {
  fields <- c(
    "y", "treated", "weights", "cluster", "lot", "fold", "cost", "propensity", "kept", "strata",
    "given_cluster", "response", "unseen"
  )
  for (field in fields) sample[field] <- list(sample[[field]][rows])
  sample["given_scores"] <- list(sample$given_scores[rows, , drop = FALSE])
  sample$weights <- sample$weights / mean(sample$weights)
  sample$x <- frame_rows(sample$x, rows)
  sample
}

with_lots <- function(sample) replace(sample, "lot", list(draw_lots(sample)))

# `sign` is 1 where a higher outcome is better, and -1 where a lower one is.
with_goal <- function(study, sign, cost = study$cost) {
  study$outcome$sign <- sign
  study$cost[] <- cost
  study
}

with_outcome_range <- function(study, range) {
  if (!is.null(range)) study$outcome$range <- check_outcome_range(range, study$y)
  study
}

# Two studies of the same rows can deal them into different folds, so one's folds serve both.
with_same_folds <- function(study, other) replace(study, "fold", other["fold"])

# Adds the covariates that a policy reads.
with_covariates_of <- function(study, policy) {
  replace(study, "x", list(frame_with(study$x, policy$specs)))
}
