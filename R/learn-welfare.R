#' Learn whom to treat
#'
#' Finds the rule in a class with the best estimated mean outcome, net of cost. Use
#' [policy_value()] to learn what the rule is worth.
#'
#' With a `budget`, the cap always holds on the study's rows, counted with their weights. On new
#' rows the share treated varies by chance. The best rule under a cap cannot always be proven
#' best, so the fit then reports `gap`: the most by which any other rule within the cap beats it on
#' these rows, in outcome units a row. Treating no one is always an option under a cap, even in a
#' [finite_rules()] class that lacks it.
#'
#' @section Rules that the data supports:
#' The rule that does best on a study's own rows nearly always has splits that only fit noise. So by
#' default a learner first fits [effect_model()] on the covariates of `rules`, with the class's own
#' best rule as one more term. It then searches the model's effects in place of the scores, and
#' keeps a split, or a covariate of a linear rule, only if it adds a tenth of a standard error of
#' the average effect. `exact` and `gap` then refer to that search. If one arm is clearly better for
#' all, the policy is that arm.
#'
#' The default aims at the best mean outcome. Where the arms are about equal on average, it can
#' split on moderate evidence, because a wrong split then costs little. [safe_policy()] asks for
#' proof. Under a budget, a split may only ration a treatment that helps everyone; `summary()` says
#' whether the effect varies.
#'
#' @param study A [policy_study()].
#' @param rules A rule class, such as [tree_rules()].
#' @param budget The largest share of rows to treat, as one number from 0 to 1, or `NULL` for no
#'   cap.
#' @param regularize `TRUE` keeps only the structure that the data supports; see
#'   [welfare_policy()]. `FALSE` maximises the scores themselves, as the papers do.
#' @return A fitted policy; see [safepolicy_fit] for its methods.
#' @references Kitagawa and Tetenov (2018). Who should be treated? Empirical welfare maximization
#'   methods for treatment choice. *Econometrica* 86(2), 591-616.
#' @family learners
#' @examplesIf requireNamespace("causaldata", quietly = TRUE)
#' jobs <- policy_study(re78 ~ age + educ + re74 + re75,
#'   data = causaldata::nsw_mixtape, treatment = "treat", propensity = 185 / 445, cost = 1000
#' )
#' welfare_policy(jobs)
#' welfare_policy(jobs, threshold_rules(), budget = 0.3)
#' @export
welfare_policy <- function(study, rules = tree_rules(), budget = NULL, regularize = TRUE) {
  check_study(study)
  rules <- bind_rules(rules, study)
  if (!is.null(budget)) check_number(budget, 0, 1)
  check_flag(regularize)
  scores <- study_scores(study)
  found <- budget_search(study, rules, scores, regularize)(budget)
  details <- c(
    list(budget = budget %||% NA_real_), constraint_details(found),
    evidence_details(study, rules, scores, regularize)
  )
  arguments <- list(rules = rules, budget = budget, regularize = regularize)
  new_fit("welfare_policy", arguments, study, found$rule, found$exact, scores, details)
}

# Does the work that no budget changes, and returns a function(budget) that finds the rule.
budget_search <- function(study, rules, scores, regularize) {
  target <- search_target(study, rules, effect_scores(scores), regularize)
  gains <- row_shares(study) * target$effect
  free <- best_supported_rule(target, study$x, gains)
  function(budget) if (is.null(budget)) free else best_in_budget(target, study, gains, budget, free)
}

# Treating no one meets every budget, so it is an option in every class. Rationing may need
# covariates that the effect does not depend on, so a cap that binds searches them all.
best_in_budget <- function(target, study, gains, budget, free) {
  cap <- list(
    contrast = study$weights, limit = budget * study_size(study),
    slope = 0, spread = numeric(length(gains)), spread_base = 0
  )
  search <- function(rules, gains, free = NULL) {
    best_constrained_rule(rules, study$x, gains, cap, start = leaf(to_control), free = free)
  }
  total <- function(values, decisions) sum(values * treated_probability(decisions))
  fits <- function(decisions) meets(with_rounding(cap), total(cap$contrast, decisions), 0)
  if (target$penalty == 0 || fits(rule_decisions(free$rule, study$x))) {
    return(search(target$rules, gains, free))
  }
  gains <- row_shares(study) * target$guess$effect
  found <- best_nested(
    target$guess$rules, function(class) search(class, gains), target$penalty,
    best_rationing(gains, cap)
  )
  worth <- function(decisions) if (fits(decisions)) total(gains, decisions) else -Inf
  found$rule <- prune_rule(found$rule, study$x, worth, target$penalty)
  replace(found, "binding", TRUE)
}

# What the cap could gain if any rows, or shares of rows, could be chosen.
best_rationing <- function(gains, cap) {
  ranked <- order(gains / cap$contrast, decreasing = TRUE)
  contrast <- cap$contrast[ranked]
  sum(pmax(gains[ranked], 0) * pmin(1, pmax(0, (cap$limit - cumsum(contrast)) / contrast + 1)))
}

# NA where the search had no constraint.
constraint_details <- function(found) {
  if (is.null(found$binding)) return(list(binding = NA, gap = NA_real_))
  list(binding = found$binding, gap = max(0, found$bound - found$value))
}
