# The default safety test, which certifies the simplest thing first. Rules that are fixed in advance
# are tested on all rows. A targeted rule must also beat every single arm that passes.

# Returns what new_safe_policy() needs.
test_in_order <- function(study, setup, treats, split) {
  learns <- !inherits(setup$rules, "finite_rules") && length(setup$rules$covariates) > 0
  batch <- if (learns) cram_batches(study, split)
  whole <- testing_part(study, treats)
  groups <- list(fixed_candidates(whole, setup))
  if (learns) groups[[2]] <- targeted_only(crammed_candidate(whole, setup, batch), treats)
  is_arm <- vapply(unlist(groups, recursive = FALSE), function(one) is_leaf(one$rule), logical(1))
  groups <- lapply(Filter(length, groups), lapply, sparing_untried, setup, study, treats)
  gains_over <- function(other, delta) {
    do.call(Map, c(c, lapply(groups, function(group) {
      bounded_gains(whole, changes_from(other, group), delta, test_bounds(setup$test))
    })))
  }
  # The shares of delta are fixed beforehand: one that followed the data would favour lucky samples.
  delta <- setup$delta / (1 + learns)
  candidates <- unlist(groups, recursive = FALSE)
  results <- candidate_table(candidates, gains_over(treats, delta), whole)
  passed <- candidates[is_arm & results$lower_bound > 0]
  if (length(passed) > 0 && !all(is_arm)) {
    # An arm that passes hands on its share of delta (Bretz, Maurer, Brannath and Posch, 2009).
    handed_on <- learns * delta * length(passed) / sum(is_arm)
    over_arms <- lapply(passed, function(arm) gains_over(arm$treats, delta + handed_on)$lower_bound)
    results$bound_over_arm <- ifelse(is_arm, NA, do.call(pmin, over_arms))
  }
  list(candidates = candidates, results = results, scores = whole$scores)
}

# A finite class is taken at its word. Any other holds both single arms.
fixed_candidates <- function(whole, setup) {
  study <- whole$study
  arms <- paste(study$treatment, "=", study$labels, "for everyone")
  rules <- setup$rules[["members"]] %||% stats::setNames(single_arms()$members, arms)
  candidates <- unname(Map(function(rule, label) {
    with_treats(new_candidate(label, list(rule = rule, exact = TRUE)), study, NULL)
  }, rules, names(rules)))
  differs <- vapply(candidates, function(one) any(one$treats != whole$treats), logical(1))
  if (any(differs)) candidates[differs] else candidates[1]
}

# A learned rule that is a single arm has its test already.
targeted_only <- function(candidate, treats) {
  if (is_leaf(candidate$rule) || all(candidate$treats == treats)) list() else list(candidate)
}
