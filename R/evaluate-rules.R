# The evidence for each rule of a policy, and for targeting at all.

values_by_rule <- function(own, study, scores, contrasts, level) {
  groups <- rule_groups(own, study)
  everyone <- rep(TRUE, study_size(study))
  values <- Map(function(members, meets) {
    interval <- function(contrast) {
      as_interval(estimate(study, scores, contrast, members), study, level)
    }
    effect <- interval(average_effect(study))
    names(effect) <- c("effect", paste0("effect.", names(effect)[-1]))
    rows <- out_of_fold(members, study)
    seen <- study$treated[rows & has_outcome(study)]
    list2DF(c(
      share = mean(study$weights * rows), interval(contrasts), effect,
      n_control = sum(seen == 0), n_treated = sum(seen == 1),
      match = sum(study$weights[rows & meets]) / sum(study$weights[rows | meets])
    ))
  }, c(list(list(everyone)), groups$members), c(list(everyone), groups$meets))
  table <- cbind(
    rule = c("overall", groups$label),
    action = decision_labels(c(NA, groups$decision), study$labels), do.call(rbind, values)
  )
  about <- c(
    outcome_outline(study), study[c("treatment", "labels")],
    list(has_cost = any(study$cost != 0), level = level, is_refitted = !is.null(own$refits))
  )
  structure(table, about = about, class = c("rule_values", "data.frame"))
}

unmatched_label <- "chosen only in refits"

# Each rule's `label` and `decision`, the rows that it `meets`, and the `members` on which its
# effect is measured, with a vector for each refit.
rule_groups <- function(own, study) {
  study <- own$training %||% study
  leaves <- rule_leaves(own$rule, policy_frame(own, study$x))
  decision <- leaf_decisions(own$rule)
  label <- leaf_labels(own$rule, own$specs)
  groups <- list(leaves)
  if (!is.null(own$refits)) {
    others <- setdiff(intersect(all_decisions, out_of_fold(own$decisions, study)), decision)
    label <- c(label, rep(unmatched_label, length(others)))
    decision <- c(decision, others)
    shared <- list(leaves, decision, study)
    groups <- Map(closest_rules, own$refits, own$decisions, MoreArgs = shared)
  }
  numbers <- seq_along(decision)
  list(
    label = label, decision = decision, meets = lapply(numbers, `%in%`, x = leaves),
    members = lapply(numbers, function(number) lapply(groups, `%in%`, number))
  )
}

# For each row, the fit's rule that is closest, by Jaccard's index, to the refit's rule for that row
# among those with the same decision. Whole rules are matched because a row's own outcome helped to
# put it in the fit's rule: keeping just the rows on which the two agree would flatter the effect.
closest_rules <- function(refit, decisions, leaves, of_rule, study) {
  own_leaves <- rule_leaves(refit$rule, policy_frame(refit, study$x))
  sizes <- tabulate(leaves, length(of_rule))
  closest <- integer(length(leaves))
  for (rows in split(seq_along(leaves), cell_keys(list(own_leaves, decisions)))) {
    common <- tabulate(leaves[rows], length(of_rule))
    likeness <- common / (sizes + length(rows) - common)
    alike <- which(of_rule == decisions[rows[1]])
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
    fixed_rule(as_policy(policy, study$x, study$labels, "policy"), study)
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
  gains <- do.call(rbind, lapply(arm_decision(0:1), function(arm) {
    contrasts <- policy_contrasts(own, list(decisions = list(rep(arm, study_size(study)))))
    list2DF(as_interval(estimate(study, scores, contrasts), study, level))
  }))
  least <- function(values) study$outcome$sign * min(study$outcome$sign * values)
  best <- which.min(study$outcome$sign * gains$estimate)
  data.frame(
    arm = study$labels[best], estimate = gains$estimate[best], std.error = gains$std.error[best],
    conf.low = least(gains$conf.low), conf.high = least(gains$conf.high)
  )
}
