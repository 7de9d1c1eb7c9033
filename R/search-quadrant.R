#' Two threshold conditions at once
#'
#' The class of rules that treat where two conditions both hold, such as
#' "`education <= 15` and `earnings > 2000`". Each condition is one of [threshold_rules()], so it
#' may be a set of levels and it learns where missing values go. Both may be on one covariate, which
#' gives an interval. A single condition or a constant is returned unless two conditions beat it.
#'
#' The search is exact, and takes time of order `p^2 n log n` for `p` covariates and `n` rows, of
#' which there may be 500 million. At most one of the covariates may be an unordered factor with
#' more than 20 levels, counting "missing" as one.
#'
#' Under a budget or another constraint, a branch and bound proves the optimum. If there is such a
#' factor, or the proof needs more than a few seconds' work, the fit reports its gap to a bound
#' instead. The VC dimension is bounded as for [threshold_rules()].
#'
#' @inheritParams threshold_rules
#' @inherit threshold_rules return
#' @references Kitagawa and Tetenov (2018). Who should be treated? Empirical welfare maximization
#'   methods for treatment choice. *Econometrica* 86(2), 591-616.
#' @family rule classes
#' @examples
#' set.seed(1)
#' trial <- data.frame(age = round(runif(500, 20, 80)), bmi = rnorm(500, 26, 4), arm = 0:1)
#' trial$y <- trial$arm * ifelse(trial$age < 60 & trial$bmi > 25, 1, -1) + rnorm(500)
#' study <- policy_study(y ~ age + bmi, data = trial, treatment = "arm", propensity = 0.5)
#' welfare_policy(study, quadrant_rules())
#' @export
quadrant_rules <- function(covariates = NULL) new_rules("quadrant_rules", covariates)

max_listed_levels <- 20 # kMostListedCodes in src/search/condition.h

#' @export
best_rule.quadrant_rules <- function(rules, x, scores) search_freely(rules, x, scores)

#' @export
nested_classes.quadrant_rules <- function(rules) {
  list(single_arms(), with_covariates(threshold_rules(), rules$covariates), rules)
}

#' @export
search_class.quadrant_rules <- function(rules, problem) {
  check_listed_levels(problem$x$specs[rule_names(rules, problem$x)])
  simpler <- threshold_to_beat(problem)
  # Under a constraint, the search waits for multipliers that rule out most pairs of covariates.
  if (!is.null(problem$constraint)) return(list(rule = simpler$rule, exact = FALSE))
  found <- call_search(
    best_quadrant_cpp, rule_columns(rules, problem$x), problem$scores, simpler$to_beat
  )
  list(rule = quadrant_rule(found$conditions, problem) %||% simpler$rule, exact = TRUE)
}

#' @export
close_gap.quadrant_rules <- function(rules, problem, lagrangian) {
  found <- call_search(
    constrained_quadrant_cpp, rule_columns(rules, problem$x), problem$scores, problem$constraint,
    lagrangian, problem$to_beat
  )
  list(rule = quadrant_rule(found$conditions, problem), exact = found$exact)
}

quadrant_rule <- function(conditions, problem) {
  if (length(conditions) == 0) return(NULL)
  condition_rule(conditions[[1]], problem, yes = condition_rule(conditions[[2]], problem))
}

# For two factors, the search tries every set of the smaller one's levels.
check_listed_levels <- function(specs) {
  large <- names(Filter(function(spec) {
    spec$kind == "factor" && length(spec$levels) + spec$missing > max_listed_levels
  }, specs))
  if (length(large) > 1) {
    refuse(c(
      "Quadrant rules allow one factor with more than {max_listed_levels} levels.",
      x = "{.var {large}} each have more, counting a missing value as a level.",
      i = "Group their levels, or keep one of them in {.arg covariates}."
    ))
  }
}

#' @export
rule_dimension.quadrant_rules <- function(rules, x) conditions_dimension(rules, x, 2)

#' @export
format.quadrant_rules <- function(x, ...) "quadrant rules"
