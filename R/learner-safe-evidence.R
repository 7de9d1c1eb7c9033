# What each part of the study says about leaving the baseline. A part is a list: its `study`, the
# baseline's `actions`, and for each row its `effect` score, `propensity`, `residual` and `overlap`.

# Reads nothing of the other rows. Supplied scores were made from models that saw every outcome,
# so candidates learn from the package's own.
training_part <- function(study, rows, actions, outcome_range) {
  part <- study_rows(study, rows)
  if (!is.null(part$given_scores)) part$scores <- "dr"
  scores <- study_scores(part)
  scores$overlap <- scores$overlap & both_arms_seen(part)
  new_part(part, scores, actions[rows], outcome_range %||% range(part$y))
}

# With known propensities, models from the training rows leave the test scores independent and
# unbiased. Estimated ones leave a bias, which shrinks when the models see more rows. IPW scores
# would carry the whole error of estimated propensities, which no standard error shows.
testing_part <- function(study, rows, actions, outcome_range) {
  own <- study
  if (!is.null(study$given_scores) || is.null(study$propensity)) own$scores <- "dr"
  scores <- if (is.null(study$propensity)) {
    lapply(study_scores(own, debias = TRUE), `[`, rows)
  } else {
    study_scores(own, rows, train = seq_along(actions)[-rows])
  }
  scores$overlap <- scores$overlap & both_arms_seen(study)[rows]
  part <- study_rows(study, rows)
  if (!is.null(part$given_scores)) scores$effect <- supplied_effect(part)
  new_part(part, scores, actions[rows], outcome_range %||% range(study$y))
}

supplied_effect <- function(study) {
  contrast <- if (study$scores == "given") c(-1, 1) else 1
  study$sign * drop(study$given_scores %*% contrast) - study$cost
}

new_part <- function(study, scores, actions, outcome_range) {
  fitted <- cbind(scores$fitted_control, scores$fitted_treated + study$cost)
  c(scores[c("effect", "propensity", "overlap")], list(
    study = study, actions = actions, fitted = fitted, limits = sort(study$sign * outcome_range),
    residual = study$sign * study$y - fitted[cbind(seq_along(actions), study$treated + 1)]
  ))
}

# Each row's gain when its chance of treatment moves by `change`. Without overlap, the outcome
# that was not seen is taken at its worst (Manski's bound), and the row can only count against.
row_gains <- function(part, change, effect = part$effect) {
  gains <- change * effect
  blind <- which(!part$overlap)
  if (length(blind) == 0) return(gains)
  study <- part$study
  towards_seen <- change[blind] * (2 * study$treated[blind] - 1)
  unseen <- part$limits[1 + (towards_seen > 0)]
  worst <- towards_seen * (study$sign * study$y[blind] - unseen) - change[blind] * study$cost[blind]
  replace(gains, blind, pmin(worst, 0))
}

# Effect scores for a search, in which moving a row that lacks overlap never pays.
cautious_effect <- function(part, effect = part$effect) {
  direction <- 1 - 2 * (part$actions > abstain)
  cautious <- direction * row_gains(part, direction, effect)
  replace(cautious, !part$overlap & part$actions == abstain, 0)
}
