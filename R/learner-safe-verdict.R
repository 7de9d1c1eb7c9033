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
    estimate = each(function(change) mean(weights * row_gains(test, change$test)))
  ))
}

# Algorithm 3 stops at the first candidate that passes. Otherwise the best bound speaks, unless it
# is the empty 0 of a candidate that only repeats the baseline.
reported_candidate <- function(results, method) {
  passed <- which(results$lower_bound > 0)
  if (method == "abstention" && length(passed) > 0) return(passed[1])
  order(!results$differs, -results$lower_bound)[1]
}

new_safe_policy <- function(study, setup, candidates, results, train, test) {
  baseline <- setup$baseline
  reported <- reported_candidate(results, setup$method)
  certified <- results$lower_bound[reported] > 0
  rule <- if (certified) candidates[[reported]]$rule else baseline$rule
  results$reported <- seq_along(candidates) == reported
  results$rule <- lapply(candidates, `[[`, "rule")
  changes <- describe_changes(rule, baseline, study)
  details <- list(
    method = setup$method, delta = setup$delta, certified = certified,
    lower_bound = results$lower_bound[reported], estimate = results$estimate[reported],
    share_changed = sum(changes$share), candidates = length(candidates),
    test_rows = study_size(test$study)
  )
  scores <- Map(c, train[c("propensity", "overlap")], test[c("propensity", "overlap")])
  exact <- all(vapply(candidates, `[[`, logical(1), "exact"))
  fit <- new_policy(
    "safe_policy", setup, study, rule, exact, scores, details, baseline_fallback(baseline),
    candidates = results, changes = changes
  )
  fit$specs <- study$x$specs[union(names(fit$specs), names(baseline$specs))]
  fit
}
