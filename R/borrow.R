#' Sharpen an effect estimate with historical controls
#'
#' Estimates the average treatment effect of a small experiment, with the help of old controls whose
#' outcomes may have drifted. The control mean is a mix: weight `w(s)` on the experiment's own
#' controls and `1 - w(s)` on the history, at covariates `s`. The default weight minimises an upper
#' bound on the mean squared error, so it borrows only as far as the data rule out a shift.
#'
#' @section Methods:
#' | `method` | Weight `w(s)` | Minimises |
#' |---|---|---|
#' | `"pessimistic"` | logistic | bounds on the squared bias and on the variance |
#' | `"cwe"` | constant | the bound on the squared bias, plus the variance |
#' | `"nonpessimistic"` | logistic | the estimated squared bias, plus the variance |
#' | `"mve"` | logistic | the variance; assumes no shift |
#' | `"hdb"` | 0 | nothing; assumes no shift |
#' | `"edo"` | 1 | nothing; never reads `historical` |
#'
#' A logistic weight varies with a covariate only where a test finds that the shift or the noise
#' does. It also rises to 1 where the history has no rows like the experiment's; `"cwe"` and
#' `"hdb"` extrapolate there. Historical rows unlike any in the experiment are left out.
#'
#' @section Intervals:
#' With `max_bias = Inf` the interval holds under any shift. No such interval can be much shorter
#' than the experiment's own, so that is what it is, after prognostic adjustment. It contains the
#' estimate but is not centred on it. A finite `max_bias` gives a shorter interval, which holds if
#' the bound is true. The tipping point is the least `max_bias` at which the interval includes zero.
#' `"mve"` and `"hdb"` assume no shift, unless a finite `max_bias` widens their intervals.
#'
#' Every interval has Satterthwaite's degrees of freedom, which are few if a few large clusters
#' carry an arm. It reaches further on the side of a long tail, with room for one large value that
#' the experiment missed. For a two-valued outcome, each rate's variance counts two more events and
#' non-events.
#'
#' With estimated propensities, every interval also allows for the bias that the nuisance models may
#' leave and for rows that lack overlap, as in [policy_value()], and `"ipw"` scores give way to
#' doubly robust ones.
#'
#' `std.error` and `vcov()` are for tools that build their own symmetric intervals. They are
#' enlarged by the bias allowed for and by the estimate's distance from the centre of the interval,
#' so they overstate a borrowed estimate's variance. Prefer `confint()`.
#'
#' @section The study:
#' Effects keep the outcome's own sign, and are net of the study's `cost`. A study with known
#' propensities and `scores = "ipw"` gives the inverse propensity form, with no outcome models.
#' Scores made elsewhere are used as they are, and must be on the outcome's scale. Neither has
#' prognostic adjustment. The two samples count as independent, so `historical` must not hold the
#' experiment's own rows.
#'
#' @param study A [policy_study()]: the experiment.
#' @param historical A data frame of 10 or more controls, with the study's outcome and covariates.
#'   Labels are matched by name. If it has the treatment column, that must name only the control
#'   arm. `scale(y)` keeps the study's centre and spread; other outcomes that depend on other rows,
#'   such as `y > median(y)`, are refused.
#' @param method A string: see Methods.
#' @param max_bias One number, zero or more: the most that the mean control outcome can differ
#'   between the two samples at any covariate value, in the outcome's units. It must come from
#'   outside knowledge, not from the estimated shift. For a 0/1 outcome, five percentage points is
#'   `0.05`, and a finite bound above 1 is refused.
#' @param prognostic `TRUE` or `FALSE`: whether the experiment's outcome models start from the
#'   history's prediction. Randomisation keeps this unbiased under any shift. An experiment with
#'   over 100,000 rows, or clusters, in each arm learns as well alone, and skips it.
#' @param covariates A one-sided formula: the study's covariates that the logistic weight may use.
#'   `NULL` is all of them, and `~ 1` is none.
#' @param level One number between 0 and 1: the interval's confidence level.
#' @param bounds `"pointwise"` bounds the bias and the variance of each weight on its own.
#'   `"simultaneous"` bounds a grid of weights at once, by a multiplier bootstrap; it draws random
#'   numbers and borrows less.
#' @param pessimism One number from 0.5 to 0.9999: the confidence level of those bounds.
#' @param weights,cluster The historical rows' sampling weights and clusters: a vector, a column's
#'   name or a formula such as `~ site`. `NULL` takes the column that the study used for that role,
#'   which `historical` must then have. `FALSE` says that the history has none.
#' @param drop_missing `TRUE` drops the historical rows whose outcome is missing. The rest are
#'   weighted to resemble the experiment, so this is sound if, given the covariates, they are
#'   missing at random. `FALSE` refuses them.
#' @return An object of class `borrowed_ate`: see [borrowed_ate] for its methods. It is plain data
#'   and holds no rows of either sample.
#' @references Wu, X., Li, T., Aminian, G., Behnamnia, A., Rabiee, H. R. and Shi, C. (2025).
#'   Pessimistic data integration for policy evaluation. *NeurIPS*.
#' @seealso [simulate_borrowing()] to plan a study; `vignette("borrowing")`.
#' @examplesIf requireNamespace("causaldata", quietly = TRUE)
#' nsw <- policy_study(re78 ~ age + educ + black + marr + re74 + re75,
#'   data = causaldata::nsw_mixtape, treatment = "treat", propensity = 185 / 445
#' )
#' fit <- borrow_ate(nsw, historical = causaldata::cps_mixtape)
#' summary(fit)
#' confint(fit, max_bias = 1500)
#' @export
borrow_ate <- function(study, historical, method = "pessimistic", max_bias = Inf,
                       prognostic = TRUE, covariates = NULL, level = 0.95, bounds = "pointwise",
                       pessimism = 0.95, weights = NULL, cluster = NULL, drop_missing = FALSE) {
  check_study(study)
  check_choice(method, names(borrow_methods))
  check_number(max_bias, min = 0, finite = FALSE)
  check_bound_possible(max_bias, outcome_span(study))
  check_probability(level)
  settings <- borrow_settings(
    prognostic, covariates, bounds, pessimism, weights, cluster, drop_missing
  )
  if (method != "edo" && missing(historical)) {
    refuse("{.arg historical} must be a data frame of controls, unless {.code method = \"edo\"}.")
  }
  history <- if (method != "edo") read_history(study, historical, settings)
  terms <- experiment_terms(study)
  error <- sqrt(sum(cluster_sums(terms$experiment$effect, terms$experiment$cluster)^2))
  check_answerable(terms$study, terms$scores, list(average_effect(study)), error)
  if (!is.null(history)) terms <- history_terms(terms, history, settings)
  check_borrowable(terms, method)
  methods <- if (is.null(terms$history)) union("edo", method) else names(borrow_methods)
  fit <- structure(class = "borrowed_ate", list(
    format = fit_format, method = method, max_bias = max_bias, level = level,
    solutions = choose_weights(terms, methods, settings), study = study_facts(study, terms),
    history = if (!is.null(history)) history_facts(terms, history)
  ))
  fit <- with_weight(fit, terms)
  fit$df <- fit_result(fit)$df
  check_bound_fits(fit, max_bias)
  fit
}

