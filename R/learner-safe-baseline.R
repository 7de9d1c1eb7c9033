# The baseline of a safe policy, and how another rule departs from it.

# An as_decider() result. A fit keeps it in this form, which refers to no workspace.
bind_baseline <- function(baseline, study, new_outcomes = NULL) {
  if (inherits(baseline, "safepolicy_baseline")) return(baseline)
  decider <- as_decider(baseline, study$x, study$labels, "baseline")
  if (is_policy(baseline) && is_training_study(baseline, study, "baseline", new_outcomes)) {
    decider$source <- upgrade_fit(baseline)
  }
  structure(decider, class = "safepolicy_baseline")
}

# The baseline as one rule, which carries the baseline's own fallback along.
baseline_fallback <- function(baseline) {
  rule <- baseline$rule
  rule$fallback <- baseline$fallback
  rule
}

# The groups that `rule` treats differently, with the arm that each moves from and to.
describe_changes <- function(rule, baseline, study) {
  moves <- simplify_rule(graft(rule, function(to) {
    graft(baseline$rule, function(from) leaf(if (from == to) 0i else complex(1, from, to)))
  }))
  codes <- leaf_actions(moves)
  specs <- label_specs(study$x$specs, recorded_as(study$x, rule_covariates(moves)))
  changes <- data.frame(
    rule = leaf_labels(moves, specs), from = Re(codes), to = Im(codes),
    share = leaf_shares(moves, study)
  )
  changes <- changes[changes$from != changes$to & changes$share > 0, ]
  data.frame(changes, row.names = NULL)
}
