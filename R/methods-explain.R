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
  budget <- policy$details$budget
  cap <- if (!is.null(budget)) sprintf(" that treat at most %s of the study", format_share(budget))
  c(
    paste0(
      "Of the rules searched", cap, ", this one did best on these rows. That alone does not show ",
      "that the groups really differ.",
      if (isFALSE(policy$details$binding)) " The cap made no difference."
    ),
    value_pointer
  )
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
  c(paste(terms, describe_abstention(policy)), value_pointer)
}

describe_abstention <- function(policy) {
  if (!abstain %in% leaf_actions(policy$rule)) {
    return("The search found no such group, which does not show that there is none.")
  }
  if (policy$details$method == "direct") {
    return("Where this policy abstains, moving the effect by that much flips the choice.")
  }
  paste(
    "Where this policy abstains, half of the rows chose an arm, and the other half",
    "did not confirm that it is better by that much."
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
    paste(terms, describe_abstention(policy)),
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
  c(
    sprintf(
      paste(
        "This assumes that no one's effect is within %s of zero. Two thirds of the rows left the",
        "choice open for %s of the study, and the last third settled it by %s."
      ),
      format_amount(details$margin), format_share(details$share_refined), how[[details$refine]]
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
    "Search: ", format(policy$arguments$rules), ". ", proof,
    if (limited) " The near-optimal set limited the second stage."
  )
}