borrow_settings <- function(prognostic = TRUE, covariates = NULL, bounds = "pointwise",
                            pessimism = 0.95, weights = NULL, cluster = NULL,
                            drop_missing = FALSE) {
  check_flag(prognostic)
  check_choice(bounds, c("pointwise", "simultaneous"))
  check_number(pessimism, min = 0.5, max = 0.9999)
  check_flag(drop_missing)
  list(
    prognostic = prognostic, covariates = check_covariates(covariates), bounds = bounds,
    pessimism = pessimism, weights = weights, cluster = cluster, drop_missing = drop_missing
  )
}

check_borrowable <- function(terms, method) {
  if (method == "edo" || !is.null(terms$history)) return(invisible())
  problem <- c(
    "The history has {terms$sizes[['alike']]} row{?s} like the experiment's: too few to borrow.",
    i = "The samples differ most in {.var {terms$obstacle}}. Check its units, labels and NAs."
  )
  if (method == "hdb") refuse(problem) else caution(problem)
}

outcome_span <- function(study) if (!is.null(two_levels(study$y))) diff(range(study$y))

# `span` is NULL for an outcome with more than two values.
check_bound_possible <- function(max_bias, span) {
  too_large <- max_bias[is.finite(max_bias) & max_bias > (span %||% Inf)]
  if (length(too_large) == 0) return(invisible())
  refuse(c(
    "{.arg max_bias} is {too_large[1]}, but the outcome's two values are only {span} apart.",
    i = "Give it in the outcome's units: five percentage points is {0.05 * span}. No bound is Inf."
  ))
}

# print() notes a bound outside the shift's interval. A warning is for one that is far outside.
check_bound_fits <- function(fit, max_bias) {
  check_bound_possible(max_bias, fit$study$outcome_span)
  moments <- fit$history$shift
  if (is.null(moments) || !contradicts(shift_result(moments, 0.999), max_bias)) return(invisible())
  caution(c(
    "The data contradict {.code max_bias = {max_bias}}, so the interval is not to be trusted.",
    i = "The estimated shift is {signif(-moments$gap / moments$share, 3)}."
  ))
}

fit_result <- function(fit, max_bias = fit$max_bias, level = fit$level, method = fit$method) {
  check_format(fit)
  borrow_result(fit$solutions[[method]], max_bias, level)
}
