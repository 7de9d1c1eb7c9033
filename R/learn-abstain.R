#' Learn whom to treat, and where to defer
#'
#' Learns a policy that treats, does not treat, or abstains. Abstaining is worth a coin flip
#' between the arms plus `bonus`, so it wins where the effect of treatment is within twice the
#' bonus of zero. [bonus_path()] helps to choose the bonus.
#'
#' `summary()` gives the effect among the rows of each rule that abstains. It calls the arms "about
#' equal" there if the 95% interval lies within twice the bonus of zero, and otherwise says that
#' this is "not known". The fit holds this table as `abstentions`.
#'
#' @section Methods:
#' `"direct"` searches all rows at once. For trees it finds one tree with three decisions, which
#' keeps the class's depth and leaf minimum. For other classes, and with `regularize = FALSE`, it
#' learns one rule with the effect raised by twice the bonus and one with it lowered by as much, and
#' abstains where they differ. It has no proven rate of regret.
#'
#' `"two_stage"` is Algorithm 1 of the paper with IPW scores and Algorithm 4 with any others, and is
#' never regularised. It learns a rule on one half of the rows. On the other half it learns a second
#' rule, among those that are near-optimal on the first half, and abstains where the two differ.
#' `glance()` says whether the near-optimal set limited the search (`binding`), whether the optimum
#' is proven (`exact`), and if not, the most that a better second rule could add, in outcome units a
#' row (`gap`). When the set binds, a tree's leaf minimum counts the rows of both halves.
#'
#' See `vignette("methods", package = "safepolicy")` for the formulas.
#'
#' @inheritParams welfare_policy
#' @param bonus What deferring is worth, as one number of at least 0 in the outcome's units.
#'   `NULL` is the standard error of the average effect, so that the policy abstains on effects
#'   too small for the whole study to tell from zero.
#' @param method `"direct"` or `"two_stage"`. If it is not given, any of `delta`, `constant`,
#'   `split` and `nuisance_error` selects `"two_stage"`, as only that method has them.
#' @param delta One number between 0 and 1: the chance of failure that sizes the near-optimal set.
#' @param constant One number of at least 0 that scales the near-optimal set; the paper's `c`.
#' @param split Each row's part, as a numeric vector of 1s and 2s. `NULL` deals two halves,
#'   stratified by arm and keeping clusters whole, as [policy_study()] deals folds.
#' @param nuisance_error One number of at least 0: the paper's bound `Err_DR` on the product of
#'   the nuisance models' errors, with the outcome scaled to a range of 1.
#' @inherit welfare_policy return
#' @references Sawarni, Jin, Whitehouse and Syrgkanis (2026). Policy learning with abstention.
#' @family learners
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + wtkg + karnof + cd40 + cd80,
#'   data = ACTG175, treatment = "treat", propensity = 0.75
#' )
#' fit <- abstaining_policy(trial, tree_rules(~ age + cd40), bonus = 10)
#' summary(fit)
#' predict(fit, head(ACTG175))
#' @export
abstaining_policy <- function(study, rules = tree_rules(), bonus = NULL, method = "direct",
                              delta = 0.05, constant = 1, split = NULL, nuisance_error = 0,
                              regularize = TRUE) {
  check_study(study)
  rules <- bind_rules(rules, study)
  if (!is.null(bonus)) check_number(bonus, min = 0)
  check_flag(regularize)
  has_settings <- !all(missing(delta), missing(constant), is.null(split), missing(nuisance_error))
  if (missing(method) && has_settings) method <- "two_stage"
  radius <- near_optimal_settings(delta, constant, nuisance_error)
  parts <- abstention_split(study, method, split)
  regularize <- regularize && method == "direct"
  scores <- study_scores(study)
  bonus <- bonus %||% mean_with_error(effect_scores(scores), study$weights, study$cluster)$std.error
  found <- abstention_search(study, rules, scores, parts, radius, regularize)(bonus)
  details <- c(
    list(method = method, bonus = bonus), constraint_details(found),
    evidence_details(study, rules, scores, regularize)
  )
  arguments <- list(rules = rules, bonus = bonus, method = method, regularize = regularize)
  fit <- new_fit(
    "abstaining_policy", c(arguments, radius), study, found$rule, found$exact, scores, details,
    fallback = leaf(abstain)
  )
  fit$abstentions <- abstention_table(fit, study, scores)
  fit
}

# Each row's half, or NULL for the direct method.
abstention_split <- function(study, method, split) {
  check_choice(method, c("two_stage", "direct"))
  if (method == "two_stage") return(draw_split(study, c(1, 1), split))
  if (!is.null(split)) {
    refuse("{.code method = \"direct\"} uses all rows at once, so it takes no {.arg split}.")
  }
}

# Does the work that no bonus changes, and returns a function(bonus) that finds the rule.
abstention_search <- function(study, rules, scores, parts, radius, regularize) {
  if (is.null(parts)) {
    return(direct_search(study, search_target(study, rules, effect_scores(scores), regularize)))
  }
  stage <- first_stage(study, rules, scores, parts, radius)
  function(bonus) second_stage(stage, bonus)
}

direct_search <- function(study, target) {
  shares <- row_shares(study)
  gains <- shares * target$effect
  function(bonus) best_abstaining_rule(target$rules, study$x, gains, shares * bonus, target$penalty)
}

near_optimal_settings <- function(delta = 0.05, constant = 1, nuisance_error = 0) {
  check_probability(delta)
  check_number(constant, min = 0)
  check_number(nuisance_error, min = 0)
  list(delta = delta, constant = constant, nuisance_error = nuisance_error)
}

# The effect among the rows of each leaf that abstains, and what its interval shows.
abstention_table <- function(fit, study, scores) {
  leaves <- rule_leaves(fit$rule, study$x)
  abstaining <- which(leaf_decisions(fit$rule) == abstain & fit$shares > 0)
  if (length(abstaining) > 0) scores <- reused_scores(study, scores, caution)
  effects <- lapply(abstaining, function(index) {
    as_interval(estimate(study, scores, average_effect(study), leaves %in% index), study)
  })
  column <- function(name) vapply(effects, `[[`, numeric(1), name)
  reach <- pmax(abs(column("conf.low")), abs(column("conf.high")))
  list2DF(list(
    rule = leaf_labels(fit$rule, policy_specs(fit))[abstaining], share = fit$shares[abstaining],
    effect = column("estimate"), conf.low = column("conf.low"), conf.high = column("conf.high"),
    reason = c("not known", "about equal")[1 + (!is.na(reach) & reach <= 2 * fit$details$bonus)]
  ))
}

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
  contrasts <- lapply(fold_policies(fit, study), policy_matrix, study$x)
  shifts <- lapply(contrasts, function(arms) -radius * pmax(arms[, 1], arms[, 2]))
  scores <- interval_scores(study, caution)
  worst <- as_interval(estimate(study, scores, contrasts, offset = shifts), study)
  fit$details <- c(fit$details, list(
    radius = radius, worst_case = worst$estimate,
    worst_case_low = worst$conf.low, worst_case_high = worst$conf.high
  ))
  class(fit) <- c("robust_policy", class(fit))
  fit
}
