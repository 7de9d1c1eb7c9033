# The nuisance models' predictions for the rows of `part`: list(propensity, outcomes), where
# `outcomes` has one vector for each arm. Either is NULL if the study's scores do not need it. The
# models are cross-fitted, or, given the study `train`, see its rows alone.
nuisance_fits <- function(part, train = NULL, debias = FALSE) {
  estimated <- is.null(part$propensity)
  if (!estimated && !needs_outcome_models(part)) return(list())
  if (!is.null(train)) return(separate_fits(part, train, debias = FALSE))
  if (estimated) part <- within_sites(part)
  check_arms_in_folds(part$treated, part$fold, part$labels)
  debias <- all(debias, estimated, part$scores == "dr")
  if (estimated && identical(part$learner, "additive")) return(joint_fits(part, debias))
  separate_fits(part, NULL, debias)
}

separate_fits <- function(part, train, debias) {
  regress <- nuisance_regression(part, train)
  source <- train %||% part
  arm_fit <- function(arm) {
    fitted <- regress(source$y, source$treated == arm)
    if (debias) fitted + regress(part$y - fitted, part$treated == arm, "light") else fitted
  }
  list(
    propensity = if (is.null(part$propensity)) regress(source$treated, TRUE),
    outcomes = if (needs_outcome_models(part)) lapply(0:1, arm_fit)
  )
}

needs_outcome_models <- function(study) study$scores %in% c("dr", "effects")

# Also seeks the interactions that confound the arms, and gives `covariances` if asked to `debias`.
joint_fits <- function(study, debias) {
  encoder <- nuisance_encoder(study$x, study$learner)
  arms <- cross_fit_jointly_cpp(
    encode(encoder, study$x), column_sources(encoder), study$y, study$treated + 1, study$weights,
    renumber(study$cluster), renumber(study$fold), debias, default_threads()
  )
  fits <- list(
    propensity = arms[[2]]$propensity, outcomes = lapply(arms, `[[`, "outcome"),
    covariances = list(-arms[[1]]$covariance, arms[[2]]$covariance)
  )
  fits[c("propensity", if (needs_outcome_models(study)) "outcomes", if (debias) "covariances")]
}

# Returns a function that predicts for `part` what it learns of `y` on the rows where `use` holds.
# The covariates are encoded once, and only if a model needs them.
nuisance_regression <- function(part, train) {
  delayedAssign("encoder", nuisance_encoder((train %||% part)$x, part$learner))
  delayedAssign("design", encode(encoder, part$x))
  delayedAssign("train_design", encode(encoder, train$x))
  function(y, use, learner = part$learner) {
    if (is.null(train)) {
      return(cross_predict(learner, design, y, part$weights, part$fold, use, part$cluster))
    }
    model <- fit_nuisance(learner, train_design, y, train$weights * use, train$cluster)
    predict_nuisance(model, design)
  }
}
