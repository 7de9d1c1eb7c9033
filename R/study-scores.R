# Scores: for each row and arm, a number whose mean is that arm's mean outcome.

# Estimated propensities, as fractions of an arm's share of the rows.
propensity_floor <- 0.02
overlap_floor <- 0.1

# One value for each of `rows`, signed so that higher is better, and net of cost. Nuisance models
# are cross-fitted within `rows`, or, given `train`, see those rows alone. Scores for an interval
# or a test ask to `debias`: they trade a little variance for less bias, and come with an
# estimate of the bias that is left.
study_scores <- function(study, rows = NULL, train = NULL, debias = FALSE) {
  part <- if (is.null(rows)) study else study_rows(study, rows)
  if (!is.null(part$response) && is.null(train)) check_outcomes_in_folds(part)
  if (!is.null(train)) train <- nuisance_view(study_rows(study, train))
  fits <- nuisance_fits(nuisance_view(part), train, debias)
  chance <- study_propensity(part, fits$propensity)
  fitted <- fits$outcomes %||% rep(list(numeric(study_size(part))), 2)
  if (!is.null(part$unseen)) chance$overlap <- chance$overlap & !part$unseen
  part$y <- completed_outcome(part, fitted)
  if (!is.null(fits$outcomes)) fitted <- stratum_adjusted(part, fitted)
  arms <- arm_scores(part, fitted, chance$propensity)
  control <- part$sign * arms$control
  treated <- part$sign * arms$treated - part$cost
  c(chance, leftover_bias(part, fits$covariances, chance$propensity), list(
    control = control, treated = treated, effect = treated - control,
    residual = part$sign * residuals_of(part, fitted),
    fitted_control = part$sign * fitted[[1]], fitted_treated = part$sign * fitted[[2]] - part$cost
  ))
}

# The study as the models of the arm and the outcome see it.
nuisance_view <- function(study) {
  study$weights <- outcome_weights(study)
  with_design(study)
}

residuals_of <- function(study, fitted) {
  study$y - fitted[[1]] - study$treated * (fitted[[2]] - fitted[[1]])
}

# A score's bias is the product of two models' errors, over its arm's propensity. The jackknife
# overstates their covariance, most of all when each fold finds other patterns, which is also when
# the most is missed. Without covariances both biases are NULL, and so sum to zero.
leftover_bias <- function(study, covariances, propensity) {
  if (is.null(covariances)) return(NULL)
  list(
    control_bias = -study$sign * covariances[[1]] / (1 - propensity),
    treated_bias = study$sign * covariances[[2]] / propensity
  )
}

arm_scores <- function(study, fitted, propensity) {
  given <- study$given_scores
  if (study$scores == "given") return(list(control = given[, 1], treated = given[, 2]))
  arms <- doubly_robust(study$y, study$treated, fitted, propensity)
  if (study$scores == "effects") arms$treated <- arms$control + given[, 1]
  arms
}

doubly_robust <- function(y, treated, fitted, propensity) {
  list(
    control = fitted[[1]] + (1 - treated) * (y - fitted[[1]]) / (1 - propensity),
    treated = fitted[[2]] + treated * (y - fitted[[2]]) / propensity
  )
}

study_propensity <- function(study, estimated) {
  if (!is.null(study$propensity)) {
    return(list(propensity = study$propensity, overlap = rep(TRUE, study_size(study))))
  }
  share <- stats::weighted.mean(study$treated, study$weights)
  chance <- calibrated(estimated, study$treated, study$weights, study$cluster)
  list(
    propensity = pmin(pmax(chance, propensity_floor * share), 1 - propensity_floor * (1 - share)),
    overlap = chance >= overlap_floor * share & 1 - chance >= overlap_floor * (1 - share)
  )
}

# In a small sample a model can find a pattern in the arms by chance, and one propensity near 0 then
# swamps an estimate. So each moves towards the overall share as far as the held-out events ask.
calibrated <- function(chance, event, weights, cluster) {
  share <- stats::weighted.mean(event, weights)
  log_odds <- matrix(stats::qlogis(pmin(pmax(chance, 1e-4), 1 - 1e-4)))
  model <- fit_learner("linear", log_odds, event, weights, cluster)
  pmin(pmax(predict_learner(model, log_odds), pmin(chance, share)), pmax(chance, share))
}
