# The candidates of a safety test: each one's estimated gain, and a line down to its lower bound.

plot_safety <- function(fit) {
  candidates <- safety_rows(fit)
  by_status <- function(values) stats::setNames(values, levels(candidates$status))
  caption <- c(
    "Dots are estimates, and bars are", format_confidence(fit), "lower bounds that hold together.",
    "A candidate passes if its bar is to the right of the dashed line.",
    describe_targeting(fit)
  )
  gain <- paste("Gain over the baseline:", gain_word(fit$study), "in mean", fit$study$outcome)
  if (fit$study$cost != 0) gain <- paste0(gain, ", net of cost")
  ggplot2::ggplot(candidates, column_aes(y = "label", colour = "status")) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["accent"]], linetype = "dashed") +
    ggplot2::geom_linerange(column_aes(xmin = "lower_bound", xmax = "estimate"), linewidth = 0.9) +
    ggplot2::geom_point(column_aes(x = "lower_bound"), shape = "|", size = 5, show.legend = FALSE) +
    ggplot2::geom_point(column_aes(x = "estimate", shape = "status"), size = 3, fill = "white") +
    ggplot2::scale_colour_manual(values = by_status(plot_colours[c("dark", "medium", "line")])) +
    ggplot2::scale_shape_manual(values = by_status(c(15, 16, 21))) +
    plot_labels(safety_title(fit), caption, x = gain) +
    ggplot2::labs(y = NULL, colour = NULL, shape = NULL) +
    plot_theme()
}

safety_rows <- function(fit) {
  candidates <- fit$candidates
  changed <- paste("changes", format_share(candidates$share_changed))
  labels <- make.unique(paste0(
    candidates$candidate, "\n", ifelse(candidates$differs, changed, "same as the baseline")
  ))
  status <- ifelse(candidates$lower_bound > 0, 2 - candidates$reported, 3)
  data.frame(
    candidates[c("estimate", "lower_bound")],
    label = factor(labels, rev(labels)),
    status = factor(status, 1:3, c("Adopted", "Passed", "Did not pass"))
  )
}

safety_title <- function(fit) {
  if (!fit$details$certified) return("Keep the baseline: no candidate was shown to be better")
  adopted <- if (is_leaf(fit$rule)) "one arm for everyone" else "the targeted rule"
  sprintf("Adopt %s: it gains at least %s", adopted, format_bound(fit$details$lower_bound))
}

gain_word <- function(study) if (study$sign > 0) "rise" else "fall"
