#' Methods for a borrowed effect estimate
#'
#' `print()` gives the estimate, what its interval assumes, the estimated shift and the tipping
#' point. `summary()` adds the other methods' estimates, the balance of the two samples and their
#' overlap. [plot.borrowed_ate()] draws them.
#'
#' @param x,object A result of [borrow_ate()].
#' @param parm `"ate"` or `1`: there is one parameter.
#' @param level,conf.level One number between 0 and 1: the confidence level.
#' @param max_bias One number, zero or more. The result is the one that [borrow_ate()] gives with
#'   this bound on the shift.
#' @param newdata A data frame with the study's covariates.
#' @param ... Not used. Other arguments are refused, except those that modelling tools pass to any
#'   fit, such as `conf.int`.
#' @return
#' * `coef()`, `confint()` and `vcov()`: the estimate, its interval and its squared `std.error`.
#'   Read "Intervals" in [borrow_ate()] before building an interval from `vcov()`.
#' * `nobs()`: the number of experimental rows.
#' * `predict()`: for each row, the weight `w(s)` on the experiment's own controls. It is 1 where
#'   nothing is borrowed.
#' * `tidy()`: one row with `estimate`, `std.error`, `conf.low` and `conf.high`.
#' * `glance()`: one row. `borrowed` is the mean of `1 - w(s)`, and `effective_controls` is the
#'   number of further concurrent controls that would get that weight, up to the history's effective
#'   size. `shift`, from `shift.low` to `shift.high`, is the historical minus the concurrent control
#'   mean at equal covariates. `tipping_point` is 0 if the interval includes zero even with no
#'   shift, and `Inf` if it never does. `unmatched` is the share of the experiment that has no
#'   counterpart in the history. `df.residual` is the interval's degrees of freedom, which
#'   `mice::pool()` uses to combine fits to several imputed data sets.
#' * `summary()`: a list with the data frames `estimates` and `balance`.
#' @examples
#' set.seed(1)
#' draw <- function(n, treat) {
#'   age <- rnorm(n, 50, 10)
#'   data.frame(age, treat, y = age / 10 + 0.5 * treat + rnorm(n))
#' }
#' trial <- policy_study(y ~ age, draw(80, rep(0:1, 40)), "treat", propensity = 0.5)
#' fit <- borrow_ate(trial, historical = draw(1000, 0))
#' tidy(fit)
#' glance(fit)
#' confint(fit, max_bias = 0.1)
#' predict(fit, data.frame(age = c(50, 120)))
#' @name borrowed_ate
NULL

#' @rdname borrowed_ate
#' @export
coef.borrowed_ate <- function(object, ...) {
  check_unused(...)
  c(ate = fit_result(object)$estimate)
}

#' @rdname borrowed_ate
#' @export
confint.borrowed_ate <- function(object, parm, level = object$level, max_bias = object$max_bias,
                                 ...) {
  check_unused(...)
  if (!missing(parm) && !identical(as.character(parm), "1")) check_choice(parm, "ate")
  check_probability(level)
  check_number(max_bias, min = 0, finite = FALSE)
  if (!missing(max_bias)) check_bound_fits(object, max_bias)
  tails <- paste(format(50 + c(-50, 50) * level, trim = TRUE, digits = 4), "%")
  matrix(fit_result(object, max_bias, level)$interval, 1, dimnames = list("ate", tails))
}

#' @rdname borrowed_ate
#' @export
vcov.borrowed_ate <- function(object, ...) {
  check_unused(...)
  check_format(object)
  error <- covering_error(object$solutions[[object$method]], object$max_bias)
  matrix(error^2, dimnames = list("ate", "ate"))
}

#' @rdname borrowed_ate
#' @export
nobs.borrowed_ate <- function(object, ...) {
  check_unused(...)
  object$study$rows
}

#' @rdname borrowed_ate
#' @export
predict.borrowed_ate <- function(object, newdata, ...) {
  check_format(object)
  check_unused(...)
  if (missing(newdata)) refuse("{.arg newdata} is needed, because a fit keeps no rows.")
  weight_at(object$weight, prediction_frame(object$study$specs, as_plain_data(newdata)))
}

