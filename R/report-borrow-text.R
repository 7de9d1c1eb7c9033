# The sentences and tables that report a borrowed estimate.

# A smaller share of the experiment with no historical counterpart goes unmentioned.
notable_share <- 0.01

# Amounts in the outcome's units, all to the precision that the experiment supports.
amount_formatter <- function(fit) {
  width <- diff(fit_result(fit, method = "edo")$interval)
  digits <- if (width > 0) max(0, 2 - floor(log10(width))) else 3
  function(value) formatC(round(value, digits) + 0, digits, format = "f", big.mark = ",", width = 1)
}

describe_interval <- function(result, fit) {
  ends <- amount_formatter(fit)(result$interval)
  sprintf("%g%% interval %s to %s", 100 * fit$level, ends[1], ends[2])
}

describe_effect <- function(study) {
  sprintf(
    "Average effect of %s (%s against %s) on %s%s", study$treatment, study$labels[2],
    study$labels[1], describe_outcome(study), if (study$has_cost) ", net of cost" else ""
  )
}

borrow_heading <- function(fit) {
  result <- fit_result(fit)
  estimate <- sprintf(
    "%s estimate: %s (%s)", borrow_methods[[fit$method]]$label,
    amount_formatter(fit)(result$estimate), describe_interval(result, fit)
  )
  list(unlist(wrap_paragraphs(c(describe_effect(fit$study), estimate))))
}

borrow_findings <- function(fit) {
  wrap_paragraphs(c(
    paste(c(describe_assumption(fit), describe_assignment(fit$study)), collapse = " "),
    describe_samples(fit), describe_shift(fit), describe_tipping_point(fit)
  ))
}

describe_assumption <- function(fit) {
  solution <- fit$solutions[[fit$method]]
  bound <- allowed_shift(solution, fit$max_bias)
  if (solution$trusted$moments$share == 0) return("No historical control is borrowed.")
  if (bound == Inf) {
    return(paste(
      "The interval holds however far the historical outcomes have shifted, because it rests on",
      "the experiment's own controls. Only the estimate borrows, so it is a little off centre."
    ))
  }
  shift <- fit_shift(fit)
  c(
    paste("The interval assumes", name_bound(bound), "between historical and concurrent controls."),
    if (!is.null(shift) && contradicts(shift, bound)) "THE DATA CONTRADICT THIS ASSUMPTION.",
    if (extrapolates(fit, fit$method)) {
      sprintf(
        "It also extrapolates to the %s of the experiment that has no historical counterpart.",
        format_share(fit$history$unmatched)
      )
    }
  )
}

name_bound <- function(bound) {
  if (bound == 0) return("no shift")
  if (bound == Inf) "any shift" else paste("a shift of at most", format_amount(bound))
}

extrapolates <- function(fit, method) {
  identical(borrow_methods[[method]]$reach, "whole") && fit$history$unmatched >= notable_share
}

describe_assignment <- function(study) {
  if (study$randomised) return(NULL)
  c(
    "Propensities are estimated, so the result assumes no unmeasured confounding.",
    if (study$lacks_overlap > 0) {
      paste(format_share(study$lacks_overlap / study$rows), "of rows lack overlap between arms.")
    }
  )
}

describe_size <- function(sample) {
  paste0(
    format_amount(sample$rows), if (sample$weighted) " weighted", " rows",
    describe_groups(sample)
  )
}

describe_samples <- function(fit) {
  study <- fit$study
  history <- fit$history
  own <- sprintf(
    "The experiment has %s, with %s controls.", describe_size(study), format_amount(study$controls)
  )
  own <- paste(c(own, describe_missing(study)), collapse = " ")
  if (is.null(history)) return(own)
  unclustered <- !is.null(study$clusters) && is.null(history$clusters)
  paste0(
    own, " The history has ", describe_size(history), if (unclustered) ", taken as independent",
    ". ", paste(describe_use(fit), collapse = " ")
  )
}

describe_use <- function(fit) {
  history <- fit$history
  if (is.null(history$balance)) {
    return(sprintf("Too few resemble the experiment, above all in %s.", history$obstacle))
  }
  result <- fit_result(fit)
  c(
    sprintf(
      "It gets %s of the weight in the control mean, as much as %s more controls.",
      format_share(borrowed_share(result)), format_amount(round(effective_controls(fit, result)))
    ),
    if (history$unmatched >= notable_share) {
      sprintf("For %s of the experiment it has few similar rows.", format_share(history$unmatched))
    }
  )
}

describe_shift <- function(fit) {
  if (is.null(fit$history)) return(NULL)
  shift <- fit_shift(fit)
  if (is.null(shift)) return("Shift: unknown, because the samples do not overlap.")
  amount <- amount_formatter(fit)
  verdict <- if (excludes_zero(shift)) {
    "That is evidence of a real shift."
  } else {
    paste("An average shift as large as", amount(max(abs(shift$interval))), "cannot be ruled out.")
  }
  paste(
    "Shift: at equal covariates, the historical controls' mean", fit$study$outcome,
    "minus the concurrent controls' is", amount(shift$estimate),
    sprintf("(%s).", describe_interval(shift, fit)), verdict
  )
}

describe_tipping_point <- function(fit) {
  solution <- fit$solutions[[fit$method]]
  point <- tipping_point(solution, fit$level)
  if (is.na(point)) return(NULL)
  if (point == Inf) return("Tipping point: none. The interval excludes zero at every max_bias.")
  finding <- if (point == 0) {
    "Tipping point: 0. The interval includes zero even if no shift is assumed."
  } else {
    paste0(
      "Tipping point: ", format_amount(point), ". The interval excludes zero if the shift is ",
      "assumed to be smaller than that at every covariate value (max_bias)."
    )
  }
  paste(c(finding, tipping_caveat(fit, solution, point)), collapse = " ")
}

tipping_caveat <- function(fit, solution, point) {
  shift <- fit_shift(fit)
  if (!is.null(solution$guarded) && excludes_zero(borrow_result(solution, Inf, fit$level))) {
    return("With no bound it rests on the experiment's own controls, and then it excludes zero.")
  }
  if (point == 0 || is.null(shift)) return(NULL)
  if (contradicts(shift, point)) return("The data show a larger shift, so that cannot be assumed.")
  if (max(abs(shift$interval)) > point) {
    "The data allow a larger shift, so that claim needs outside knowledge."
  }
}

describe_weight <- function(fit) {
  weight <- fit$weight
  if (weight$scale == 0 || weight$reach == "whole") return(NULL)
  varying <- weight_covariates(weight)
  if (length(varying) > 0) {
    sprintf("The share borrowed varies with %s, as the shift or the noise does.", toString(varying))
  } else {
    "The share borrowed is the same wherever the samples overlap."
  }
}

weight_covariates <- function(weight) {
  unique(weight$reader$owners[unlist(lapply(weight$tilts, `[[`, "columns"))])
}

describe_overlap <- function(history) {
  if (is.null(history$shift)) return(NULL)
  paste0(
    "Overlap: ", format_amount(history$alike), " of the ", format_amount(history$rows),
    " historical rows lie within the experiment's range of covariates",
    if (history$alike < history$rows) sprintf(" (%s rules out the most)", history$obstacle),
    ". Weighted to resemble it, they count as ", format_amount(round(history$shift$effective_size)),
    "."
  )
}
