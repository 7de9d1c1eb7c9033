# The evidence beside a policy's rules, in words. See policy_evidence().

evidence_blocks <- function(evidence, policy) {
  about <- attr(evidence$rules, "about")
  rules <- evidence$rules[-1, ]
  in_study <- c(policy$shares > 0, logical(nrow(rules) - length(policy$shares)))
  rules <- rules[in_study | rules$share > 0, ]
  heading <- sprintf("Evidence for each rule: %s.", describe_rule_effect(about))
  decisions <- lapply(all_decisions, function(decision) {
    own <- rules[rules$action == decision_labels(decision, about$labels), ]
    if (nrow(own) > 0) c(decision_name(decision, policy), evidence_lines(own, about))
  })
  c(
    wrap_paragraphs(c(describe_other_study(evidence$other_study), heading)), decisions,
    wrap_paragraphs(c(describe_held_out(about), describe_gain_over_arm(evidence, policy)))
  )
}

describe_other_study <- function(outline) {
  if (!is.null(outline)) paste("The evidence below is from another study.", describe_study(outline))
}

evidence_lines <- function(rules, about) {
  arms <- arm_names(about)
  counts <- sprintf(
    ", from %s rows on %s and %s on %s", format_amount(rules$n_treated), arms[2],
    format_amount(rules$n_control), arms[1]
  )
  findings <- paste0(effect_text(rules), ifelse(has_estimate(rules), counts, ""))
  likeness <- sprintf("The refits' rows match this rule's by %s.", format_share(rules$match))
  unlist(lapply(seq_len(nrow(rules)), function(i) {
    notes <- c(findings[i], if (is_partly_met(rules)[i]) likeness[i])
    c(
      strwrap(rules$rule[i], report_width(), indent = 2, exdent = 4),
      strwrap(notes, report_width(), indent = 6, exdent = 6)
    )
  }))
}

is_partly_met <- function(rules) {
  rules$share > 0 & rules$match < 1 & rules$rule != unmatched_label
}

# Where the refits mostly pick other rows, their effect would be mistaken for this rule's.
has_estimate <- function(rules) rules$share > 0 & !(is_partly_met(rules) & rules$match < 0.5)

effect_text <- function(rules) {
  texts <- Map(format_interval, rules$effect, rules$effect.conf.low, rules$effect.conf.high)
  ifelse(has_estimate(rules), unlist(texts), "not stable: no estimate")
}

# All three numbers get the decimal places that show the interval's width to two digits.
format_interval <- function(estimate, low, high) {
  if (!isTRUE(high > low)) {
    return(paste(format_amount(estimate), if (is.na(low)) "(no interval)" else "exactly"))
  }
  places <- max(0, 1 - floor(log10((high - low) / 2)))
  texts <- formatC(c(estimate, low, high), places, width = 1, format = "f", big.mark = ",")
  sprintf("%s (%s to %s)", texts[1], texts[2], texts[3])
}

describe_rule_effect <- function(about) {
  arms <- arm_names(about)
  sprintf(
    "the effect of %s against %s on %s%s, with its %s%% interval", arms[2], arms[1],
    describe_outcome(about), if (about$has_cost) ", net of cost" else "", format(100 * about$level)
  )
}

describe_held_out <- function(about) {
  if (!about$is_refitted) return(NULL)
  paste(
    "The rows that chose a rule would flatter it. So the policy was learned again without each",
    "fold, and each effect is measured on the held-out rows that the closest rule with the same",
    "decision picks."
  )
}

describe_gain_over_arm <- function(evidence, policy) {
  gain <- evidence$gain
  about <- attr(evidence$rules, "about")
  arm <- arm_names(about)[match(gain$arm, about$labels)]
  if (is_single_arm(policy$rule)) return(describe_arms(evidence$rules))
  if (gain$estimate == 0 && isTRUE(gain$std.error == 0)) {
    return(sprintf("Every held-out row is assigned to %s, so targeting shows no gain.", arm))
  }
  limits <- about$sign * c(gain$conf.low, gain$conf.high)
  verdict <- if (isFALSE(policy$details$certified)) {
    "The safety test is stricter than this interval, and its verdict stands."
  } else if (isTRUE(min(limits) > 0)) {
    "The policy does better than either arm alone."
  } else if (isTRUE(max(limits) < 0)) {
    "That arm alone does better than the policy."
  } else {
    "The policy is not shown to do better than that arm alone."
  }
  paste(c(
    sprintf(
      "Against the best single arm, %s for everyone, the policy changes mean %s%s by %s.", arm,
      about$outcome, if (about$has_cost) " net of cost" else "",
      format_interval(gain$estimate, gain$conf.low, gain$conf.high)
    ),
    "The interval allows for either arm being the best.",
    verdict,
    if (gain$arm == about$labels[2] && isTRUE(policy$arguments$budget < 1)) {
      "The budget does not allow that arm for everyone."
    }
  ), collapse = " ")
}

# `rules` starts with the average effect.
describe_arms <- function(rules) {
  about <- attr(rules, "about")
  limits <- about$sign * c(rules$effect.conf.low[1], rules$effect.conf.high[1])
  if (!isTRUE(prod(sign(limits)) > 0)) return("Neither arm is shown to be better on average.")
  sprintf("The interval favours %s on average.", arm_names(about)[1 + (limits[1] > 0)])
}
