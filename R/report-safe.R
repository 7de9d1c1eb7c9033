# What a safe policy's report says: the verdict, whom it affects, and what it rests on.

#' @export
policy_headline.safe_policy <- function(policy) {
  c(sprintf("Safety test for %s", describe_outcome(policy$study)), describe_verdict(policy))
}

describe_verdict <- function(policy) {
  details <- policy$details
  if (details$certified) {
    return(sprintf(
      "%s With %s confidence it gains at least %s over the baseline: %s.",
      describe_adoption(policy), format_confidence(policy), format_bound(details$lower_bound),
      describe_gain(policy$study)
    ))
  }
  finding <- if (any(policy$candidates$differs)) {
    sprintf(
      "Nothing was shown to be better with %s confidence: the best bound on a gain is %s (%s).",
      format_confidence(policy), format_bound(details$lower_bound),
      reported_label(policy)
    )
  } else {
    "The search found no rule worth testing against it, where both arms were tried."
  }
  paste("Keep the baseline.", finding, "This is not evidence that no better rule exists.")
}

reported_label <- function(policy) policy$candidates$candidate[policy$candidates$reported]

spares_untried <- function(policy) endsWith(reported_label(policy), where_tried)

describe_adoption <- function(policy) {
  if (spares_untried(policy)) {
    return(paste0(
      "Adopt the candidate \"", reported_label(policy), "\". Elsewhere the baseline stays for ",
      "lack of evidence, and not because it is better there."
    ))
  }
  if (!is_single_arm(policy$rule)) return("Adopt this targeted rule.")
  sprintf("Adopt one arm for everyone: %s.", arm_names(policy$study)[policy$rule$decision])
}

# How targeting fared against giving everyone one arm, which only the default test asks.
describe_targeting <- function(policy) {
  details <- policy$details
  if (!isTRUE(details$regularize) || !details$certified) return(NULL)
  if (spares_untried(policy)) return(NULL)
  is_arm <- vapply(policy$candidates$rule, is_leaf, logical(1))
  if (!is.null(policy$arguments$rules[["members"]]) && !any(is_arm)) {
    return("Only the rules that you listed were tested, so a single arm may do as well or better.")
  }
  if (is_leaf(policy$rule)) return("No targeted rule was shown to be better than this arm.")
  if (is.na(details$bound_over_arm)) return("No single arm that was tested passed.")
  paste0(
    "A single arm also beats the baseline. By a separate bound at the same confidence, this rule ",
    "gains at least ", format_bound(details$bound_over_arm), " over that arm."
  )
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
    wrap_paragraphs(describe_targeting(policy)), change_blocks(policy),
    list(if (certified) "The new rule in full:" else "The baseline:"),
    rule_blocks(policy), wrap_paragraphs(safety_caveats(policy))
  )
}

change_blocks <- function(policy) {
  changes <- policy$changes
  lapply(split(changes, list(changes$from, changes$to), drop = TRUE), function(own) {
    names <- vapply(decision_with(c(own$from[1], own$to[1])), decision_name, "", policy)
    heading <- sprintf(
      "Change from \"%s\" to \"%s\": %s of the study", names[1], names[2],
      format_share(sum(own$share))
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
  design <- describe_test_design(policy)
  heterogeneity <- describe_heterogeneity(
    details$heterogeneity_p, policy$study, "covariates searched"
  )
  if (!reported$differs) return(c(heterogeneity, design))
  result <- sprintf(
    "The %s changes the arm of %s %s, for an estimated gain of %s%s.",
    if (details$certified) "adopted rule" else "one with the best bound",
    format_amount(reported$rows_changed), if (isTRUE(details$regularize)) "rows" else "test rows",
    format_amount(details$estimate),
    if (details$certified) "; passing a test flatters an estimate, so plan on the bound" else ""
  )
  unsupported <- if (reported$rows_without_overlap > 0) {
    sprintf(
      "Of those rows, %s lack overlap and were counted at their worst.",
      format_amount(reported$rows_without_overlap)
    )
  }
  c(
    heterogeneity, paste(c(design, result, unsupported), collapse = " "),
    "The confidence covers one test. Trying other settings until a rule passes voids it."
  )
}

describe_test_design <- function(policy) {
  details <- policy$details
  rows <- policy$study$rows
  if (!isTRUE(details$regularize)) {
    return(sprintf(
      "Method \"%s\" learned %s from %s rows, for a test on the other %s.", details$method,
      cli::pluralize("{details$candidates} candidate{?s}"),
      format_amount(rows - details$test_rows), format_amount(details$test_rows)
    ))
  }
  tested <- policy$candidates$test_rows
  fixed <- cli::pluralize("{sum(tested == rows)} fixed rule{?s} {?was/were}")
  learned <- if (any(tested < rows)) {
    sprintf(", and one learned rule on %s that it had not yet seen", format_amount(min(tested)))
  }
  paste0(fixed, " tested on all ", format_amount(rows), " rows", learned, ".")
}
