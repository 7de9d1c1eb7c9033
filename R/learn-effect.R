#' How the effect of treatment varies
#'
#' Models each row's effect of treatment from the study's covariates, and keeps only the patterns
#' that the data supports. If there are none, it predicts about the average effect for everyone.
#' The learners search this model's effects, and not the noisy scores, when `regularize = TRUE`.
#'
#' The scores are modelled as their mean plus a sum of up to ten single effects. Each is either zero
#' or one term: a line, a square or a step in one number; a set of a factor's levels, or an effect
#' for each level; or an interval, a corner or a product in two covariates. Predictions are
#' posterior means, so a doubtful term is shrunk towards zero. Numbers enter by their ranks, and the
#' model is flat beyond the range that it saw. It respects weights and clusters, and draws no random
#' numbers. `vignette("methods", package = "safepolicy")` has the formulas.
#'
#' @param study A [policy_study()].
#' @param object,x The result of `effect_model()`.
#' @param newdata A data frame with the covariates that the model uses. A label or a missing value
#'   that the study never had in one of them is an error.
#' @param ... Must be empty.
#' @return `effect_model()` returns an object of class `effect_model`, which holds no rows.
#'
#'   `predict()` gives each row's effect of treatment against the control, as a numeric vector. Like
#'   every effect in the package, it is net of cost and keeps the outcome's own sign.
#'
#'   `tidy()` gives a data frame with a row for each covariate or pair of them (`term`) in the
#'   model, and the standard deviation that it adds to the effect (`std.dev`), largest first.
#' @references Wang, Sarkar, Carbonetto and Stephens (2020). A simple new approach to variable
#'   selection in regression, with application to genetic fine mapping. *Journal of the Royal
#'   Statistical Society B* 82(5), 1273-1300.
#' @seealso [heterogeneity_test()]
#' @examples
#' set.seed(1)
#' data <- simulate_improvement(2000)
#' model <- effect_model(policy_study(y ~ ., data, "treatment", propensity = "propensity"))
#' model
#' cor(predict(model, data), attr(data, "effect")(data))
#' @export
effect_model <- function(study) {
  check_study(study)
  scores <- study_scores(study, interval_method(study))
  names <- sort(as.character(names(study$x$specs)), method = "radix")
  fit <- supported_part(fit_effect(study, effect_scores(scores), names))
  used <- sort(unique(unlist(lapply(fit$components, `[[`, "columns"))))
  components <- lapply(fit$components, function(one) {
    list(names = names[one$columns], fine = one$fine, table = one$table)
  })
  model <- list(
    format = fit_format, mean = fit$mean, components = components,
    grids = stats::setNames(fit$grids[used], names[used]), specs = study$x$specs[names[used]],
    spread = unname(stats::quantile(study$outcome$sign * fit$fitted, c(0.05, 0.95))),
    heterogeneity = heterogeneity_p(study, scores, names), study = study_outline(study)
  )
  sizes <- vapply(term_values(model, study$x), weighted_sd, numeric(1), study$weights)
  model$sizes <- sort(sizes, decreasing = TRUE)
  structure(model, class = "effect_model")
}

# A lead is list(rule, log_prior): a whole rule, whose decisions are one more term of the model.
fit_effect <- function(study, effect, names, leads = list()) {
  fit_effect_cpp(effect_input(study, effect, names, leads), default_threads())
}

# A guess at how the effect varies is of use only where some rows must be picked anyway.
supported_part <- function(fit) {
  if (fit$supported) return(fit)
  fit$components <- list()
  fit$fitted[] <- fit$mean
  fit
}

effect_input <- function(study, effect, names, leads = list()) {
  conditions <- unlist(lapply(leads, function(lead) rule_conditions(lead$rule)), recursive = FALSE)
  cuts <- Filter(function(condition) inherits(condition, "cut_condition"), conditions)
  decisions <- lapply(leads, function(lead) rule_probabilities(lead$rule, study$x))
  list(
    columns = unname(c(frame_columns(study$x, names), decisions)),
    cuts = lapply(c(names, rep(NA, length(leads))), function(name) {
      vapply(Filter(function(condition) {
        identical(condition$name, name)
      }, cuts), `[[`, numeric(1), "cut")
    }),
    log_priors = vapply(leads, `[[`, numeric(1), "log_prior"), scores = effect,
    weights = study$weights, cluster = as.integer(renumber(study$cluster))
  )
}

#' @rdname effect_model
#' @export
predict.effect_model <- function(object, newdata, ...) {
  check_format(object)
  rlang::check_dots_empty()
  if (missing(newdata)) refuse("Give {.arg newdata}: a model does not keep its training rows.")
  x <- prediction_frame(object$specs, as_plain_data(newdata))
  object$study$sign * Reduce(`+`, term_values(object, x), rep(object$mean, frame_size(x)))
}

# What each covariate, or pair of them, adds to the effect of each row of frame `x`.
term_values <- function(model, x) {
  bins <- Map(fine_bins, model$grids, names(model$grids), list(x))
  values <- list()
  for (one in model$components) {
    cell <- 0
    for (name in one$names) {
      coarse <- model$grids[[name]]$coarse_of_fine
      own <- if (one$fine) seq_along(coarse) - 1 else coarse
      cell <- cell * (max(own) + 1) + own[bins[[name]] + 1]
    }
    term <- paste(unique(one$names), collapse = " and ")
    values[[term]] <- (values[[term]] %||% 0) + one$table[cell + 1]
  }
  values
}

# Counted from 0.
fine_bins <- function(grid, name, x) {
  values <- frame_column(x, name)
  known <- length(x$specs[[name]]$levels)
  codes <- if (is.factor(values)) replace(unclass(values), unclass(values) > known, NA) else values
  bins <- if (length(grid$bin_of_level) > 0) {
    grid$bin_of_level[codes]
  } else {
    findInterval(codes, grid$edges, left.open = TRUE)
  }
  if (grid$has_missing) {
    bins[is.na(values)] <- utils::tail(c(length(grid$coarse_of_fine) - 1, grid$bin_of_level), 1)
  }
  if (anyNA(bins)) {
    refuse(c(
      "The model needs {.var {name}}, and the study never had these values of it.",
      x = "It is {.val {first_few(unique(as.character(values[is.na(bins)])))}}.",
      i = "Recode or drop {describe_rows(which(is.na(bins)))}."
    ))
  }
  bins
}
