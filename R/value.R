#' What a policy is worth
#'
#' Estimates the mean outcome under a policy, net of cost, or its difference from the mean under a
#' baseline. Abstention counts as a coin flip, with no bonus. Results keep the outcome's own sign,
#' so where lower is better an improvement is negative.
#'
#' A rule always looks better on the rows that it was learned from. So, given the study that
#' `policy` or `baseline` was learned on, this cross-validates the learner over the study's folds:
#' the result describes the learning procedure on most of the rows, and its standard error allows
#' for the policy changing from fold to fold. The study is recognised in any row order. One that
#' shares only some rows with it is not, so keep evaluation rows apart from training rows.
#'
#' The interval can reach further on one side than the standard error alone would take it. It allows
#' for a rare or skewed outcome and, with estimated propensities, for the models' bias and for rows
#' that lack overlap. So report the limits, and do not rebuild them from `std.error`, which is
#' sampling error alone. `vignette("methods", package = "safepolicy")` gives their coverage.
#'
#' @param policy A fitted policy, or any rule that can be a `baseline`.
#' @param study A [policy_study()] whose data has the columns that the rules use.
#' @param baseline `NULL` for the value itself. Otherwise one arm's label, a one-sided formula or
#'   a function of the data that is `TRUE` for the rows to treat, or a fitted policy.
#' @param by_rule `TRUE` or `FALSE`: whether to add a row for each rule of the policy. The rules
#'   change from fold to fold, so under cross-validation there is a row for each decision instead.
#' @param level The confidence level, as one number between 0 and 1.
#' @param new_outcomes `TRUE` or `FALSE`. A policy's training rows with another outcome are refused,
#'   because related outcomes flatter it. `TRUE` says that the outcomes are independent of the ones
#'   it learned from, as in a simulation with a fixed design.
#' @return A data frame with `estimate`, `std.error`, `conf.low` and `conf.high`; `estimand`
#'   (`"value"` or `"gain"`); and `method` (`"fixed rule"` or `"cross-validated"`). With `by_rule`
#'   the first row is the whole study, and there are also `rule`, `action`, `share`, and the mean
#'   `effect` of treatment on those rows, net of cost, with its `effect.std.error`,
#'   `effect.conf.low` and `effect.conf.high`.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40 + cd80, ACTG175, "treat", propensity = 0.75)
#' policy_value(~ cd40 < 350, trial, baseline = 0, by_rule = TRUE)
#' policy_value(welfare_policy(trial), trial, baseline = ~ cd40 < 350)
#' @export
policy_value <- function(policy, study, baseline = NULL, by_rule = FALSE, level = 0.95,
                         new_outcomes = FALSE) {
  check_study(study)
  check_flag(by_rule)
  check_probability(level)
  check_flag(new_outcomes)
  own <- evaluated_rule(policy, study, "policy", new_outcomes)
  other <- if (!is.null(baseline)) evaluated_rule(baseline, study, "baseline", new_outcomes)
  scores <- interval_scores(study)
  estimand <- policy_estimand(own$actions, other$actions)
  caution_no_overlap(study, scores, own, other)
  result <- if (by_rule) {
    values_by_rule(own, study, scores, estimand, level)
  } else {
    list2DF(held_out_mean(study, scores, estimand, level))
  }
  result$estimand <- if (is.null(other)) "value" else "gain"
  result$method <- if (ncol(estimand$effect) > 1) "cross-validated" else "fixed rule"
  result
}

evaluated_rule <- function(value, study, name, new_outcomes = FALSE) {
  decider <- as_decider(value, study$x, study$labels, name)
  if (is_policy(value)) check_can_value(value, study, name, new_outcomes)
  learned_here <- learned_on(value, study)
  actions <- held_out_actions(if (learned_here) value else decider, study, learned_here)
  c(decider, list(actions = actions))
}

# A row without overlap matters if the rules differ there, or the policy takes its rare arm.
caution_no_overlap <- function(study, scores, own, other) {
  usual <- if (is.null(other)) round(scores$propensity) else own_fold(other$actions, study)
  extrapolated <- !scores$overlap & own_fold(own$actions, study) != usual
  if (mean(extrapolated) > 0.01) {
    caution(c(
      "The estimate extrapolates for {sum(extrapolated)} rows that lack overlap.",
      i = "Rows like them almost never took one of the arms. The interval is wider to match."
    ))
  }
}

values_by_rule <- function(own, study, scores, estimand, level) {
  groups <- rule_groups(own, study)
  values <- lapply(c(list(matrix(TRUE, study_size(study))), groups$members), function(members) {
    effect <- held_out_mean(study, scores, average_effect(study), level, members)
    names(effect) <- c("effect", paste0("effect.", names(effect)[-1]))
    list2DF(c(
      share = mean(study$weights * own_fold(members, study)),
      held_out_mean(study, scores, estimand, level, members), effect
    ))
  })
  cbind(
    rule = c("overall", groups$label), action = action_labels(c(NA, groups$action), study$labels),
    do.call(rbind, values)
  )
}

rule_groups <- function(own, study) {
  if (ncol(own$actions) > 1) {
    action <- sort(unique(own_fold(own$actions, study)), decreasing = TRUE)
    label <- rep("decided out of fold", length(action))
    return(list(label = label, action = action, members = lapply(action, `==`, own$actions)))
  }
  leaves <- rule_leaves(own$rule, study_frame_for(own, study))
  action <- leaf_actions(own$rule)
  members <- lapply(seq_along(action), function(index) matrix(leaves %in% index))
  list(label = leaf_labels(own$rule, own$specs), action = action, members = members)
}
