# Reports on a study.

#' @export
print.policy_study <- function(x, ...) {
  write_blocks(study_blocks(study_outline(x), x$x$specs))
  invisible(x)
}

#' @export
summary.policy_study <- function(object, ...) {
  scores <- interval_scores(object, caution)
  effect <- as_interval(estimate(object, scores, average_effect(object)), object)
  structure(
    list(outline = study_outline(object, scores), specs = object$x$specs, effect = list2DF(effect)),
    class = "summary.policy_study"
  )
}

#' @export
print.summary.policy_study <- function(x, ...) {
  effect <- vapply(x$effect, format_amount, character(1))
  write_blocks(c(study_blocks(x$outline, x$specs), wrap_paragraphs(sprintf(
    "Average effect of treatment%s: %s (95%% interval %s to %s).",
    if (x$outline$cost != 0) ", net of cost" else "",
    effect[["estimate"]], effect[["conf.low"]], effect[["conf.high"]]
  ))))
  invisible(x)
}

study_blocks <- function(outline, specs) {
  covariates <- vapply(specs, function(spec) {
    count <- length(spec$levels)
    notes <- c(
      if (is_categorical(spec)) paste(count, if (count == 1) "level" else "levels"),
      if (spec$missing) "some missing"
    )
    if (is.null(notes)) spec$name else sprintf("%s (%s)", spec$name, toString(notes))
  }, character(1))
  wrap_paragraphs(c(
    paste("Study of", describe_outcome(outline)), describe_study(outline),
    paste0("Covariates: ", if (length(specs) == 0) "none" else toString(covariates), ".")
  ))
}

describe_outcome <- function(outline) {
  sprintf("%s (%s is better)", outline$outcome, if (outline$sign > 0) "higher" else "lower")
}

describe_study <- function(outline) {
  scores <- c(dr = "doubly robust", ipw = "inverse propensity weighted")[outline$scores]
  paste(c(
    sprintf(
      "%s rows%s: %s treated (%s = %s) and %s not (%s).", format_amount(outline$rows),
      describe_groups(outline),
      format_amount(outline$treated_rows), outline$treatment, outline$labels[2],
      format_amount(outline$rows - outline$treated_rows), outline$labels[1]
    ),
    describe_missing(outline),
    if (outline$cost != 0) sprintf("Treatment costs %s a row.", format_amount(outline$cost)),
    sprintf("Scores are %s.", if (is.na(scores)) "supplied" else scores),
    describe_propensities(outline)
  ), collapse = " ")
}

describe_missing <- function(sample) {
  counts <- sample$no_outcome
  c(
    if (!is.null(counts)) {
      paste(
        "Of these,", format_amount(counts[2]), "treated rows and", format_amount(counts[1]),
        "controls have no outcome. Similar rows that have one are weighted up, so results assume",
        "that outcomes are missing at random, given arm and covariates."
      )
    },
    if (isTRUE(sample$unseen_rows > 0)) {
      paste(
        format_share(sample$unseen_rows / sample$rows),
        "of rows are of a kind that almost never has an outcome, so intervals are wider."
      )
    },
    if (isTRUE(sample$left_out > 0)) {
      cli::pluralize("{sample$left_out} more incomplete row{?s} {?is/are} left out altogether.")
    }
  )
}

describe_groups <- function(sample) {
  counts <- unlist(sample[c("clusters", "strata")])
  if (is.null(counts)) return("")
  paste0(" in ", paste(vapply(counts, format_amount, ""), names(counts), collapse = " and "))
}

describe_propensities <- function(outline) {
  if (outline$known_propensity) return("Propensities are known.")
  assumption <- "Propensities are estimated, so results assume no unmeasured confounding."
  if (is.null(outline$no_overlap)) return(assumption)
  c(assumption, sprintf(
    "They run from %.2f to %.2f, and %s of rows lack overlap between the arms.",
    outline$propensity_range[1], outline$propensity_range[2], format_share(outline$no_overlap)
  ))
}

describe_cluster_use <- function(policy) {
  left_out <- policy$arguments$rules$within_clusters$left_out
  c(describe_parted(policy), if (length(left_out) > 0) {
    paste(
      "Arms were assigned by cluster, so the search left out covariates that vary within clusters:",
      paste0(toString(first_few(left_out)), "."),
      "To let a rule part a cluster, name them in the rule class's `covariates`."
    )
  })
}

describe_parted <- function(policy) {
  if (isTRUE(policy$study$parted > 0)) describe_parting(policy$study$parted, "The policy")
}
