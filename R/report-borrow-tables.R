# The tables in the summary of a borrowed estimate.

max_balance_rows <- 12

# `columns` is a named list of text. Those in `left` are aligned to the left.
table_lines <- function(columns, left) {
  cells <- Map(function(column, name, index) {
    format(c(name, column), justify = if (index %in% left) "left" else "right")
  }, columns, names(columns), seq_along(columns))
  trimws(do.call(paste, c(unname(cells), sep = "  ")), "right")
}

# What each row's interval needs.
estimate_conditions <- function(fit, estimates) {
  bounds <- estimates$holds_under
  stretched <- vapply(estimates$method, extrapolates, logical(1), fit = fit) & is.finite(bounds)
  labels <- ifelse(bounds == 0, "no shift", paste("shift <=", format_amount(fit$max_bias)))
  paste0(ifelse(bounds == Inf, "any shift", labels), ifelse(stretched, "+", ""))
}

estimates_blocks <- function(fit, estimates) {
  if (nrow(estimates) == 1) return(NULL)
  amount <- amount_formatter(fit)
  conditions <- estimate_conditions(fit, estimates)
  lines <- table_lines(left = c(1, 5), list(
    "  Method" = paste(ifelse(estimates$method == fit$method, "*", " "), estimates$label),
    Estimate = amount(estimates$estimate),
    Interval = paste(amount(estimates$conf.low), "to", amount(estimates$conf.high)),
    Borrowed = format_share(estimates$borrowed), "Holds under" = conditions
  ))
  notes <- c(
    "* The method asked for.",
    if (any(endsWith(conditions, "+"))) "+ Also extrapolates beyond the history's covariates.",
    if (!is.null(fit$history$adjusted)) {
      paste(
        "All rows but the first use the history's prediction of the outcome to cut noise",
        "(prognostic adjustment), which adds no bias under any shift."
      )
    }
  )
  list(lines, unlist(wrap_paragraphs(notes)))
}

balance_blocks <- function(balance) {
  if (NROW(balance) == 0 || anyNA(balance$after)) return(NULL)
  shown <- utils::head(balance[order(-abs(balance$before)), ], max_balance_rows)
  means <- function(values) vapply(values, format_amount, character(1))
  gaps <- function(values) sprintf("%.2f", round(values, 2) + 0)
  lines <- table_lines(left = 1, list(
    Covariate = shown$covariate, Experiment = means(shown$experiment),
    History = means(shown$historical), "Gap before" = gaps(shown$before),
    "Gap after" = gaps(shown$after)
  ))
  hidden <- nrow(balance) - nrow(shown)
  note <- paste(c(
    if (hidden > 0) sprintf("%d more are in summary(fit)$balance.", hidden),
    "Gaps are history minus experiment, in the experiment's standard deviations, before and after",
    "weighting. A regression correction closes what is left."
  ), collapse = " ")
  c(list(lines), wrap_paragraphs(note))
}

# The table of a planning simulation.

#' @export
print.borrowing_simulation <- function(x, ...) {
  shown <- c("method", "max_bias", "drift", "relative_mse", "coverage", "relative_width", "power")
  if (nrow(x) == 0 || !all(c(shown, "runs") %in% names(x))) return(NextMethod())
  cat("Borrowing over", format_amount(x$runs[1]), "runs; as.data.frame() shows every column.\n")
  print(as.data.frame(x)[shown], digits = 3, row.names = FALSE)
  invisible(x)
}
