#' Simulate the designs of the abstention paper
#'
#' Draws trials whose true effects are known, from Appendix D of Sawarni et al.
#'
#' `simulate_improvement()` is the design for safe improvement (D.2). Five covariates are uniform on
#' 0 to 1. The mean outcome is `x3` without treatment, and treatment adds `2 * (x1 + x2 - 1)`. The
#' paper does not give its logistic propensity; here the log odds are `4 * (x3 - 0.5)`.
#'
#' `simulate_abstention()` is the design for abstention (D.1), with standard normal covariates. The
#' paper names three reward regimes but does not state them, so **these are a reconstruction**. The
#' log odds of treatment are `(x1 - x2) / 2`. The arms' means lie half the effect either side of
#' `0.5 + 0.1 * tanh(x2)`, and the effect is `0.3 * tanh(s)`, where `s` is
#'
#' * `"linear"`: `(x1 + x2) / 2`;
#' * `"nonlinear"`: `sin(x1) + (x2^2 - 1) / 2`;
#' * `"complex"`: `x1 * x2 + sin(2 * x1) / 2 + (x2 > 1) / 2`.
#'
#' The noise is normal, and is clipped equally on both sides so that outcomes lie in 0 to 1 and keep
#' their mean. In both designs the propensity is clipped to 0.1 to 0.9.
#'
#' @param n The number of rows, as one whole number.
#' @param noise The noise's standard deviation, as one number of at least 0.
#' @param assignment `"constant"` treats each row with chance 0.5; `"logistic"` with a chance that
#'   depends on the covariates.
#' @param regime `"linear"`, `"nonlinear"` or `"complex"`.
#' @param dimension The number of covariates, as one whole number of at least 2.
#' @return A data frame with the outcome `y`, the 0/1 `treatment`, its known `propensity`, and the
#'   covariates `x1`, `x2` and so on. The truth is no column, so `y ~ .` cannot catch it: the
#'   attribute `"effect"` is a function that gives the true effect for each row of a data frame.
#' @inherit abstaining_policy references
#' @examples
#' set.seed(1)
#' data <- simulate_improvement(1000)
#' trial <- policy_study(y ~ ., data, "treatment", propensity = "propensity")
#' fit <- safe_policy(trial, baseline = ~ x1 > 0.5)
#'
#' # The true gain over the baseline, on fresh rows
#' fresh <- simulate_improvement(10000)
#' effect <- attr(fresh, "effect")(fresh)
#' mean((predict(fit, fresh, type = "probability") - (fresh$x1 > 0.5)) * effect)
#'
#' head(simulate_abstention(100, "complex"))
#' @export
simulate_improvement <- function(n, noise = 1, assignment = "constant") {
  check_count(n)
  check_number(noise, min = 0)
  check_choice(assignment, c("constant", "logistic"))
  x <- draw_covariates(n, 5, stats::runif)
  arms <- draw_arms(if (assignment == "constant") numeric(n) else 4 * (x$x3 - 0.5))
  y <- x$x3 + arms$treatment * improvement_effect(x) + stats::rnorm(n, sd = noise)
  structure(list2DF(c(list(y = y), arms, x)), effect = improvement_effect)
}

#' @rdname simulate_improvement
#' @export
simulate_abstention <- function(n, regime = "linear", noise = 0.1, dimension = 5) {
  check_count(n)
  check_choice(regime, names(abstention_effects))
  check_number(noise, min = 0)
  check_count(dimension, min = 2)
  effect <- abstention_effects[[regime]]
  x <- draw_covariates(n, dimension, stats::rnorm)
  arms <- draw_arms((x$x1 - x$x2) / 2)
  mean <- 0.5 + 0.1 * tanh(x$x2) + (arms$treatment - 0.5) * effect(x)
  room <- pmin(mean, 1 - mean)
  y <- mean + pmin(pmax(stats::rnorm(n, sd = noise), -room), room)
  structure(list2DF(c(list(y = y), arms, x)), effect = effect)
}

improvement_effect <- function(data) 2 * (data$x1 + data$x2 - 1)

abstention_effects <- list(
  linear = function(data) 0.3 * tanh((data$x1 + data$x2) / 2),
  nonlinear = function(data) 0.3 * tanh(sin(data$x1) + (data$x2^2 - 1) / 2),
  complex = function(data) 0.3 * tanh(data$x1 * data$x2 + sin(2 * data$x1) / 2 + (data$x2 > 1) / 2)
)

draw_covariates <- function(n, dimension, draw) {
  stats::setNames(lapply(rep(n, dimension), draw), paste0("x", seq_len(dimension)))
}

draw_arms <- function(log_odds) {
  propensity <- pmin(pmax(stats::plogis(log_odds), 0.1), 0.9)
  list(treatment = stats::rbinom(length(propensity), 1, propensity), propensity = propensity)
}
