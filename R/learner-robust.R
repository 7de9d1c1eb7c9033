#' Learn a policy that hedges against a shift in outcomes
#'
#' Suppose that, at each value of the covariates, the two arms' outcomes may move by up to
#' `radius` in total (a Wasserstein distance). Choosing an arm then risks the whole radius, and a
#' coin flip risks half. So the policy with the best worst case is the abstaining policy with a
#' bonus of `radius / 2`, where abstaining means flipping a coin (Proposition 4.3 of the paper).
#' The bound must hold at each covariate value; a bound on the average shift is not enough.
#'
#' The worst-case value, which `summary()` and `glance()` report, is cross-validated as in
#' [policy_value()].
#'
#' @inheritParams welfare_policy
#' @param radius The largest shift, as one number of at least 0 in the outcome's units.
#' @param ... Passed to [abstaining_policy()], such as `method` or `split`.
#' @inherit welfare_policy return
#' @inherit abstaining_policy references
#' @family learners
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40 + cd80, ACTG175, "treat", propensity = 0.75)
#' summary(robust_policy(trial, threshold_rules(), radius = 40))
#' @export
robust_policy <- function(study, rules = tree_rules(), radius, ..., regularize = TRUE) {
  check_study(study)
  rlang::check_required(radius)
  check_number(radius, min = 0)
  if ("bonus" %in% ...names()) refuse("{.arg radius} sets the bonus, so give no {.arg bonus}.")
  fit <- abstaining_policy(study, rules, bonus = radius / 2, ..., regularize = regularize)
  actions <- held_out_actions(fit, study)
  at_worst <- new_estimand(actions, control = 1, extra = -radius * pmax(actions, 1 - actions))
  worst <- held_out_mean(study, interval_scores(study, caution), at_worst)
  fit$details <- c(fit$details, list(
    radius = radius, worst_case = worst$estimate,
    worst_case_low = worst$conf.low, worst_case_high = worst$conf.high
  ))
  class(fit) <- c("robust_policy", class(fit))
  fit
}
