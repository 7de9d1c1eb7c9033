# What a safe policy's report says: the verdict, whom it affects, and what it rests on.

#' @export
policy_headline.safe_policy <- function(policy) {
  c(sprintf("Safety test for %s", describe_outcome(policy$study)), describe_verdict(policy))
}

describe_verdict <- function(policy) {
  details <- policy$details
  if (details$certified) {
    return(sprintf(
      "Adopt this rule. With %s confidence it gains at least %s over the baseline: %s.",
      format_confidence(policy), format_bound(details$lower_bound), describe_gain(policy$study)
    ))
  }
  finding <- if (any(policy$candidates$differs)) {
    sprintf(
      "No candidate was shown to be better with %s confidence: the best bound on the gain is %s.",
      format_confidence(policy), format_bound(details$lower_bound)
    )
  } else {
    "The search found no rule worth testing against it."
  }
  paste("Keep the baseline.", finding, "This is not evidence that no better rule exists.")
}

format_confidence <- function(policy) paste0(format(100 * (1 - policy$details$delta)), "%")

# Rounded down, so that the bound printed is never more than the bound proved.
format_bound <- function(bound) {
  if (bound == 0) return("0")
  unit <- 10^(floor(log10(abs(bound))) - 2)
  format_amount(floor(bound / unit) * unit)
}

describe_gain <- function(study) {
  sprintf(
    "mean %s%s, over everyone, is %s by that much or more", study$outcome,
    if (study$cost != 0) " net of cost" else "", if (study$sign > 0) "higher" else "lower"
  )
}

#' @export
policy_blocks.safe_policy <- function(policy) {
  certified <- policy$details$certified
  c(
    change_blocks(policy), list(if (certified) "The new rule in full:" else "The baseline:"),
    rule_blocks(policy), wrap_paragraphs(safety_caveats(policy))
  )
}

change_blocks <- function(policy) {
  changes <- policy$changes
  lapply(split(changes, list(changes$from, changes$to), drop = TRUE), function(own) {
    before <- c("does not treat", "abstains on", "treats")[2 * own$from[1] + 1]
    after <- c("Leave untreated", "Abstain on", "Treat")[2 * own$to[1] + 1]
    heading <- sprintf(
      "Change: %s these, whom the baseline %s (%s of the study)",
      tolower(after), before, format_share(sum(own$share))
    )
    c(strwrap(heading, report_width()), share_lines(own$share, own$rule))
  })
}

safety_caveats <- function(policy) {
  arguments <- policy$arguments
  unguarded <- arguments$method == "hcpi_t" ||
    (arguments$test == "normal" && arguments$method != "hcpi_ci")
  certified <- policy$details$certified
  c(
    if (certified && unguarded) {
      paste(
        "This bound assumes normal means. It certifies too often when outcomes are rare or skewed,",
        "or few rows differ from the baseline; the default test does not."
      )
    },
    if (certified && !policy$study$known_propensity) {
      paste(
        "Propensities were estimated. The verdict assumes that the covariates hold every common",
        "cause of arm and outcome, and that the model of one of the two has their shape right."
      )
    },
    if (!is.null(arguments$baseline$source)) {
      paste(
        "The baseline was learned from these same rows. That tilts the test in its favour and",
        "voids the stated confidence: test it on new rows."
      )
    }
  )
}

#' @export
policy_explanation.safe_policy <- function(policy) {
  details <- policy$details
  reported <- policy$candidates[policy$candidates$reported, ]
  design <- sprintf(
    "Method \"%s\" learned %s from %s rows, for a test on the other %s.", details$method,
    cli::pluralize("{details$candidates} candidate{?s}"),
    format_amount(policy$study$rows - details$test_rows), format_amount(details$test_rows)
  )
  if (!reported$differs) return(design)
  result <- sprintf(
    "The %s changes the arm of %s test rows, for an estimated gain of %s%s.",
    if (details$certified) "adopted rule" else "one with the best bound",
    format_amount(reported$rows_changed), format_amount(details$estimate),
    if (details$certified) "; passing a test flatters an estimate, so plan on the bound" else ""
  )
  blind <- if (reported$rows_without_overlap > 0) {
    sprintf(
      "Of those rows, %s lack overlap and were counted at their worst.",
      format_amount(reported$rows_without_overlap)
    )
  }
  c(
    paste(c(design, result, blind), collapse = " "),
    "The confidence covers one test. Trying other seeds or settings until a rule passes voids it."
  )
}
