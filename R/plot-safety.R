# The candidates of a safety test: each one's estimated gain, and a line down to its lower bound.

plot_safety <- function(fit) {
  candidates <- safety_rows(fit)
  colours <- stats::setNames(plot_colours[c("dark", "medium", "line")], levels(candidates$status))
  .data <- rlang::.data
  ggplot2::ggplot(candidates, ggplot2::aes(y = .data$label, colour = .data$status)) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["accent"]], linetype = "dashed") +
    ggplot2::geom_linerange(
      ggplot2::aes(xmin = .data$lower_bound, xmax = .data$estimate),
      linewidth = 0.9
    ) +
    ggplot2::geom_point(ggplot2::aes(x = .data$lower_bound), shape = "|", size = 5) +
    ggplot2::geom_point(ggplot2::aes(x = .data$estimate), size = 2.5) +
    ggplot2::scale_colour_manual(values = colours) +
    ggplot2::labs(
      title = safety_title(fit), y = NULL, colour = NULL,
      x = sprintf("Gain over the baseline: %s in mean %s", gain_word(fit$study), fit$study$outcome),
      caption = wrap_text(sprintf(
        paste(
          "Dots are estimates from %s test rows, and bars are %s lower bounds. A candidate passes",
          "if its bar is to the right of the dashed line."
        ),
        format_amount(fit$details$test_rows), format_confidence(fit)
      ), 90)
    ) +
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
  paste("Adopt the new rule: it gains at least", format_bound(fit$details$lower_bound))
}

gain_word <- function(study) if (study$sign > 0) "rise" else "fall"
