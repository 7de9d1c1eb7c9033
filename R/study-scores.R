# Scores: for each row and arm, a number whose mean is that arm's mean outcome.

# Estimated propensities, as fractions of an arm's share of the rows.
propensity_floor <- 0.02
overlap_floor <- 0.1

# All but `residual` have a row for each row and a column for each arm. They are signed so that
# higher is better, and `value` is net of cost. `bias` is NULL where none is expected. `method` is
# how the scores were made.
new_scores <- function(value, fitted, propensity, overlap, residual, bias, method) {
  stopifnot(
    is.matrix(value), dim(fitted) == dim(value), dim(propensity) == dim(value),
    dim(overlap) == dim(value), dim(bias) == dim(value), length(residual) == nrow(value)
  )
  structure(c(as.list(environment()), is_confounded = FALSE), class = "safepolicy_scores")
}

score_rows <- function(scores, rows) {
  for (name in c("value", "fitted", "propensity", "overlap", "bias")) {
    scores[name] <- list(scores[[name]][rows, , drop = FALSE])
  }
  replace(scores, "residual", list(scores$residual[rows]))
}

# The rows of `first` and then of `second`, put in the order `rows`.
bind_scores <- function(first, second, rows) {
  for (name in c("value", "fitted", "propensity", "overlap", "residual")) {
    second[[name]] <- (if (is.matrix(first[[name]])) rbind else c)(first[[name]], second[[name]])
  }
  score_rows(second, rows)
}

has_overlap <- function(scores) scores$overlap[, 1] & scores$overlap[, 2]

effect_scores <- function(scores) scores$value[, 2] - scores$value[, 1]

# A column for each arm, from the probability of the treated one.
by_arm <- function(treated) cbind(1 - treated, treated, deparse.level = 0)

# Nuisance models are cross-fitted, or, given the study `train`, see its rows alone. They learn what
# `offset` leaves of the outcome. Scores for an interval or a test ask to `debias`: they trade a
# little variance for less bias, and come with an estimate of the bias that is left.
study_scores <- function(study, method = study$scores, train = NULL, debias = FALSE,
                         learner = study$learner, offset = 0) {
  study[c("scores", "learner", "y")] <- list(method, learner, study$y - offset)
  if (!is.null(study$response) && is.null(train)) check_outcomes_in_folds(study)
  models <- study_models(study, train, debias)
  study$y <- completed_outcome(study, models$fitted)
  fitted <- models$fitted
  if (needs_outcome_models(study)) fitted <- stratum_adjusted(study, fitted)
  sign <- study$outcome$sign
  new_scores(
    value = sign * (arm_scores(study, fitted, models$propensity) + offset) - arm_costs(study),
    fitted = sign * (fitted + offset), propensity = models$propensity,
    overlap = models$overlap & !(study$unseen %||% FALSE),
    residual = sign * residuals_of(study, fitted),
    bias = if (!is.null(models$bias)) sign * models$bias, method = method
  )
}

# The nuisance models' `propensity`, `overlap`, `fitted` outcomes and `bias`, a column for each arm.
study_models <- function(study, train, debias) {
  fits_response <- debias && study$scores == "dr" && identical(study$learner, "additive") &&
    isTRUE(study$models_response)
  fits <- if (!fits_response || is.null(study$propensity)) {
    nuisance_fits(nuisance_view(study), if (!is.null(train)) nuisance_view(train), debias)
  }
  models <- study_propensity(study, fits$propensity)
  models$propensity <- by_arm(models$propensity)
  if (fits_response) return(c(models, response_fits(study)))
  c(models, list(
    fitted = if (is.null(fits$outcomes)) 0 * models$propensity else do.call(cbind, fits$outcomes),
    bias = leftover_bias(fits$covariances, models$propensity)
  ))
}

arm_costs <- function(study) cbind(0, study$cost, deparse.level = 0)

# The study as the models of the arm and the outcome see it.
nuisance_view <- function(study) {
  study$weights <- outcome_weights(study)
  with_design(study)
}

residuals_of <- function(study, fitted) study$y - rowSums(by_arm(study$treated) * fitted)

# A score's bias is the product of two models' errors, over its arm's propensity. The jackknife
# overstates their covariance, most of all when each fold finds other patterns, which is also when
# the most is missed. The covariances are with the probability of the treated arm.
leftover_bias <- function(covariances, propensity) {
  if (!is.null(covariances)) cbind(-covariances[[1]], covariances[[2]]) / propensity
}

# With the method "effects", only the difference of the arms' scores is taken as given.
arm_scores <- function(study, fitted, propensity) {
  given <- study$given_scores
  if (study$scores == "given") return(given)
  scores <- doubly_robust(study$y, study$treated, fitted, propensity)
  if (study$scores != "effects") return(scores)
  cbind(scores[, 1], scores[, 1] + if (ncol(given) == 2) given[, 2] - given[, 1] else given[, 1])
}

doubly_robust <- function(y, treated, fitted, propensity) {
  fitted + by_arm(rep_len(treated, nrow(fitted))) * (y - fitted) / propensity
}

# Whether each row's propensity is over the floor, by the additive learner and with no outcome.
has_estimated_overlap <- function(study) {
  study <- within_sites(with_design(replace(study, "learner", "additive")))
  check_arms_in_folds(study$treated, study$fold, study$labels)
  has_overlap(study_propensity(study, nuisance_regression(study, NULL)(study$treated, TRUE)))
}

study_propensity <- function(study, estimated) {
  if (!is.null(study$propensity)) {
    return(list(propensity = study$propensity, overlap = matrix(TRUE, study_size(study), 2)))
  }
  share <- stats::weighted.mean(study$treated, study$weights)
  probability <- calibrated(estimated, study$treated, study$weights, study$cluster)
  floors <- propensity_floor * c(1 - share, share)
  list(
    propensity = pmin(pmax(probability, floors[2]), 1 - floors[1]),
    overlap = by_arm(probability) >= overlap_floors(study)
  )
}

overlap_floors <- function(study) {
  share <- stats::weighted.mean(study$treated, study$weights)
  rep(overlap_floor * c(1 - share, share), each = study_size(study))
}

# Whether scores divide by a modelled probability, of the arm or of having an outcome.
has_estimated_weights <- function(study) is.null(study$propensity) || isTRUE(study$models_response)

# In a small sample a model can find a pattern in the arms by chance, and one propensity near 0 then
# swamps an estimate. So each moves towards the overall share as far as the held-out events ask.
calibrated <- function(probability, event, weights, cluster) {
  share <- stats::weighted.mean(event, weights)
  log_odds <- matrix(stats::qlogis(pmin(pmax(probability, 1e-4), 1 - 1e-4)))
  model <- fit_nuisance("linear", log_odds, event, weights, cluster)
  pmin(pmax(predict_nuisance(model, log_odds), pmin(probability, share)), pmax(probability, share))
}
