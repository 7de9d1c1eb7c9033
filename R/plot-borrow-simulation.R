# Larger error ratios would flatten the ones that matter.
max_relative_error <- 2L

simulation_measures <- c(relative_mse = "Error ratio", coverage = "Coverage", power = "Power")

#' @rdname simulate_borrowing
#' @param x A result of `simulate_borrowing()`.
#' @export
plot.borrowing_simulation <- function(x, ...) {
  rlang::check_dots_empty()
  measures <- outer(names(simulation_measures), c("", "_se"), paste0)
  check_columns(x, c("method", "max_bias", "drift", "level", "runs", measures))
  long <- measure_rows(x)
  nominal <- data.frame(measure = factor("Coverage", simulation_measures), level = x$level[1])
  colours <- c(plot_colours, green = "#009E73", pink = "#CC79A7")
  colours <- colours[c("line", "medium", "accent", "green", "pink", "dark")]
  by_method <- function(values) stats::setNames(values, method_labels())
  lines <- list(
    ggplot2::geom_line(column_aes(linetype = "method")),
    ggplot2::scale_linetype_manual(NULL, values = by_method(c(3, 2, 4, 5, 6, 1)))
  )
  caption <- c(
    format_amount(x$runs[1]), "runs. Bars: two Monte Carlo standard errors.",
    "The error ratio is the mean squared error over that of the experiment alone.",
    if (any(x$relative_mse > max_relative_error)) {
      sprintf("Ratios above %1$d are drawn at %1$d.", max_relative_error)
    }
  )
  ggplot2::ggplot(long, column_aes(x = "drift", y = "value", colour = "method")) +
    ggplot2::geom_hline(column_aes(yintercept = "level"), nominal, colour = "grey70") +
    ggplot2::geom_linerange(column_aes(ymin = "low", ymax = "high"), alpha = 0.4) +
    ggplot2::geom_point(column_aes(shape = "method"), size = 1.8) +
    (if (length(unique(x$drift)) > 1) lines) +
    ggplot2::facet_grid(measure ~ max_bias, scales = "free_y") +
    ggplot2::scale_x_continuous(
      labels = prettyNum, guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_colour_manual(NULL, values = by_method(colours)) +
    ggplot2::scale_shape_manual(NULL, values = by_method(c(1, 2, 0, 4, 17, 16))) +
    plot_labels("Borrowing as the historical controls drift", caption) +
    ggplot2::labs(x = "Drift in the historical outcome", y = NULL) +
    plot_theme() +
    ggplot2::theme(panel.spacing = ggplot2::unit(0.8, "lines"))
}

# One row for each cell and measure. The experiment alone needs no bound, so it is set beside each.
measure_rows <- function(x) {
  x <- as.data.frame(x)
  is_alone <- x$method == "edo"
  bounds <- sort(unique(x$max_bias[!is_alone | all(is_alone)]), decreasing = TRUE)
  x <- rbind(x[!is_alone, ], merge(x[is_alone, names(x) != "max_bias"], list(max_bias = bounds)))
  panels <- paste0("max_bias\n", vapply(bounds, format_amount, character(1), 15))
  do.call(rbind, Map(function(name, top) {
    value <- x[[name]]
    margin <- 2 * x[[paste0(name, "_se")]]
    data.frame(
      measure = factor(simulation_measures[[name]], simulation_measures),
      method = factor(x$method, names(borrow_methods), method_labels()),
      max_bias = factor(x$max_bias, bounds, panels), drift = x$drift, value = pmin(top, value),
      low = pmin(top, pmax(0, value - margin)), high = pmin(top, value + margin)
    )
  }, names(simulation_measures), c(max_relative_error, 1, 1)))
}
