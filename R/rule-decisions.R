# Decisions, and the policies that make them.

# A decision is a set of arms, held as one bit for each. Abstaining leaves the choice among several.
to_control <- 1L
to_treated <- 2L
abstain <- to_control + to_treated

# In the order that reports list them.
all_decisions <- c(to_treated, abstain, to_control)

# Arms are counted from 0.
arm_decision <- function(arm) bitwShiftL(1L, as.integer(arm))

# The probability of each arm, with a row for each decision. Abstention counts as an even draw.
decision_matrix <- function(decisions, arms = 2) {
  members <- outer(seq_len(2^arms - 1), arm_decision(seq_len(arms) - 1), bitwAnd) > 0
  (members / rowSums(members))[decisions, , drop = FALSE]
}

treated_probabilities <- decision_matrix(seq_len(abstain))[, 2]

treated_probability <- function(decisions) treated_probabilities[decisions]

decision_with <- function(probability) match(probability, treated_probabilities)

decision_labels <- function(decisions, labels) {
  structure(decisions, levels = c(labels, "abstain"), class = "factor")
}

# A rule, the `specs` that read its covariates from new rows, and the `fallback` for rows that it
# cannot decide. A fit is a policy with a record of how it was learned.
new_policy <- function(rule, specs, fallback = NULL) {
  rules <- rules_in_turn(rule, fallback)
  stopifnot(unlist(lapply(rules, leaf_decisions)) %in% all_decisions)
  stopifnot(rule_covariates(rule) %in% names(specs))
  list(rule = rule, specs = specs, fallback = fallback)
}

# The rows of frame `x`, with the covariates that the policy reads.
policy_frame <- function(policy, x) {
  frame <- prediction_frame(policy$specs, x$data)
  frame$rows <- x$rows
  frame
}

policy_decisions <- function(policy, x, recode = identity) {
  rule_decisions(policy$rule, policy_frame(policy, x), policy$fallback, recode)
}

policy_probabilities <- function(policy, x) policy_decisions(policy, x, treated_probability)

policy_matrix <- function(policy, x) decision_matrix(policy_decisions(policy, x))

# Each row's probability of the treated arm.
rule_probabilities <- function(rule, x, fallback = rule$fallback) {
  rule_decisions(rule, x, fallback, treated_probability)
}

is_single_arm <- function(rule) is_leaf(rule) && rule$decision != abstain
