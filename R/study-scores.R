# Scores: for each row and arm, a number whose mean is that arm's mean outcome.

# Estimated propensities, as fractions of an arm's share of the rows.
propensity_floor <- 0.02
overlap_floor <- 0.1

# One value for each of `rows`, signed so that higher is better, and net of cost. Nuisance models
# are cross-fitted within `rows`, or, given `train`, see those rows alone. Scores for an interval
# or a test ask to `debias`: they trade a little variance for less bias.
study_scores <- function(study, rows = NULL, train = NULL, debias = FALSE) {
  part <- if (is.null(rows)) study else study_rows(study, rows)
  regress <- nuisance_regression(part, if (!is.null(train)) study_rows(study, train))
  chance <- study_propensity(part, regress)
  fitted <- if (part$scores %in% c("dr", "effects")) {
    lapply(0:1, function(arm) regress("y", arm))
  } else {
    rep(list(numeric(study_size(part))), 2)
  }
  if (debias && part$scores == "dr" && is.null(part$propensity)) {
    fitted <- debiased_fits(part, fitted)
  }
  arms <- arm_scores(part, fitted, chance$propensity)
  control <- part$sign * arms$control
  treated <- part$sign * arms$treated - part$cost
  c(chance, list(
    control = control, treated = treated, effect = treated - control,
    residual = part$sign * (part$y - fitted[[1]] - part$treated * (fitted[[2]] - fitted[[1]])),
    fitted_control = part$sign * fitted[[1]], fitted_treated = part$sign * fitted[[2]] - part$cost
  ))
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

# Returns function(target, arms): predictions for `part` of the study's field `target`, learned
# from the rows of those arms. The covariates are encoded once, and only if a model needs them.
nuisance_regression <- function(part, train) {
  source <- train %||% part
  delayedAssign("encoder", new_encoder(source$x, names(source$x$specs)))
  delayedAssign("design", encode(encoder, part$x))
  delayedAssign("train_design", encode(encoder, train$x))
  function(target, arms = 0:1) {
    use <- source$treated %in% arms
    if (is.null(train)) {
      check_arms_in_folds(part$treated, part$fold, part$labels)
      return(cross_predict(
        part$learner, design, part[[target]], part$weights, part$fold, use, part$cluster
      ))
    }
    x <- train_design[use, , drop = FALSE]
    y <- train[[target]][use]
    predict_learner(fit_learner(part$learner, x, y, train$weights[use], train$cluster[use]), design)
  }
}

study_propensity <- function(study, regress) {
  if (!is.null(study$propensity)) {
    return(list(propensity = study$propensity, overlap = rep(TRUE, study_size(study))))
  }
  share <- stats::weighted.mean(study$treated, study$weights)
  chance <- calibrated(regress("treated"), study, share)
  list(
    propensity = pmin(pmax(chance, propensity_floor * share), 1 - propensity_floor * (1 - share)),
    overlap = chance >= overlap_floor * share & 1 - chance >= overlap_floor * (1 - share)
  )
}

# In a small sample a model can find a pattern in the arms by chance, and one propensity near 0 then
# swamps an estimate. So each moves towards `share` as far as the held-out arms ask.
calibrated <- function(chance, study, share) {
  log_odds <- matrix(stats::qlogis(pmin(pmax(chance, 1e-4), 1 - 1e-4)))
  model <- fit_learner("linear", log_odds, study$treated, study$weights, study$cluster)
  pmin(pmax(predict_learner(model, log_odds), pmin(chance, share)), pmax(chance, share))
}
