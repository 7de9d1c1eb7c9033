# What each learner's report says, in plain words. Each function returns paragraphs.

policy_headline <- function(policy) UseMethod("policy_headline")

#' @export
policy_headline.safepolicy_fit <- function(policy) {
  kind <- c(
    welfare_policy = "Treatment policy", abstaining_policy = "Abstaining policy",
    margin_policy = "Margin policy", robust_policy = "Robust policy"
  )
  sprintf("%s for %s", kind[[class(policy)[1]]], describe_outcome(policy$study))
}

policy_explanation <- function(policy) UseMethod("policy_explanation")

value_pointer <- "Use policy_value() to estimate what this policy is worth."

#' @export
policy_explanation.welfare_policy <- function(policy) {
  details <- policy$details
  cap <- if (isTRUE(details$budget >= 0)) {
    paste(c(
      sprintf("At most %s of the study may be treated.", format_share(details$budget)),
      if (isFALSE(details$binding)) "The cap made no difference.", describe_rationing(policy)
    ), collapse = " ")
  }
  c(describe_support(policy), cap, value_pointer)
}

describe_rationing <- function(policy) {
  details <- policy$details
  is_capped <- isTRUE(details$budget >= 0) && isTRUE(details$binding)
  if (is_capped && !is_leaf(policy$rule) && isTRUE(details$heterogeneity_p >= 0.05)) {
    "The rule rations treatment on little evidence, and may choose no better than a lottery."
  }
}

# Whether there is anything to personalise, and what the policy's splits rest on.
describe_support <- function(policy) {
  p <- policy$details$heterogeneity_p
  basis <- if (!isTRUE(policy$details$regularize)) {
    "The search was not regularised, so a split does not show that the groups really differ."
  } else if (is_leaf(policy$rule)) {
    "No group was found for which other advice is better, so everyone gets the same."
  } else if (isTRUE(p >= 0.05) && !isTRUE(policy$details$binding)) {
    "The splits are a best guess on modest evidence; safe_policy() tests whether they pay."
  }
  paste(c(describe_heterogeneity(p, policy$study, "covariates searched"), basis), collapse = " ")
}

#' @export
policy_explanation.abstaining_policy <- function(policy) {
  bonus <- policy$details$bonus
  terms <- sprintf(
    paste(
      "Abstaining hands the choice to someone else. It is valued as a coin flip between the arms",
      "plus a bonus of %s in the units of %s, so it wins where treatment's effect is within %s of",
      "zero."
    ),
    format_amount(bonus), policy$study$outcome, format_amount(2 * bonus)
  )
  c(describe_support(policy), terms, describe_abstention(policy), value_pointer)
}

describe_abstention <- function(policy) {
  if (!abstain %in% leaf_decisions(policy$rule)) {
    return("The search found no group that close, which does not show that there is none.")
  }
  groups <- policy[["abstentions"]]
  amounts <- function(name) vapply(groups[[name]], format_amount, character(1))
  findings <- c(
    "about equal" = "the arms are about equal",
    "not known" = "it is not known whether the arms are that close"
  )
  c(
    sprintf(
      "%s, %s: in the training rows, the effect is %s (95%% interval %s to %s).",
      ifelse(groups$rule == "everyone", "For everyone", paste("Where", groups$rule)),
      findings[groups$reason], amounts("effect"), amounts("conf.low"), amounts("conf.high")
    ),
    if (policy$details$method == "two_stage") {
      paste(
        "Where this policy abstains, half of the rows chose an arm, and the other half did not",
        "confirm that it is better by twice the bonus."
      )
    }
  )
}

#' @export
policy_explanation.robust_policy <- function(policy) {
  details <- policy$details
  terms <- sprintf(
    paste(
      "Outcomes may shift by up to %s for anyone. Choosing an arm risks all of that and a coin",
      "flip half, so a coin flip wins where treatment's effect is within %s of zero."
    ),
    format_amount(details$radius), format_amount(details$radius)
  )
  worst <- vapply(
    details[c("worst_case", "worst_case_low", "worst_case_high")], format_amount, character(1), 4
  )
  c(
    describe_support(policy), terms, describe_abstention(policy),
    sprintf(
      "Under the worst such shift, mean %s is %s (95%% interval %s to %s, cross-validated).",
      policy$study$outcome, worst[1], worst[2], worst[3]
    )
  )
}

#' @export
policy_explanation.margin_policy <- function(policy) {
  details <- policy$details
  how <- c(cate = "a model of treatment's benefit", cells = "the better arm in each cell")
  steps <- if (isTRUE(details$regularize)) {
    c("The first step", "the second")
  } else {
    c("Two thirds of the rows", "the last third")
  }
  c(
    describe_support(policy),
    sprintf(
      paste(
        "This assumes that no one's effect is within %s of zero. %s left the choice open for %s of",
        "the study, and %s settled it by %s."
      ),
      format_amount(details$margin), steps[1], format_share(details$share_refined), steps[2],
      how[[details$refine]]
    ),
    value_pointer
  )
}

describe_search <- function(policy) {
  gap <- policy$details$gap
  proof <- if (policy$exact) {
    "The optimum is proven."
  } else if (isTRUE(gap > 0)) {
    sprintf(
      "The optimum is unproven: on these rows, another rule could add at most %s a row to %s.",
      format_amount(gap, 2), policy$study$outcome
    )
  } else {
    "The optimum is unproven: this is the best rule that was found."
  }
  limited <- isTRUE(policy$details$binding) && is.null(policy$details$budget)
  paste0(
    "Search: ", format(policy$arguments$rules),
    if (isTRUE(policy$details$regularize)) ", regularised", ". ", proof,
    if (limited) " The near-optimal set limited the second stage."
  )
}

# A safe policy changes no row that lacks overlap without counting it at its worst.
describe_extrapolation <- function(policy) {
  share <- policy$study$no_overlap
  if (!isTRUE(share > 0.05) || inherits(policy, "safe_policy")) return(NULL)
  paste(
    "For", format_share(share), "of the study, rows like them almost never took one of the arms.",
    "There the advice rests on a model's extrapolation; safe_policy() does not."
  )
}
