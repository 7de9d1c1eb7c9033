# From the candidates' bounds to the fit.

candidate_table <- function(candidates, changes, test) {
  each <- function(measure, type = numeric(1)) vapply(changes, measure, type)
  weights <- test$study$weights
  list2DF(list(
    candidate = vapply(candidates, `[[`, character(1), "label"),
    differs = each(function(change) any(change$test != 0) || any(change$train != 0), logical(1)),
    share_changed = each(function(change) mean(weights * (change$test != 0))),
    rows_changed = each(function(change) sum(change$test != 0), integer(1)),
    rows_without_overlap = each(function(change) sum(change$test[!test$overlap] != 0), integer(1)),
    estimate = each(function(change) mean(weights * row_gains(test, change$test))),
    test_rows = rep(study_size(test$study), length(changes)),
    bound_over_arm = rep(NA_real_, length(changes))
  ))
}

# Algorithm 3 stops at the first candidate that passes. Otherwise the best bound speaks, unless it
# is the empty 0 of a candidate that only repeats the baseline. Where a single arm has passed, a
# targeted rule goes before it if it is shown to beat that arm, and after it if not.
reported_candidate <- function(results, method) {
  passed <- results$lower_bound > 0
  if (method == "abstention" && any(passed)) return(which(passed)[1])
  over_arm <- results$bound_over_arm
  standing <- ifelse(is.na(over_arm), 0, 2 * (passed & over_arm > 0) - 1)
  order(-standing, !results$differs, -results$lower_bound)[1]
}

# `tested` is list(candidates, results, scores).
new_safe_policy <- function(study, setup, tested, heterogeneity) {
  baseline <- setup$baseline
  results <- tested$results
  reported <- reported_candidate(results, setup$method)
  certified <- results$lower_bound[reported] > 0
  results$reported <- seq_len(nrow(results)) == reported
  results$rule <- lapply(tested$candidates, `[[`, "rule")
  rule <- if (certified) results$rule[[reported]] else baseline$rule
  study$x <- frame_with(study$x, baseline$specs)
  changes <- describe_changes(rule, baseline, study)
  adopted <- if (is_leaf(simplify_rule(rule))) "single arm" else "targeted rule"
  details <- c(
    list(method = setup$method, delta = setup$delta, certified = certified),
    results[reported, c("lower_bound", "estimate")],
    list(share_changed = sum(changes$share), candidates = nrow(results)),
    results[reported, c("test_rows", "bound_over_arm")],
    list(verdict = if (certified) adopted else "baseline", regularize = setup$regularize),
    heterogeneity_p = heterogeneity
  )
  exact <- all(vapply(tested$candidates, `[[`, logical(1), "exact"))
  fit <- new_policy(
    "safe_policy", setup, study, rule, exact, tested$scores, details, baseline_fallback(baseline),
    candidates = results, changes = changes
  )
  fit$specs <- study$x$specs[union(names(fit$specs), names(baseline$specs))]
  fit
}

# Whether a safe policy is a rule that owes nothing to the study's outcomes but its verdict.
is_given_in_advance <- function(policy) {
  if (!inherits(policy, "safe_policy")) return(FALSE)
  if (!policy$details$certified) return(is.null(policy$arguments$baseline$source))
  is_leaf(policy$rule) || length(policy$arguments$rules[["members"]]) == 1
}

# A refit has fewer rows, and its own verdict would say little about the policy in hand. So it gives
# the same kind of rule: its baseline, or its best candidate that is more than a single arm.
with_verdict_of <- function(policy, again, study) {
  candidates <- again$candidates
  rules <- lapply(candidates$rule, simplify_rule)
  best <- order(vapply(rules, is_leaf, logical(1)), !candidates$differs, -candidates$lower_bound)[1]
  baseline <- again$arguments$baseline
  again$rule <- if (policy$details$certified) rules[[best]] else baseline$rule
  again$specs <- frame_with(study$x, baseline$specs)$specs[
    union(rule_covariates(again$rule), names(baseline$specs))
  ]
  again
}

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
