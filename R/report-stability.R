# Reports of policy_stability().

most_covariates_shown <- 20

#' @rdname policy_stability
#' @export
tidy.policy_stability <- function(x, ...) x$rows

#' @rdname policy_stability
#' @export
print.policy_stability <- function(x, ...) {
  rows <- x$rows
  overall <- sprintf(
    "A refit gives the fit's decision to %s of rows on average. For %s of rows, 9 in 10 refits do.",
    format_share(mean(rows$weight * rows$agreement)),
    format_share(mean(rows$weight * (rows$agreement >= 0.9)))
  )
  groups <- decision_groups(x)
  agreement <- vapply(groups, function(own) stats::weighted.mean(own$agreement, own$weight), 0)
  used <- utils::head(x$covariates, most_covariates_shown)
  labels <- paste0(used$covariate, ifelse(used$in_fit, " (in the fit)", ""))
  write_blocks(c(
    wrap_paragraphs(c(describe_refits(x), overall)),
    list(
      c("Agreement, by the fit's decision", share_lines(agreement, names(groups))),
      if (nrow(used) > 0) c("Refits that use each covariate", share_lines(used$share, labels))
    )
  ))
  invisible(x)
}

describe_refits <- function(stability) {
  sprintf(
    "%s refits, each on %s%% of the study's %s rows.", format_amount(stability$resamples),
    format_amount(100 * stability$share), format_amount(nrow(stability$rows))
  )
}

# The rows that get each of the fit's decisions, named by the decision and its share.
decision_groups <- function(stability) {
  rows <- stability$rows
  groups <- split(rows, rows$action)[decision_labels(all_decisions, stability$policy$study$labels)]
  shares <- vapply(groups, function(own) sum(own$weight), numeric(1)) / nrow(rows)
  names <- vapply(all_decisions, decision_name, character(1), stability$policy)
  stats::setNames(groups, sprintf("%s: %s of rows", names, format_share(shares)))[shares > 0]
}
