#' Read a fitted policy
#'
#' Every learner returns a `safepolicy_fit`. `print()` lists its rules, `summary()` also explains
#' them, `tidy()` gives them as a table and `glance()` gives the fit as one row. Rules that no row
#' of the study meets still apply to new rows, but only `tidy()` lists them.
#'
#' A covariate that is coded 0 and 1 is shown as "no" and "yes". A cut is shown to no more decimal
#' places than the study recorded: where values have one, `x <= 1.2` stands for a cut midway between
#' 1.2 and 1.3. Arms with names are shown by name, and arms coded 0 and 1 as "Do not treat" and
#' "Treat".
#'
#' A fit is plain R data with a format version. It holds no training rows, only a few thousand short
#' hashes by which to recognise them, so it can be saved with [saveRDS()] and handed on.
#'
#' @section Evidence beside the rules:
#' Given a `study`, `summary()` shows the effect of the treated arm in each rule, with its 95%
#' interval and the number of rows in each arm. No row is judged by a rule that was learned from it:
#' on the training study the estimates are cross-validated, as [policy_value()] explains under "The
#' effect in each rule". A policy with no split gets the study's average effect.
#'
#' It also shows the gain over the best single arm, which is what targeting adds to giving everyone
#' the same arm. That arm is the one that did better on the rows of `study`, which counts against
#' the policy. The interval excludes zero in the policy's favour only if the policy beats both arms.
#'
#' @param x,object A fitted policy.
#' @param study `NULL`, or a [policy_study()] on which to measure each rule: the policy's own study,
#'   or new rows.
#' @inheritParams policy_value
#' @param ... Ignored.
#' @return `tidy()`: a data frame with a row for each rule, which holds its condition (`rule`), its
#'   `action`, and the weighted `share` of the study that it covers. No two rules overlap. A list of
#'   more than eight cells, from [margin_policy()], is cut short; [as_sql()] writes them all.
#'
#'   `glance()`: a data frame of one row, with the `learner`, its class of `rules`, `nobs`, the
#'   shares treated and abstaining, `exact` (whether each search proved its optimum),
#'   `heterogeneity_p` (from [heterogeneity_test()] on the covariates searched), and the learner's
#'   own settings and results.
#'
#'   `summary()`: a list that prints as a report. It has the table `rules` from `tidy()`. With a
#'   `study` it also has `evidence`, a list of `rules`, as from `policy_value(by_rule = TRUE)`, and
#'   `gain`, a data frame of one row with the best single `arm` and the `estimate`, `std.error`,
#'   `conf.low` and `conf.high` of the gain over it.
#' @seealso [predict.safepolicy_fit()], [plot.safepolicy_fit()], [as_sql()]
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, bonus = 15, method = "direct")
#' summary(fit, trial)
#' tidy(fit)
#' glance(fit)
#' @name safepolicy_fit
NULL

#' @rdname safepolicy_fit
#' @export
tidy.safepolicy_fit <- function(x, ...) {
  x <- check_fit(x)
  data.frame(
    rule = leaf_labels(x$rule, policy_specs(x)),
    action = decision_labels(leaf_decisions(x$rule), x$study$labels), share = x$shares
  )
}

#' @rdname safepolicy_fit
#' @export
glance.safepolicy_fit <- function(x, ...) {
  x <- check_fit(x)
  list2DF(c(
    list(
      learner = class(x)[1], rules = format(x$arguments$rules), nobs = x$study$rows,
      share_treated = decision_share(x, to_treated), share_abstain = decision_share(x, abstain),
      exact = x$exact
    ),
    x$details
  ))
}

decision_share <- function(fit, decision) sum(fit$shares[leaf_decisions(fit$rule) == decision])

#' @rdname safepolicy_fit
#' @export
print.safepolicy_fit <- function(x, ...) {
  fit <- check_fit(x)
  caveats <- c(describe_parted(fit), describe_rationing(fit), describe_extrapolation(fit))
  write_blocks(c(
    wrap_paragraphs(policy_headline(fit)), policy_blocks(fit), wrap_paragraphs(caveats),
    search_caveat(fit)
  ))
  invisible(x)
}

#' @rdname safepolicy_fit
#' @export
summary.safepolicy_fit <- function(object, study = NULL, new_outcomes = FALSE, learned_from = NULL,
                                   ...) {
  object <- check_fit(object)
  report <- list(policy = object, rules = tidy(object))
  report$evidence <- policy_evidence(object, study, new_outcomes, learned_from)
  structure(report, class = "summary.safepolicy_fit")
}

#' @export
print.summary.safepolicy_fit <- function(x, ...) {
  policy <- x$policy
  explanation <- policy_explanation(policy)
  if (!is.null(x$evidence)) explanation <- setdiff(explanation, value_pointer)
  write_blocks(c(
    wrap_paragraphs(c(policy_headline(policy), describe_study(policy$study))),
    policy_blocks(policy),
    wrap_paragraphs(c(explanation, describe_cluster_use(policy), describe_search(policy))),
    if (!is.null(x$evidence)) evidence_blocks(x$evidence, policy)
  ))
  invisible(x)
}

search_caveat <- function(policy) if (!policy$exact) wrap_paragraphs(describe_search(policy))

policy_blocks <- function(policy) UseMethod("policy_blocks")

#' @export
policy_blocks.safepolicy_fit <- function(policy) rule_blocks(policy)

# One block for each decision, listing its rules.
rule_blocks <- function(policy) {
  rules <- tidy(policy)
  decisions <- leaf_decisions(policy$rule)
  seen <- rules$share > 0
  blocks <- lapply(intersect(all_decisions, decisions[seen]), function(decision) {
    own <- rules[seen & decisions == decision, ]
    heading <- sprintf(
      "%s: %s of the study", decision_name(decision, policy), format_share(sum(own$share))
    )
    c(heading, share_lines(own$share, own$rule))
  })
  unseen <- if (!all(seen)) {
    cli::pluralize("tidy() lists {sum(!seen)} more rule{?s}, which no row of the study meets.")
  }
  c(blocks, wrap_paragraphs(c(unseen, describe_choice(policy))))
}

# The name of the one of finite_rules() that the policy is, if it is one.
describe_choice <- function(policy) {
  is_policy_rule <- function(member) identical(simplify_rule(member), policy$rule)
  chosen <- names(Filter(is_policy_rule, policy$arguments$rules[["members"]]))
  if (length(chosen) > 0) sprintf("This is the rule named \"%s\".", chosen[1])
}

decision_name <- function(decision, policy) {
  if (decision != abstain) return(arm_decision_name(decision, policy$study))
  if (inherits(policy, "robust_policy")) "Flip a coin" else "Abstain"
}

# A control with a name may be a treatment too, so only arms coded as no and yes are called
# untreated and treated. `about` has the study's `treatment` and `labels`.
arm_decision_name <- function(decision, about) {
  arm <- arm_names(about)[decision]
  if (!has_yes_no_arms(about)) return(paste("Assign to", arm))
  sprintf("%s (%s)", if (decision == to_treated) "Treat" else "Do not treat", arm)
}

has_yes_no_arms <- function(about) {
  keys <- as.character(arm_keys(about$labels))
  identical(keys, c("0", "1")) || identical(keys, c("no", "yes"))
}

# A code means little without its column's name.
arm_names <- function(about) {
  are_codes <- !anyNA(label_numbers(about$labels)) ||
    all(arm_keys(about$labels) %in% c(0, 1, "no", "yes"))
  if (are_codes) paste(about$treatment, "=", about$labels) else about$labels
}