#' @rdname borrowed_ate
#' @export
tidy.borrowed_ate <- function(x, conf.level = x$level, max_bias = x$max_bias, ...) {
  # mice::pool() passes these to every fit. A difference has no exponentiated form.
  passed <- list(...)
  passed[c("effects", "parametric", if (isFALSE(passed[["exponentiate"]])) "exponentiate")] <- NULL
  do.call(check_unused, passed)
  check_probability(conf.level)
  check_number(max_bias, min = 0, finite = FALSE)
  if (!missing(max_bias)) check_bound_fits(x, max_bias)
  x$max_bias <- max_bias
  result <- fit_result(x, level = conf.level)
  data.frame(
    term = "ate", estimate = result$estimate, std.error = sqrt(vcov(x)[[1]]),
    conf.low = result$interval[1], conf.high = result$interval[2]
  )
}

#' @rdname borrowed_ate
#' @export
glance.borrowed_ate <- function(x, ...) {
  check_unused(...)
  result <- fit_result(x)
  shift <- fit_shift(x) %||% list(estimate = NA_real_, interval = rep(NA_real_, 2))
  table <- data.frame(
    method = x$method, max_bias = x$max_bias, nobs = nobs(x), n_historical = x$history$rows %||% 0L,
    borrowed = borrowed_share(result), effective_controls = effective_controls(x, result),
    shift = shift$estimate, shift.low = shift$interval[1], shift.high = shift$interval[2],
    tipping_point = tipping_point(x$solutions[[x$method]], x$level),
    unmatched = x$history$unmatched %||% NA_real_
  )
  table$df.residual <- x$df # Fits of formats 1 and 2 have none.
  table
}

#' @rdname borrowed_ate
#' @export
summary.borrowed_ate <- function(object, ...) {
  check_format(object)
  check_unused(...)
  structure(
    list(fit = object, estimates = estimates_table(object), balance = object$history$balance),
    class = "summary.borrowed_ate"
  )
}

#' @export
print.borrowed_ate <- function(x, ...) {
  check_unused(...)
  write_blocks(c(borrow_heading(x), borrow_findings(x)))
  invisible(x)
}

#' @export
print.summary.borrowed_ate <- function(x, ...) {
  check_unused(...)
  write_blocks(c(
    borrow_heading(x$fit), borrow_findings(x$fit), estimates_blocks(x$fit, x$estimates),
    wrap_paragraphs(c(describe_weight(x$fit), describe_overlap(x$fit$history))),
    balance_blocks(x$balance)
  ))
  invisible(x)
}

# A method must not seem to obey an argument that it ignores.
check_unused <- function(...) {
  check_argument_names(
    list(...), c("conf.int", "complete", "use.fallback", "digits"),
    "To change a setting, call {.fn borrow_ate} again."
  )
}

fit_shift <- function(fit) {
  if (!is.null(fit$history$shift)) shift_result(fit$history$shift, fit$level)
}

effective_controls <- function(fit, result) {
  share <- borrowed_share(result)
  if (share == 0) return(0)
  min(fit$study$controls * share / max(0, 1 - share), result$used$moments$effective_size)
}

# One row for each method, and one for the experiment with prognostic adjustment alone.
estimates_table <- function(fit) {
  solutions <- fit$solutions
  labels <- method_labels()
  if (!is.null(fit$history$adjusted)) {
    adjusted <- list(adjusted = list(trusted = list(moments = fit$history$adjusted)))
    solutions <- append(solutions, adjusted, after = 1)
    labels[["adjusted"]] <- "Experiment, adjusted"
  }
  do.call(rbind, unname(Map(function(solution, method) {
    result <- borrow_result(solution, fit$max_bias, fit$level)
    data.frame(
      method = method, label = labels[[method]], estimate = result$estimate,
      conf.low = result$interval[1], conf.high = result$interval[2],
      borrowed = borrowed_share(result), holds_under = allowed_shift(solution, fit$max_bias)
    )
  }, solutions, names(solutions))))
}
