#' What a policy is worth
#'
#' Estimates the mean outcome under a policy, net of cost, or its difference from the mean under a
#' baseline. Abstention counts as a coin flip, with no bonus. Results keep the outcome's own sign,
#' so where lower is better an improvement is negative.
#'
#' The interval can reach further on one side than the standard error alone would take it. It allows
#' for a rare or skewed outcome and, with estimated propensities, for the models' bias and for rows
#' that lack overlap. So report the limits, and do not rebuild them from `std.error`, which is
#' sampling error alone. `vignette("methods", package = "safepolicy")` gives their coverage.
#'
#' @section Where the data cannot answer:
#' Some rows that the estimate depends on may hold none of an arm: the rules differ on only a few
#' rows, or a known propensity is near 0. That arm's outcome there is then bounded by the study's
#' `outcome_range`, or by the two values of a yes/no outcome. With no range, a fixed rule is refused
#' if those rows matter more than sampling error does. So is a study in which one row has half of
#' the weight. Otherwise, and for rows that lack overlap under estimated propensities, the interval
#' assumes outcomes within the range that was seen, and a warning says so where that matters.
#'
#' @section Training rows:
#' A rule always looks better on the rows that it was learned from, so those rows are never valued
#' as new. This holds for `policy` and for `baseline`.
#'
#' * Given the study that a policy was learned on, in any row order, this cross-validates the
#'   learner over the study's folds. The result describes the learning procedure on most of the
#'   rows, and its standard error allows for the policy changing from fold to fold.
#' * For a [safe_policy()], the verdict stands. A baseline that was kept, or a single arm, is valued
#'   as a fixed rule. For a targeted rule, each fold's best targeted candidate is valued, whether or
#'   not it would pass on fewer rows. Passing a test flatters any estimate, so plan on the bound.
#' * On new rows, such as a held-out half, the policy is valued as a fixed rule.
#' * A study that has some of the training rows, or has them with another outcome, is refused. To
#'   value a policy on a second outcome of its own rows, use `learned_from`.
#' * Where the covariates are too few or too coarse to tell rows apart, any other study is refused
#'   until you set `new_outcomes = TRUE`. So is any other study for a fit saved by version 0.2.0 or
#'   earlier.
#'
#' Rows are recognised from a sample of hashes of their covariates and outcomes. An overlap of a few
#' percent can go unnoticed, or up to about 15% where many rows are alike, and so can rows whose
#' values have all been altered. It remains your job to keep evaluation rows apart.
#'
#' @section The effect in each rule:
#' On new rows, a rule's rows are those that meet its condition. On the training study those rows
#' would flatter it, because the condition was chosen to fit their outcomes. So each row follows the
#' policy that was learned without its fold, and each rule of that policy counts towards the rule
#' of `policy` that makes the same decision and has the most rows in common with it. The result is
#' the effect that the learner finds with rules like this one, and `match` says how alike they are.
#' Under one half, the rule is not stable, and the estimate is mostly about other rows, so reports
#' and plots leave it out. Decisions that `policy` never makes get a row of their own.
#'
#' @param policy A fitted policy, or any rule that can be a `baseline`.
#' @param study A [policy_study()] whose data has the columns that the rules use.
#' @param baseline `NULL` for the value itself. Otherwise one arm's label, a one-sided formula or
#'   a function of the data that is `TRUE` for the rows to treat, or a fitted policy.
#' @param by_rule `TRUE` or `FALSE`: whether to add a row for each rule of the policy.
#' @param level The confidence level, as one number between 0 and 1.
#' @param new_outcomes `TRUE` or `FALSE`. `TRUE` says that the study's outcomes are independent of
#'   those that a policy learned from: the rows are new, though too coarse to show it, or they come
#'   from a simulation with a fixed design. It does not change how the training study is valued.
#' @param learned_from `NULL`, or the [policy_study()] that `policy` or `baseline` was learned on,
#'   when `study` has the same rows, in the same order, with another outcome. The policy is learned
#'   again without each fold of `learned_from`, and scored on that fold's outcomes in `study`.
#' @return A data frame with `estimate`, `std.error`, `conf.low` and `conf.high`; `estimand`
#'   (`"value"`, or with a baseline `"gain"`); and `method` (`"fixed rule"` or `"cross-validated"`).
#'   A gain is always positive for the better rule. So where lower is better, and an improvement is
#'   negative, the difference is called a `"change"`.
#'
#'   With `by_rule` the first row is the whole study, and [plot()][plot.rule_values] draws a forest
#'   plot. There are also `rule`, `action` and `share`; the mean `effect` of the treated arm on
#'   those rows, net of cost, with its `effect.std.error`, `effect.conf.low` and
#'   `effect.conf.high`; how many have an outcome in each arm, `n_control` and `n_treated`; and
#'   `match`, the rows that are both among them and in the rule, over those that are in either.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40 + cd80, ACTG175, "treat", propensity = 0.75)
#' policy_value(~ cd40 < 350, trial, baseline = 0, by_rule = TRUE)
#' fit <- welfare_policy(trial)
#' policy_value(fit, trial, baseline = ~ cd40 < 350)
#'
#' # What the rule that was learned on CD4 counts does to CD8 counts.
#' cd8 <- policy_study(cd820 ~ age + cd40 + cd80, ACTG175, "treat", propensity = 0.75)
#' policy_value(fit, cd8, baseline = 0, learned_from = trial)
#' @export
policy_value <- function(policy, study, baseline = NULL, by_rule = FALSE, level = 0.95,
                         new_outcomes = FALSE, learned_from = NULL) {
  check_study(study)
  check_flag(by_rule)
  check_probability(level)
  check_flag(new_outcomes)
  study <- with_folds_of(learned_from, study, list(policy, baseline))
  own <- evaluated_rule(policy, study, "policy", new_outcomes, learned_from)
  other <- if (!is.null(baseline)) {
    evaluated_rule(baseline, study, "baseline", new_outcomes, learned_from)
  }
  scores <- interval_scores(study)
  result <- value_table(own, other, study, scores, level, by_rule)
  check_answerable(study, scores, policy_contrasts(own, other), result$std.error[1])
  caution_no_overlap(study, scores, own, other)
  result
}

