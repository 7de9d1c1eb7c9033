# The evidence for each rule of a policy, and for targeting at all.

values_by_rule <- function(own, study, scores, estimand, level) {
  groups <- rule_groups(own, study)
  everyone <- rep(TRUE, study_size(study))
  values <- Map(function(members, meets) {
    effect <- held_out_mean(study, scores, average_effect(study), level, members)
    names(effect) <- c("effect", paste0("effect.", names(effect)[-1]))
    rows <- own_fold(members, study)
    list2DF(c(
      share = mean(study$weights * rows), held_out_mean(study, scores, estimand, level, members),
      effect, n_control = sum(study$treated[rows] == 0), n_treated = sum(study$treated[rows] == 1),
      match = sum(study$weights[rows & meets]) / sum(study$weights[rows | meets])
    ))
  }, c(list(matrix(everyone)), groups$members), c(list(everyone), groups$meets))
  table <- cbind(
    rule = c("overall", groups$label), action = action_labels(c(NA, groups$action), study$labels),
    do.call(rbind, values)
  )
  about <- c(
    study[c("outcome", "sign", "treatment", "labels")],
    list(has_cost = any(study$cost != 0), level = level, is_refitted = !is.null(own$refits))
  )
  structure(table, about = about, class = c("rule_values", "data.frame"))
}

unmatched_label <- "chosen only in refits"

# Each rule's `label` and `action`, the rows that it `meets`, and the `members` on which its effect
# is measured, with a column for each refit.
rule_groups <- function(own, study) {
  study <- own$training %||% study
  leaves <- rule_leaves(own$rule, study_frame_for(own, study))
  action <- leaf_actions(own$rule)
  label <- leaf_labels(own$rule, own$specs)
  group <- matrix(leaves)
  if (!is.null(own$refits)) {
    others <- setdiff(intersect(c(1, abstain, 0), own_fold(own$actions, study)), action)
    label <- c(label, rep(unmatched_label, length(others)))
    action <- c(action, others)
    group <- vapply(own$refits, closest_rules, integer(study_size(study)), leaves, action, study)
  }
  list(
    label = label, action = action, meets = lapply(seq_along(action), function(i) leaves %in% i),
    members = lapply(seq_along(action), function(i) !is.na(group) & group == i)
  )
}

# For each row, the fit's rule that is closest, by Jaccard's index, to the refit's rule for that row
# among those with the same decision. Whole rules are matched because a row's own outcome helped to
# put it in the fit's rule: keeping just the rows on which the two agree would flatter the effect.
closest_rules <- function(refit, leaves, actions, study) {
  decisions <- study_actions(refit, study)
  own_leaves <- rule_leaves(refit$rule, study_frame_for(refit, study))
  sizes <- tabulate(leaves, length(actions))
  closest <- integer(length(leaves))
  for (rows in split(seq_along(leaves), cell_keys(list(own_leaves, decisions)))) {
    common <- tabulate(leaves[rows], length(actions))
    likeness <- common / (sizes + length(rows) - common)
    alike <- which(actions == decisions[rows[1]])
    closest[rows] <- alike[order(-likeness[alike], -sizes[alike])][1]
  }
  closest
}

# What summary() and plot() show beside the rules, or NULL without a study.
policy_evidence <- function(policy, study, new_outcomes, learned_from, level = 0.95) {
  check_flag(new_outcomes)
  if (is.null(study %||% learned_from)) return(NULL)
  check_study(study)
  study <- with_folds_of(learned_from, study, list(policy))
  # A rule that holds for everyone was fitted to no one, and refits' splits would not describe it.
  own <- if (is_leaf(policy$rule)) {
    fixed_rule(as_decider(policy, study$x, study$labels, "policy"), study)
  } else {
    evaluated_rule(policy, study, "policy", new_outcomes, learned_from)
  }
  scores <- interval_scores(study)
  caution_no_overlap(study, scores, own, NULL)
  goal <- c("outcome", "sign", "cost")
  has_same_goal <- isTRUE(all.equal(study_outline(study)[goal], policy$study[goal]))
  is_own <- has_same_goal && learned_on(policy, study)
  list(
    rules = value_table(own, NULL, study, scores, level, by_rule = TRUE),
    gain = gain_over_best_arm(own, study, scores, level),
    other_study = if (!is_own) study_outline(study, scores)
  )
}

# The arm is the one that did better on these very rows, so chance counts against the policy; one
# picked on other rows would sometimes be the worse arm. The limits are the less favourable of the
# two arms' limits, which makes an intersection-union test that the policy beats both.
gain_over_best_arm <- function(own, study, scores, level) {
  gains <- do.call(rbind, lapply(0:1, function(arm) {
    estimand <- policy_estimand(own$actions, matrix(arm, study_size(study)))
    list2DF(held_out_mean(study, scores, estimand, level))
  }))
  least <- function(values) study$sign * min(study$sign * values)
  best <- which.min(study$sign * gains$estimate)
  data.frame(
    arm = study$labels[best], estimate = gains$estimate[best], std.error = gains$std.error[best],
    conf.low = least(gains$conf.low), conf.high = least(gains$conf.high)
  )
}
