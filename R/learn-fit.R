# The object that every learner returns. It is plain data: rules, counts and hashes, never rows.

# `learner` and `arguments` are how to learn it again from other rows; `details` is a flat list
# of single values, which glance() reports. Rows that `rule` cannot decide follow `fallback`.
new_policy <- function(learner, arguments, study, rule, exact, scores, details = list(),
                       fallback = NULL, ...) {
  rule <- simplify_rule(rule)
  used <- unique(c(rule_covariates(rule), if (!is.null(fallback)) rule_covariates(fallback)))
  policy <- structure(
    list(
      format = fit_format, learner = learner, arguments = arguments, rule = rule,
      fallback = fallback, exact = exact, details = details, specs = study$x$specs[used],
      shares = leaf_shares(rule, study), study = study_outline(study, scores), ...
    ),
    class = c(learner, "safepolicy_fit")
  )
  is_refit <- study_size(study) < nrow(study$x$data)
  if (is_refit) policy else finish_policy(policy, study)
}

# What only a fit that reaches the user needs. A refit on a part of a study does without it.
finish_policy <- function(policy, study) {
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
    caution_parting(study_actions(baseline, study), study, "The baseline")
  }
  policy$study$parted <- parted_share(study_actions(policy, study), study)
  policy
}

leaf_shares <- function(rule, study) {
  leaves <- rule_leaves(rule, study$x)
  vapply(seq_along(leaf_actions(rule)), function(index) {
    sum(study$weights[which(leaves == index)]) / study_size(study)
  }, numeric(1))
}

# What a report says about a study.
study_outline <- function(study, scores = NULL) {
  c(
    study[c("outcome", "treatment", "labels", "sign", "scores")], group_counts(study),
    missing_counts(study),
    list(
      rows = study_size(study), treated_rows = sum(study$treated),
      cost = mean(study$weights * study$cost), known_propensity = !is.null(study$propensity),
      propensity_range = if (!is.null(scores)) range(scores$propensity),
      no_overlap = if (!is.null(scores)) mean(!scores$overlap),
      cost_varies = any(study$cost != study$cost[1])
    )
  )
}

is_policy <- function(value) inherits(value, "safepolicy_fit")

# Returns the policy in the present format.
check_policy <- function(policy, name = deparse(substitute(policy))) {
  check_class(policy, "safepolicy_fit", "a fitted policy", name)
  invisible(upgrade_fit(policy))
}

# An argument that was itself learned on the study, such as a baseline, is learned again too.
refit <- function(policy, study) {
  policy <- upgrade_fit(policy)
  arguments <- lapply(policy$arguments, function(value) {
    if (is.list(value) && !is.null(value[["source"]])) refit(value[["source"]], study) else value
  })
  study <- with_goal_of(policy, study)
  do.call(policy$learner, c(list(quote(study)), arguments), envir = environment())
}

# Anything that can be a baseline, as list(rule, fallback, specs), for the rows of frame `x`.
as_decider <- function(value, x, labels, name) {
  if (!is_policy(value)) {
    rule <- as_rule(value, x, labels, name)
    return(list(rule = rule, fallback = NULL, specs = x$specs[rule_covariates(rule)]))
  }
  value <- check_policy(value, name)
  if (are_arms_reversed(value$study$labels, labels)) {
    refuse(c(
      "{.arg {name}} was learned with the arms the other way round.",
      x = "Its treated arm is {.val {value$study$labels[2]}}; here it is {.val {labels[2]}}."
    ))
  }
  list(rule = value$rule, fallback = value$fallback, specs = policy_specs(value))
}

# The chance of treatment that a policy or an as_decider() result gives each row of a study.
study_actions <- function(decider, study) {
  rule_actions(decider$rule, study_frame_for(decider, study), decider$fallback)
}

study_frame_for <- function(decider, study) {
  x <- prediction_frame(decider$specs, study$x$data)
  x$rows <- study$x$rows
  x
}

action_labels <- function(actions, labels) {
  codes <- c(1L, 3L, 2L)[2 * actions + 1]
  structure(codes, levels = c(labels, "abstain"), class = "factor")
}
