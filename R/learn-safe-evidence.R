# What each part of the study says about leaving the baseline. A part is a list: its `study`, the
# baseline's `actions`, the outcome's `limits`, and all that study_scores() gives for its rows.

# Reads nothing of the other rows. Supplied scores were made from models that saw every outcome,
# so candidates learn from the package's own.
training_part <- function(study, rows, actions) {
  part <- study_rows(study, rows)
  if (!is.null(part$given_scores)) part$scores <- "dr"
  scores <- study_scores(part)
  scores$overlap <- scores$overlap & both_arms_seen(part)
  new_part(part, scores, actions[rows], outcome_limits(part))
}

# With known propensities, models from the training rows leave the test scores independent and
# unbiased. Estimated ones leave a bias, which shrinks when the models see more rows. With
# `rows = NULL` all rows are tested, and the models are cross-fitted.
testing_part <- function(study, rows, actions) {
  if (study$scores == "given") {
    # The guard needs outcome models, which a study fits beside supplied effects.
    study$given_scores <- study$given_scores %*% c(-1, 1)
    study$scores <- "effects"
  }
  limits <- outcome_limits(study)
  if (is.null(rows)) return(new_part(study, interval_scores(study), actions, limits))
  scores <- if (is.null(study$propensity)) {
    lapply(interval_scores(study), `[`, rows)
  } else {
    study_scores(study, rows, train = seq_along(actions)[-rows])
  }
  new_part(study_rows(study, rows), scores, actions[rows], limits)
}

new_part <- function(study, scores, actions, limits) {
  c(scores, list(study = study, actions = actions, limits = limits))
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
  seen <- ifelse(has_outcome(study)[blind], study$sign * study$y[blind], sum(part$limits) - unseen)
  worst <- towards_seen * (seen - unseen) - change[blind] * study$cost[blind]
  replace(gains, blind, pmin(worst, 0))
}

# What a change's mean gain may owe to the errors of estimated propensities, and to rows that hold
# none of an arm. If nothing bounds the harm on those rows, that is the whole gain.
gain_bias <- function(part, change) {
  study <- part$study
  loads <- change_loads(row_shares(study) * part$overlap * change)
  bias <- -model_bias(part, loads)[1]
  rows <- unrepresented(study, part, loads)
  if (!any(rows$control, rows$treated)) return(bias)
  bias <- bias + max(0, -sum(extrapolation(study, part, loads, rows, part$limits)[, 1]))
  gain <- mean_gain(part, change)
  if (is.null(untried_arm(study, part, loads, gain$std.error))) bias else max(bias, gain$estimate)
}

# Effect scores for a search, in which moving a row that lacks overlap never pays.
cautious_effect <- function(part, effect = part$effect) {
  direction <- 1 - 2 * (part$actions > abstain)
  cautious <- direction * row_gains(part, direction, effect)
  replace(cautious, !part$overlap & part$actions == abstain, 0)
}
