#' Learn whom to treat, and where to defer
#'
#' Learns a policy that treats, does not treat, or abstains. Abstaining is worth a coin flip
#' between the arms plus `bonus`, so it wins where the effect of treatment is within twice the
#' bonus of zero. [bonus_path()] helps to choose the bonus.
#'
#' @section Methods:
#' `"two_stage"` is Algorithm 1 of the paper with IPW scores and Algorithm 4 with any others. It
#' learns a rule on one half of the rows. On the other half it learns a second rule, among those
#' that are near-optimal on the first half, and abstains where the two differ. `glance()` says
#' whether the near-optimal set limited the search (`binding`), whether the optimum is proven
#' (`exact`), and if not, the most that a better second rule could add, in outcome units a row
#' (`gap`). When the set binds, a tree's leaf minimum counts the rows of both halves.
#'
#' `"direct"` learns two rules on all rows, one with the effect raised by twice the bonus and one
#' with it lowered by as much, and abstains where they differ. It draws no split and can abstain on
#' both sides of a boundary, but it has no proven rate of regret.
#'
#' See `vignette("methods", package = "safepolicy")` for the formulas.
#'
#' @inheritParams welfare_policy
#' @param bonus What deferring is worth, as one number of at least 0 in the outcome's units.
#'   `NULL` is 0.05 standard deviations of the outcome.
#' @param method `"two_stage"` or `"direct"`.
#' @param delta One number between 0 and 1: the chance of failure that sizes the near-optimal set.
#' @param constant One number of at least 0 that scales the near-optimal set; the paper's `c`.
#' @param split Each row's part, as a numeric vector of 1s and 2s. `NULL` draws two halves,
#'   stratified by arm and keeping clusters whole.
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
#' set.seed(1)
#' fit <- abstaining_policy(trial, tree_rules(~ age + cd40), bonus = 10)
#' summary(fit)
#' predict(fit, head(ACTG175))
#' @export
abstaining_policy <- function(study, rules = tree_rules(), bonus = NULL, method = "two_stage",
                              delta = 0.05, constant = 1, split = NULL, nuisance_error = 0) {
  check_study(study)
  rules <- bind_rules(rules, study)
  bonus <- bonus %||% (0.05 * weighted_sd(study$y, study$weights))
  check_number(bonus, min = 0)
  radius <- near_optimal_settings(delta, constant, nuisance_error)
  parts <- abstention_split(study, method, split)
  scores <- study_scores(study)
  found <- abstention_search(study, rules, scores, parts, radius)(bonus)
  new_policy(
    "abstaining_policy", c(list(rules = rules, bonus = bonus, method = method), radius), study,
    where_agreed(found$first, found$second), found$exact, scores,
    details = c(list(method = method, bonus = bonus), found$details), fallback = leaf(abstain)
  )
}

# Each row's half, or NULL for the direct method.
abstention_split <- function(study, method, split) {
  check_choice(method, c("two_stage", "direct"))
  if (method == "two_stage") return(draw_split(study, c(1, 1), split))
  if (!is.null(split)) {
    refuse("{.code method = \"direct\"} uses all rows at once, so it takes no {.arg split}.")
  }
}

# Does the work that no bonus changes, and returns a function(bonus) that finds the two rules.
abstention_search <- function(study, rules, scores, parts, radius) {
  if (is.null(parts)) return(function(bonus) direct_rules(study, rules, scores$effect, bonus))
  stage <- first_stage(study, rules, scores, parts, radius)
  function(bonus) second_stage(stage, bonus)
}

near_optimal_settings <- function(delta = 0.05, constant = 1, nuisance_error = 0) {
  check_probability(delta)
  check_number(constant, min = 0)
  check_number(nuisance_error, min = 0)
  list(delta = delta, constant = constant, nuisance_error = nuisance_error)
}

direct_rules <- function(study, rules, effect, bonus) {
  generous <- best_rule(rules, study$x, row_shares(study) * (effect / 2 + bonus))
  strict <- best_rule(rules, study$x, row_shares(study) * (effect / 2 - bonus))
  list(first = generous$rule, second = strict$rule, exact = generous$exact && strict$exact)
}
