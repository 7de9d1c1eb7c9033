#' Learn whom to treat
#'
#' Empirical welfare maximisation: finds the rule in a class with the best estimated mean outcome,
#' net of cost. Use [policy_value()] to learn what the rule is worth.
#'
#' With a `budget`, the cap always holds on the study's rows, counted with their weights. On new
#' rows the share treated varies by chance. The best rule under a cap cannot always be proven
#' best, so the fit then reports `gap`: the most by which any other rule within the cap beats it on
#' these rows, in outcome units a row. Treating no one is always an option under a cap, even in a
#' [finite_rules()] class that lacks it.
#'
#' @param study A [policy_study()].
#' @param rules A rule class, such as [tree_rules()].
#' @param budget The largest share of rows to treat, as one number from 0 to 1, or `NULL` for no
#'   cap.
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
welfare_policy <- function(study, rules = tree_rules(), budget = NULL) {
  check_study(study)
  rules <- bind_rules(rules, study)
  if (!is.null(budget)) check_number(budget, 0, 1)
  scores <- study_scores(study)
  gains <- row_shares(study) * scores$effect
  found <- if (is.null(budget)) {
    best_rule(rules, study$x, gains)
  } else {
    best_rule_in_budget(rules, study, gains, budget)
  }
  details <- if (!is.null(budget)) c(list(budget = budget), constraint_details(found))
  new_policy(
    "welfare_policy", list(rules = rules, budget = budget), study, found$rule, found$exact, scores,
    as.list(details)
  )
}

# Treating no one meets every budget, so it is an option in every class.
best_rule_in_budget <- function(rules, study, gains, budget, free = NULL) {
  cap <- list(
    load = study$weights, limit = budget * study_size(study),
    slope = 0, spread = numeric(length(gains)), spread_base = 0
  )
  best_rule_within(rules, study$x, gains, cap, start = leaf(0), free = free)
}

constraint_details <- function(found) {
  list(binding = found$binding, gap = max(0, found$bound - found$value))
}
