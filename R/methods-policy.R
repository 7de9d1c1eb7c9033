#' Read a fitted policy
#'
#' Every learner returns a `safepolicy_fit`. `print()` lists its rules, `summary()` also explains
#' them, `tidy()` gives them as a table and `glance()` gives the fit as one row. None of them
#' reports a value measured on the training rows; [policy_value()] gives an honest one. Rules that
#' no row of the study meets still apply to new rows, but only `tidy()` lists them.
#'
#' A fit is plain R data with a format version. It holds no training rows, so it can be saved with
#' [saveRDS()] and handed on.
#'
#' @param x,object A fitted policy.
#' @param ... Ignored.
#' @return `tidy()`: a data frame with a row for each rule, which holds its condition (`rule`), its
#'   `action`, and the weighted `share` of the study that it covers. No two rules overlap. A list of
#'   more than eight cells, from [margin_policy()], is cut short; [as_sql()] writes them all.
#'
#'   `glance()`: a data frame of one row, with the `learner`, its class of `rules`, `nobs`, the
#'   shares treated and abstaining, `exact` (whether each search proved its optimum), and the
#'   learner's own settings and results.
#' @seealso [predict.safepolicy_fit()], [plot.safepolicy_fit()], [as_sql()]
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, bonus = 15, method = "direct")
#' summary(fit)
#' tidy(fit)
#' glance(fit)
#' @name safepolicy_fit
NULL

#' @rdname safepolicy_fit
#' @export
tidy.safepolicy_fit <- function(x, ...) {
  check_policy(x)
  data.frame(
    rule = leaf_labels(x$rule, x$specs),
    action = action_labels(leaf_actions(x$rule), x$study$labels), share = x$shares
  )
}

#' @rdname safepolicy_fit
#' @export
glance.safepolicy_fit <- function(x, ...) {
  check_policy(x)
  list2DF(c(
    list(
      learner = class(x)[1], rules = format(x$arguments$rules), nobs = x$study$rows,
      share_treated = action_share(x, 1), share_abstain = action_share(x, abstain), exact = x$exact
    ),
    x$details
  ))
}

action_share <- function(policy, action) sum(policy$shares[leaf_actions(policy$rule) == action])

#' @rdname safepolicy_fit
#' @export
print.safepolicy_fit <- function(x, ...) {
  check_policy(x)
  write_blocks(c(wrap_paragraphs(policy_headline(x)), policy_blocks(x), search_caveat(x)))
  invisible(x)
}

#' @rdname safepolicy_fit
#' @export
summary.safepolicy_fit <- function(object, ...) {
  check_policy(object)
  structure(list(policy = object, rules = tidy(object)), class = "summary.safepolicy_fit")
}

#' @export
print.summary.safepolicy_fit <- function(x, ...) {
  policy <- x$policy
  write_blocks(c(
    wrap_paragraphs(c(policy_headline(policy), describe_study(policy$study))),
    policy_blocks(policy), wrap_paragraphs(c(policy_explanation(policy), describe_search(policy)))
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
  actions <- leaf_actions(policy$rule)
  seen <- rules$share > 0
  blocks <- lapply(intersect(c(1, abstain, 0), actions[seen]), function(action) {
    own <- rules[seen & actions == action, ]
    heading <- sprintf(
      "%s: %s of the study", action_name(action, policy), format_share(sum(own$share))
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

action_name <- function(action, policy) {
  if (action == abstain) return(if (inherits(policy, "robust_policy")) "Flip a coin" else "Abstain")
  arm <- sprintf("(%s = %s)", policy$study$treatment, policy$study$labels[action + 1])
  paste(if (action == 1) "Treat" else "Do not treat", arm)
}
