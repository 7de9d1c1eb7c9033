# The one interface to the nuisance learners. `x` is always a matrix made by encode().

check_learner <- function(learner) {
  if (is.function(learner)) return(check_custom_learner(learner))
  if (!rlang::is_string(learner, c("additive", "linear", "forest"))) {
    need <- "\"additive\", \"linear\", \"forest\" or a `function(x, y, weights)`"
    refuse_argument("learner", need, learner)
  }
  if (learner == "forest") check_ranger()
}

is_regression_learner <- function(learner) is.character(learner) && learner != "forest"

# A model is a list: its `kind`, the `fit`, the number of columns it takes, and the two outcome
# `levels` if there were just two.
fit_nuisance <- function(learner, x, y, weights = NULL, cluster = NULL) {
  weights <- training_weights(x, y, weights, cluster)
  fit_rows(learner, x, y, weights, cluster, which(weights > 0))
}

fit_rows <- function(learner, x, y, weights, cluster, rows) {
  if (length(rows) == 0) refuse_no_training_rows()
  if (is_regression_learner(learner) || ncol(x) == 0 || all(y[rows] == y[rows[1]])) {
    form <- if (is_regression_learner(learner)) learner else "linear"
    fit <- fit_regression_cpp(x, y, weights, renumber(cluster), rows, form, default_threads())
    levels <- if (fit$logistic) fit$offset + c(0, fit$span)
    return(list(kind = "regression", fit = fit, columns = ncol(x), levels = levels))
  }
  x <- x[rows, , drop = FALSE]
  y <- y[rows]
  model <- if (is.function(learner)) {
    list(kind = "custom", fit = fit_custom(learner, x, y, weights[rows]))
  } else {
    list(kind = "forest", fit = fit_forest(x, y, weights[rows], cluster[rows]))
  }
  c(model, list(columns = ncol(x), levels = two_levels(y)))
}

# `type = "link"` gives the log odds of the larger value of a two-valued outcome; it is finite.
predict_nuisance <- function(model, x, type = "response") {
  stopifnot(ncol(x) == model$columns, type %in% c("response", "link"))
  log_odds <- type == "link" && !is.null(model$levels)
  if (model$kind == "regression") return(predict_regression_cpp(model$fit, x, log_odds))
  if (nrow(x) == 0) return(numeric())
  predict_with <- if (model$kind == "forest") predict_forest else predict_custom
  fitted <- predict_with(model$fit, x)
  if (!log_odds) return(fitted)
  share <- (fitted - model$levels[1]) / diff(model$levels)
  stats::qlogis(pmin(pmax(share, 1e-6), 1 - 1e-6))
}

# For every row, the prediction of a model trained on the rows of other folds where `use` is TRUE.
cross_predict <- function(learner, x, y, weights, fold, use = TRUE, cluster = NULL) {
  weights <- training_weights(x, y, weights, cluster)
  stopifnot(length(fold) == nrow(x), length(use) %in% c(1, nrow(x)))
  training <- which(use & weights > 0)
  fold <- renumber(fold)
  if (all(fold[training] == fold[training[1]])) refuse_no_training_rows()
  if (is_regression_learner(learner)) {
    return(cross_predict_regression_cpp(
      x, y, weights, renumber(cluster), training, fold, learner, default_threads()
    ))
  }
  cross_fit(learner, x, y, weights, cluster, fold, function(rows) intersect(training, rows))$own
}

# Each row's prediction by the model of the other folds, and the models' mean on the rows `new`.
# `training(rows)` picks the rows to learn from among those allowed.
cross_fit <- function(learner, x, y, weights, cluster, fold, training, new = x[0, , drop = FALSE]) {
  fitted <- list(own = numeric(nrow(x)), new = numeric(nrow(new)))
  progress <- progress_reporter("Fitting a nuisance model")
  for (k in seq_len(max(fold))) {
    progress((k - 1) / max(fold))
    model <- fit_rows(learner, x, y, weights, cluster, training(which(fold != k)))
    fitted$own[fold == k] <- predict_nuisance(model, x[fold == k, , drop = FALSE])
    if (nrow(new) > 0) fitted$new <- fitted$new + predict_nuisance(model, new) / max(fold)
  }
  fitted
}

# The C++ core trusts these lengths.
training_weights <- function(x, y, weights, cluster) {
  weights <- weights %||% rep(1, nrow(x))
  stopifnot(length(y) == nrow(x), length(weights) == nrow(x), length(cluster) %in% c(0, nrow(x)))
  weights
}

renumber <- function(ids) match(ids, sort(unique(ids)))

refuse_no_training_rows <- function() {
  refuse(c(
    "A nuisance model has no rows to learn from.",
    i = "Each arm needs rows, or clusters, in at least two folds."
  ))
}
