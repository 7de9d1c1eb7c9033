#' Choose the bonus for abstaining
#'
#' Cross-validates [abstaining_policy()] along a grid of bonuses, to show how much it abstains and
#' what that costs. Every bonus has the same folds, split and scores, so the rows of the result
#' differ only through the bonus.
#'
#' `estimate` counts an abstention as a coin flip, with no bonus, as [policy_value()] does.
#' `with_bonus` also counts the bonus for each abstention. That is what the learner aims at, and a
#' larger bonus flatters it, so do not choose the bonus that maximises it. Choose one at which you
#' can hand on that share of decisions, and accept the change in `estimate`.
#'
#' The folds run on the current [future::plan()], with the same result on any plan.
#'
#' @inheritParams abstaining_policy
#' @inheritParams policy_value
#' @param bonuses A numeric vector of bonuses, each at least 0, in the outcome's units. `NULL` is
#'   about ten, from 0 to a bonus at which most rows are likely to abstain.
#' @param ... For `bonus_path()`: `delta`, `constant` and `nuisance_error`, as in
#'   [abstaining_policy()]. For `plot()`: must be empty.
#' @param x The result of `bonus_path()`.
#' @return A data frame with a row for each `bonus`, in rising order: the weighted `share_abstain`
#'   among held-out rows; the value, or the gain over `baseline`, as `estimate`, `std.error`,
#'   `conf.low` and `conf.high` (95%, for one bonus at a time); and `with_bonus`. Values are net of
#'   cost and keep the outcome's own sign. `plot()` returns a ggplot object.
#' @seealso [budget_path()]
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40 + cd80, ACTG175, "treat", propensity = 0.75)
#' path <- bonus_path(trial, threshold_rules(), baseline = 1)
#' path
#' plot(path)
#' @export
bonus_path <- function(study, rules = tree_rules(), bonuses = NULL, method = "direct",
                       baseline = NULL, split = NULL, ..., regularize = TRUE) {
  check_study(study)
  rules <- bind_rules(rules, study)
  if (!is.null(bonuses)) bonuses <- as_grid(bonuses, "bonuses")
  check_flag(regularize)
  if (missing(method) && (...length() > 0 || !is.null(split))) method <- "two_stage"
  radius <- near_optimal_settings(...)
  parts <- abstention_split(study, method, split)
  other <- if (!is.null(baseline)) evaluated_rule(baseline, study, "baseline")
  scores <- interval_scores(study)
  bonuses <- bonuses %||% default_bonuses(study, rules, scores)
  found <- resample(study, along_bonuses, rules, bonuses, parts, radius, regularize)
  values <- path_values(study, scores, found, other, abstain)
  path <- data.frame(bonus = bonuses, share_abstain = values$share, values[-1])
  path$with_bonus <- path$estimate + study$outcome$sign * path$bonus * path$share_abstain
  new_path(path, "bonus_path", study, is_gain = !is.null(other))
}

#' What a policy is worth at each budget
#'
#' Cross-validates [welfare_policy()] along a grid of budgets, and gives its gain over treating no
#' one. Every budget has the same folds and scores. Where the gain is no more than `at_random`,
#' targeting has not been shown to beat a lottery.
#'
#' Each budget that binds takes a constrained search in each fold, so on a large study give few
#' budgets. The folds run on the current [future::plan()], with the same result on any plan.
#'
#' @inheritParams welfare_policy
#' @param budgets A numeric vector of caps on the share treated, each from 0 to 1.
#' @param x The result of `budget_path()`.
#' @param ... Must be empty.
#' @return A data frame with a row for each `budget`, in rising order:
#'   * `share_treated`, among held-out rows. It can pass the budget by chance.
#'   * `estimate`, `std.error`, `conf.low` and `conf.high` (95%, for one budget at a time): the gain
#'     for each row of the study, treated or not. It is net of cost and keeps the outcome's sign.
#'   * `at_random`: the gain from treating the same share at random.
#'   * `exact` and `gap`, for the policy that [welfare_policy()] learns from all rows.
#'
#'   `plot()` returns a ggplot object.
#' @seealso [bonus_path()]
#' @examplesIf requireNamespace("causaldata", quietly = TRUE)
#' jobs <- policy_study(re78 ~ age + educ + re74 + re75,
#'   data = causaldata::nsw_mixtape, treatment = "treat", propensity = 185 / 445, cost = 1000
#' )
#' path <- budget_path(jobs, threshold_rules())
#' path
#' plot(path)
#' @export
budget_path <- function(study, rules = tree_rules(), budgets = 0:10 / 10, regularize = TRUE) {
  check_study(study)
  rules <- bind_rules(rules, study)
  budgets <- as_grid(budgets, "budgets", max = 1)
  check_flag(regularize)
  # No row is in fold 0, so the first result is learned from all of them.
  found <- resample(
    study, along_budgets, rules, budgets, regularize, folds = c(0, sort(unique(study$fold)))
  )
  scores <- interval_scores(study)
  no_one <- list(decisions = list(rep(to_control, study_size(study))))
  values <- path_values(study, scores, found[-1], no_one, to_treated)
  path <- data.frame(
    budget = budgets, share_treated = values$share, values[-1],
    at_random = study$outcome$sign * values$share * mean(study$weights * effect_scores(scores)),
    exact = vapply(found[[1]], `[[`, logical(1), "exact"),
    gap = vapply(found[[1]], function(one) constraint_details(one)$gap, numeric(1))
  )
  new_path(path, "budget_path", study, is_gain = TRUE)
}

# A group abstains once the bonus passes half its effect. The best rule's two sides give the size
# of a typical effect, which the outcome's spread does not.
default_bonuses <- function(study, rules, scores) {
  gains <- row_shares(study) * effect_scores(scores)
  treated <- best_rule(rules, study$x, gains)$value
  unique(pmax(0, pretty(c(0, 0.75 * (abs(treated) + abs(sum(gains) - treated))), n = 8)))
}

as_grid <- function(values, name, max = Inf) {
  check_grid(values, max, name)
  sort(unique(as.double(values)))
}

new_path <- function(path, class, study, is_gain) {
  about <- c(outcome_outline(study), is_gain = is_gain)
  structure(path, about = about, class = c(class, "data.frame"))
}

along_bonuses <- function(part, rows, rules, bonuses, parts, radius, regularize) {
  halves <- if (!is.null(parts)) draw_split(part, c(1, 1), parts[rows])
  search <- abstention_search(part, rules, study_scores(part), halves, radius, regularize)
  lapply(bonuses, function(bonus) {
    list(rule = simplify_rule(search(bonus)$rule), fallback = leaf(abstain))
  })
}

along_budgets <- function(part, rows, rules, budgets, regularize) {
  lapply(budgets, budget_search(part, rules, study_scores(part), regularize))
}

# `found[[fold]][[point]]` holds a rule. Each point's share is of the rows that get `decision`.
path_values <- function(study, scores, found, other, decision) {
  points <- seq_along(found[[1]])
  do.call(rbind, lapply(points, function(point) {
    own <- list(decisions = lapply(found, function(fold) {
      rule_decisions(fold[[point]]$rule, study$x, fold[[point]]$fallback)
    }))
    if (point == max(points)) caution_no_overlap(study, scores, own, other)
    share <- mean(study$weights * (out_of_fold(own$decisions, study) == decision))
    value <- estimate(study, scores, policy_contrasts(own, other))
    list2DF(c(share = share, as_interval(value, study)))
  }))
}
