# The object that every learner returns. It is plain data: rules, counts and hashes, never rows.

# `learner` and `arguments` are how to learn it again from other rows; `details` is a flat list
# of single values, which glance() reports. Rows that `rule` cannot decide follow `fallback`.
new_fit <- function(learner, arguments, study, rule, exact, scores, details = list(),
                       fallback = NULL, ...) {
  rule <- simplify_rule(rule)
  used <- unique(c(rule_covariates(rule), if (!is.null(fallback)) rule_covariates(fallback)))
  policy <- structure(
    c(new_policy(rule, study$x$specs[used], fallback), new_learner(learner, arguments), list(
      format = fit_format, exact = exact, details = details,
      shares = leaf_shares(rule, study$x, study$weights),
      study = study_outline(study, scores), ...
    )),
    class = c(learner, "safepolicy_fit")
  )
  is_refit <- study_size(study) < nrow(study$x$data)
  if (is_refit) policy else finish_fit(policy, study)
}

# What only a fit that reaches the user needs. A refit on a part of a study does without it.
finish_fit <- function(policy, study) {
  # Rules that the user wrote, and a rule that was tested against one, stay exactly as they are.
  has_given_cuts <- !is.null(policy$arguments$baseline %||% policy$arguments$rules[["members"]])
  if (!has_given_cuts) policy$rule <- shorten_cuts(policy$rule, study$x)
  policy$recorded <- recorded_as(study$x, names(policy$specs))
  policy$study$signature <- study_signature(study, names(policy$specs))
  if (isTRUE(study$by_cluster)) with_parted_share(policy, study) else policy
}

with_parted_share <- function(policy, study) {
  baseline <- policy$arguments$baseline
  if (!is.null(baseline) && !may_part_clusters(policy$arguments$rules)) {
    caution_parting(policy_probabilities(baseline, study$x), study, "The baseline")
  }
  policy$study$parted <- parted_share(policy_probabilities(policy, study$x), study)
  policy
}

leaf_shares <- function(rule, x, weights) {
  leaves <- rule_leaves(rule, x)
  vapply(seq_along(leaf_decisions(rule)), function(index) {
    sum(weights[which(leaves == index)]) / length(weights)
  }, numeric(1))
}

# What a report says about a study.
study_outline <- function(study, scores = NULL) {
  c(
    outcome_outline(study), study[c("treatment", "labels", "scores")], group_counts(study),
    missing_counts(study),
    list(
      rows = study_size(study), treated_rows = sum(study$treated),
      cost = mean(study$weights * study$cost), known_propensity = !is.null(study$propensity),
      propensity_range = if (!is.null(scores)) range(scores$propensity[, 2]),
      no_overlap = if (!is.null(scores)) mean(!has_overlap(scores)),
      cost_varies = any(study$cost != study$cost[1])
    )
  )
}

is_fit <- function(value) inherits(value, "safepolicy_fit")

# Returns the policy in the present format.
check_fit <- function(policy, name = deparse(substitute(policy))) {
  check_class(policy, "safepolicy_fit", "a fitted policy", name)
  invisible(upgrade_fit(policy))
}

# Anything that can be a baseline, as a policy for the rows of frame `x`.
as_policy <- function(value, x, labels, name) {
  if (!is_fit(value)) {
    rule <- as_rule(value, x, labels, name)
    return(new_policy(rule, x$specs[rule_covariates(rule)]))
  }
  value <- check_fit(value, name)
  if (are_arms_reversed(value$study$labels, labels)) {
    refuse(c(
      "{.arg {name}} was learned with the arms the other way round.",
      x = "Its treated arm is {.val {value$study$labels[2]}}; here it is {.val {labels[2]}}."
    ))
  }
  new_policy(value$rule, policy_specs(value), value$fallback)
}

# Checks the class against a study, and returns it in the form that a fit can keep.
bind_rules <- function(rules, study) {
  check_class(rules, "policy_rules", "a rule class such as `tree_rules()`")
  UseMethod("bind_rules")
}

#' @export
bind_rules.policy_rules <- function(rules, study) {
  names <- rule_names(rules, study$x)
  if (isTRUE(study$by_cluster) && !is.character(rules$covariates)) {
    # A rule may part a cluster only on a covariate that the user named, and `.` names none.
    varying <- intersect(names, varying_covariates(study$x, given_clusters(study)))
    named <- names(formula_covariates(call("~", rules$covariates %||% 1), character()))
    rules$within_clusters <- list(
      named = intersect(varying, named), left_out = setdiff(varying, named)
    )
    names <- setdiff(names, rules$within_clusters$left_out)
  }
  with_covariates(rules, names)
}

may_part_clusters <- function(rules) length(rules$within_clusters$named) > 0

#' @export
bind_rules.finite_rules <- function(rules, study) {
  rules$members <- rules$members %||% Map(function(rule, name) {
    rule <- as_rule(rule, study$x, study$labels, name)
    caution_parting(rule_probabilities(rule, study$x), study, sprintf("The rule \"%s\"", name))
    rule
  }, rules$written, rules$names)
  rules$written <- NULL
  rules
}
