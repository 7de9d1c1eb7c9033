# Larger error ratios would flatten the ones that matter.
max_relative_error <- 2L

#' @rdname simulate_borrowing
#' @param x A result of `simulate_borrowing()`.
#' @export
plot.borrowing_simulation <- function(x, ...) {
  rlang::check_dots_empty()
  long <- simulation_measures(x)
  nominal <- data.frame(measure = factor("Coverage", levels(long$measure)), level = x$level[1])
  colours <- c(plot_colours[c("line", "dark", "medium", "accent")], "#009E73", "#CC79A7")
  is_cut <- any(x$relative_mse > max_relative_error)
  ggplot2::ggplot(long, aes_columns(x = "drift", y = "value", colour = "method")) +
    ggplot2::geom_hline(aes_columns(yintercept = "level"), nominal, colour = "grey70") +
    ggplot2::geom_linerange(aes_columns(ymin = "low", ymax = "high"), alpha = 0.4) +
    ggplot2::geom_line(aes_columns(linetype = "max_bias"), linewidth = 0.7) +
    ggplot2::geom_point(aes_columns(shape = "method")) +
    ggplot2::facet_wrap("measure", scales = "free_y", labeller = ggplot2::label_wrap_gen(22)) +
    ggplot2::scale_colour_manual(values = unname(colours)) +
    ggplot2::labs(
      title = "Borrowing as the historical controls drift", x = "Drift in the historical outcome",
      y = NULL, colour = NULL, shape = NULL, caption = paste0(
        format_amount(x$runs[1]), " runs. Bars: two Monte Carlo standard errors.",
        if (is_cut) sprintf(" Error ratios above %1$d are drawn at %1$d.", max_relative_error)
      )
    ) +
    plot_theme() +
    ggplot2::theme(legend.box = "vertical", legend.margin = ggplot2::margin())
}

# One row for each cell and measure.
simulation_measures <- function(x) {
  measures <- c(
    relative_mse = "Mean squared error / experiment only", coverage = "Coverage", power = "Power"
  )
  labels <- unname(vapply(borrow_methods[x$method], `[[`, character(1), "label"))
  bounds <- sort(unique(x$max_bias), decreasing = TRUE)
  do.call(rbind, Map(function(name, top) {
    value <- x[[name]]
    margin <- 2 * x[[paste0(name, "_se")]]
    data.frame(
      measure = factor(measures[[name]], measures), method = factor(labels, unique(labels)),
      max_bias = factor(x$max_bias, bounds, vapply(bounds, format_amount, character(1))),
      drift = x$drift, value = pmin(top, value), low = pmin(top, pmax(0, value - margin)),
      high = pmin(top, value + margin)
    )
  }, names(measures), c(max_relative_error, 1, 1)))
}
