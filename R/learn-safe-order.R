# The default safety test, which certifies the simplest thing first. Rules that are fixed in advance
# are tested on all rows. A targeted rule must also beat every single arm that passes.

# Returns what new_safe_policy() needs.
test_in_order <- function(study, setup, actions, split) {
  learns <- !inherits(setup$rules, "finite_rules") && length(setup$rules$covariates) > 0
  batch <- if (learns) cram_batches(study, split)
  whole <- testing_part(study, NULL, actions)
  groups <- list(fixed = fixed_candidates(whole, setup))
  if (learns) groups$learned <- targeted_only(crammed_candidate(whole, setup, batch), actions)
  is_arm <- vapply(unlist(unname(groups), recursive = FALSE), function(one) is_leaf(one$rule), TRUE)
  groups <- lapply(groups, lapply, sparing_untried, setup, study, actions)
  # The shares of delta are fixed beforehand: one that followed the data would favour lucky samples.
  delta <- setup$delta / (1 + learns)
  bounds_over <- function(other, delta) {
    unlist(lapply(groups, group_bounds, whole, other, delta, setup$test), use.names = FALSE)
  }
  candidates <- unlist(unname(groups), recursive = FALSE)
  results <- candidate_table(
    candidates, lapply(candidates, function(one) list(test = one$actions - actions)), whole
  )
  results$estimate <- vapply(candidates, function(one) {
    mean_gain(whole, one$contrast(actions))$estimate
  }, numeric(1))
  results$test_rows <- vapply(candidates, `[[`, integer(1), "test_rows")
  results$lower_bound <- ifelse(results$differs, bounds_over(actions, delta), 0)
  passed <- candidates[is_arm & results$lower_bound > 0]
  if (length(passed) > 0 && !all(is_arm)) {
    # An arm that passes hands on its share of delta (Bretz, Maurer, Brannath and Posch, 2009).
    handed_on <- learns * delta * length(passed) / sum(is_arm)
    over_arms <- lapply(passed, function(arm) bounds_over(arm$actions, delta + handed_on))
    results$bound_over_arm <- ifelse(is_arm, NA, do.call(pmin, over_arms))
  }
  list(candidates = candidates, results = results, scores = whole)
}

# A finite class is taken at its word. Any other holds both single arms.
fixed_candidates <- function(whole, setup) {
  study <- whole$study
  rules <- setup$rules[["members"]] %||%
    stats::setNames(list(leaf(0), leaf(1)), paste(study$treatment, "=", study$labels, "for everyone"))
  candidates <- unname(Map(function(rule, label) {
    actions <- rule_actions(rule, study$x)
    list(
      label = label, rule = rule, exact = TRUE, actions = actions, test_rows = study_size(study),
      contrast = function(other) actions - other
    )
  }, rules, names(rules)))
  differs <- vapply(candidates, function(one) any(one$actions != whole$actions), logical(1))
  if (any(differs)) candidates[differs] else candidates[1]
}

# A learned rule that is a single arm has its test already.
targeted_only <- function(candidate, actions) {
  if (is_leaf(candidate$rule) || all(candidate$actions == actions)) list() else list(candidate)
}

# Lower bounds on the gains over the actions `other`, which hold together with chance 1 - delta.
group_bounds <- function(candidates, whole, other, delta, test) {
  if (length(candidates) == 0) return(numeric())
  changes <- lapply(candidates, function(one) list(test = one$contrast(other)))
  bound <- if (test == "guarded") guarded_bounds else normal_bounds
  bound(NULL, whole, changes, delta) -
    vapply(changes, function(change) gain_bias(whole, change$test), numeric(1))
}
