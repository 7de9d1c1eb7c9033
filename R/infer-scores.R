# The scores behind an interval or a test.

# IPW scores would carry the whole error of estimated propensities, which no standard error shows.
# The same goes for an estimated chance of an outcome. Nor can they be adjusted for strata.
interval_method <- function(study) {
  needs_models <- is.null(study$propensity) || !is.null(study$strata %||% study$response)
  if (study$scores == "ipw" && needs_models) "dr" else study$scores
}

# If the covariates cannot be adjusted for, a caller with more to give than an interval may `object`
# with a warning, and its limits are then infinite.
interval_scores <- function(study, object = refuse, method = interval_method(study)) {
  scores <- study_scores(study, method, debias = TRUE)
  if (method == "given") scores$residual <- study_scores(study, "effects")$residual
  if (!has_estimated_weights(study)) return(scores)
  scores <- with_reference_bias(study, scores)
  scores$overlap <- scores$overlap & arms_seen(study)
  scores$is_confounded <- objects_to_covariates(study, scores, object)
  scores
}

# Scores that a learner has made serve an interval too, unless their weights were estimated.
reused_scores <- function(study, scores, object) {
  is_ready <- !has_estimated_weights(study) && scores$method == interval_method(study) &&
    scores$method != "given"
  if (is_ready) scores else interval_scores(study, object)
}

# Only the additive learner searches for what both models miss, and estimates the bias that is left.
# So another learner's bias is taken to be that, plus its distance from the additive scores.
with_reference_bias <- function(study, scores) {
  if (scores$method != "dr" || identical(study$learner, "additive")) return(scores)
  reference <- study_scores(study, "dr", debias = TRUE, learner = "additive")
  scores$overlap <- scores$overlap & reference$overlap
  scores$bias <- reference$bias + scores$overlap * (scores$value - reference$value)
  scores
}

# Calls `object` with the reason, and returns TRUE, if no model could adjust for the covariates. A
# part of a study, as in cross-validation, shares the verdict on the whole.
objects_to_covariates <- function(study, scores, object) {
  if (scores$method != "dr" || study_size(study) < nrow(study$x$data)) return(FALSE)
  columns <- sum(lengths(lapply(new_encoder(study$x), `[[`, "labels")))
  rows <- min(tabulate(study$treated[has_outcome(study)] + 1, 2))
  labels <- if (columns <= rows && is.null(study$propensity)) confounding_labels(study, scores)
  problem <- if (columns > rows) {
    c(
      "There are too many covariates to adjust for, so no interval or certificate would hold.",
      x = "They make {columns} columns, counting each label, and the smaller arm has {rows} rows.",
      i = "Keep the likely causes of the outcome and of the arm or of dropout, or merge labels."
    )
  } else if (length(labels) > 0) {
    c(
      "The values of {.var {labels}} act as labels, and are too rare to adjust for.",
      x = "Rows that share a value are alike in arm and outcome, but few rows share each.",
      i = "Merge the values into larger groups, or keep the rows whose value has both arms."
    )
  }
  if (!is.null(problem)) object(problem)
  !is.null(problem)
}

# The chance of naming a covariate that confounds nothing.
false_confounder <- 1e-3

# The numbers with under three rows a value whose values confound the arms. For two rows that share
# a value, the product of one's arm residual and the other's outcome residual estimates the product
# of the models' errors there, which is the bias (Robins, Li, Tchetgen and van der Vaart, 2008).
confounding_labels <- function(study, scores) {
  arm <- study$treated - scores$propensity[, 2]
  terms <- cbind(1, arm, scores$residual, arm * scores$residual)
  numbers <- frame_columns(study$x, names(Filter(Negate(is_categorical), study$x$specs)))
  critical <- stats::qnorm(false_confounder / 2 / max(1, length(numbers)), lower.tail = FALSE)
  names(Filter(function(values) {
    value <- match(values, unique(values))
    if (max(value) < length(value) / 3 || max(value) == length(value)) return(FALSE)
    sums <- cluster_sums(terms, value)
    sums <- sums[sums[, 1] > 1, , drop = FALSE]
    products <- (sums[, 2] * sums[, 3] - sums[, 4]) / (sums[, 1] * (sums[, 1] - 1))
    abs(sum(products)) > critical * sqrt(sum(products^2))
  }, numbers))
}