value_table <- function(own, other, study, scores, level, by_rule) {
  contrasts <- policy_contrasts(own, other)
  result <- if (by_rule) {
    values_by_rule(own, study, scores, contrasts, level)
  } else {
    list2DF(as_interval(estimate(study, scores, contrasts), study, level))
  }
  difference <- if (study$outcome$sign > 0) "gain" else "change"
  result$estimand <- if (is.null(other)) "value" else difference
  result$method <- if (length(contrasts) > 1) "cross-validated" else "fixed rule"
  result
}

# For each fold's policy, the contrast of its value, or of its difference from `other`.
policy_contrasts <- function(own, other = NULL) {
  matrices <- function(policy) lapply(policy$decisions, decision_matrix)
  if (is.null(other)) matrices(own) else Map(`-`, matrices(own), matrices(other))
}

# A policy with its `decisions` for each row: one vector for a fixed rule, or one for each of its
# `refits` if it was learned on these rows.
evaluated_rule <- function(value, study, name, new_outcomes = NULL, learned_from = NULL) {
  if (is_fit(value)) value <- upgrade_fit(value)
  policy <- as_policy(value, study$x, study$labels, name)
  if (isTRUE(study$by_cluster) && !(is_fit(value) && may_part_clusters(value$arguments$rules))) {
    caution_parting(policy_probabilities(policy, study$x), study, paste("The", name))
  }
  training <- if (is_fit(value)) training_study(value, study, name, new_outcomes, learned_from)
  if (is.null(training) || is_given_in_advance(value)) return(fixed_rule(policy, study))
  check_can_refit(value, training, name)
  refits <- fold_policies(value, training)
  decisions <- lapply(refits, policy_decisions, training$x)
  c(policy, list(decisions = decisions, refits = refits, training = training))
}

fixed_rule <- function(policy, study) {
  c(policy, list(decisions = list(policy_decisions(policy, study$x))))
}

# The study on which to learn the policy again, or NULL if the rows are new to it.
training_study <- function(policy, study, name, new_outcomes, learned_from) {
  if (!is.null(learned_from) && learned_on(policy, learned_from)) return(learned_from)
  if (is_training_study(policy, study, name, new_outcomes)) study
}

with_folds_of <- function(learned_from, study, rules) {
  if (is.null(learned_from)) return(study)
  check_class(learned_from, "policy_study", "the result of `policy_study()`")
  if (!any(vapply(rules, learned_on, logical(1), learned_from))) {
    refuse("{.arg learned_from} must be the study that the policy or its baseline was learned on.")
  }
  check_rows_line_up(learned_from, study)
  with_same_folds(study, learned_from)
}

check_rows_line_up <- function(learned_from, study) {
  sizes <- c(study_size(learned_from), study_size(study))
  problem <- if (sizes[1] != sizes[2]) {
    "They have {sizes[1]} and {sizes[2]} rows. Drop the rows that lack either outcome from both."
  } else if (any(learned_from$treated != study$treated)) {
    "Their arms differ in {describe_rows(study$kept[learned_from$treated != study$treated])}."
  } else if (!identical(renumber(learned_from$cluster), renumber(study$cluster))) {
    "Their clusters differ, or their small strata do."
  } else {
    differing <- differing_covariates(learned_from, study)
    if (length(differing) > 0) "They differ in {.var {first_few(differing)}}."
  }
  if (is.null(problem)) return(invisible())
  refuse(c(
    "{.arg learned_from} and {.arg study} must have the same rows, in the same order.",
    x = problem, i = "Make both studies from one data frame."
  ))
}

# Those covariates of `learned_from` that the data of `study` lacks, or has other values for.
differing_covariates <- function(learned_from, study) {
  specs <- learned_from$x$specs
  names(Filter(function(spec) {
    now <- key_columns(specs[spec$name], study)[[1]]
    then <- as.double(frame_column(learned_from$x, spec$name))
    !identical(is.na(then), is.na(now)) || any(abs(then - now) > 1e-12 * abs(then), na.rm = TRUE)
  }, specs))
}

# A row without overlap matters if the rules differ there, or the policy takes its rare arm.
caution_no_overlap <- function(study, scores, own, other) {
  usual <- out_of_fold(other$decisions %||% list(arm_decision(scores$propensity[, 2] > 0.5)), study)
  extrapolated <- !has_overlap(scores) & out_of_fold(own$decisions, study) != usual
  if (mean(extrapolated) > 0.01) {
    caution(c(
      "The estimate extrapolates for {sum(extrapolated)} rows that lack overlap.",
      i = "Rows like them were almost never seen under one arm. The interval is wider to match.",
      i = if (!has_known_range(study)) {
        "It holds only if their outcomes lie within those seen. Give {.arg outcome_range} if not."
      }
    ))
  }
}
