# From the candidates' bounds to the fit.

# `gains` is from bounded_gains().
candidate_table <- function(candidates, gains, part) {
  changed <- lapply(candidates, function(one) one$treats != part$treats)
  count <- function(values) vapply(changed, function(rows) sum((values * rows)[part$tested]), 0)
  differs <- vapply(changed, any, logical(1))
  list2DF(list(
    candidate = vapply(candidates, `[[`, character(1), "label"), differs = differs,
    share_changed = count(part$study$weights) / sum(part$study$weights[part$tested]),
    rows_changed = as.integer(count(1)),
    rows_without_overlap = as.integer(count(!has_overlap(part$scores))),
    estimate = gains$estimate, test_rows = vapply(candidates, `[[`, integer(1), "test_rows"),
    bound_over_arm = rep(NA_real_, length(candidates)),
    lower_bound = ifelse(differs, gains$lower_bound, 0)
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
  changes <- describe_changes(rule, baseline, study$x, study$weights)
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
  fit <- new_fit(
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
  members <- length(policy$arguments$rules[["members"]])
  is_arm <- members == 0 && policy$details$test_rows == policy$study$rows
  is_leaf(policy$rule) || is_arm || members == 1
}

# A refit has fewer rows, and its own verdict would say little about the policy in hand. So it gives
# the same kind of rule: its baseline, or its best candidate that is more than a single arm.
with_verdict_of <- function(fit, again, study) {
  candidates <- again$candidates
  rules <- lapply(candidates$rule, simplify_rule)
  best <- order(vapply(rules, is_leaf, logical(1)), !candidates$differs, -candidates$lower_bound)[1]
  baseline <- again$arguments$baseline
  rule <- if (fit$details$certified) rules[[best]] else baseline$rule
  used <- union(rule_covariates(rule), names(baseline$specs))
  new_policy(rule, frame_with(study$x, baseline$specs)$specs[used], again$fallback)
}

# An as_policy() result. A fit keeps it in this form, which refers to no workspace.
bind_baseline <- function(baseline, study, new_outcomes = NULL) {
  if (inherits(baseline, "safepolicy_baseline")) return(baseline)
  policy <- as_policy(baseline, study$x, study$labels, "baseline")
  if (is_fit(baseline) && is_training_study(baseline, study, "baseline", new_outcomes)) {
    policy$source <- upgrade_fit(baseline)
  }
  structure(policy, class = "safepolicy_baseline")
}

# The baseline as one rule, which carries the baseline's own fallback along.
baseline_fallback <- function(baseline) {
  rule <- baseline$rule
  rule$fallback <- baseline$fallback
  rule
}

# The groups that `rule` treats differently, with the probability of treatment that each moves from
# and to. The leaves of `moves` number the pairs of decisions, and are 0 where the two agree.
describe_changes <- function(rule, baseline, x, weights) {
  pairs <- expand.grid(from = seq_len(abstain), to = seq_len(abstain))
  moves <- simplify_rule(graft(rule, function(to) {
    graft(baseline$rule, function(from) leaf((from != to) * (from + abstain * (to - 1L))))
  }))
  specs <- label_specs(x$specs, recorded_as(x, rule_covariates(moves)))
  shares <- leaf_shares(moves, x, weights)
  shown <- leaf_decisions(moves) > 0 & shares > 0
  data.frame(
    rule = leaf_labels(moves, specs)[shown],
    lapply(pairs[leaf_decisions(moves)[shown], ], treated_probability), share = shares[shown]
  )
}
