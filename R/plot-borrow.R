#' Plot a borrowed effect estimate
#'
#' @param x A result of [borrow_ate()].
#' @param type `"estimates"` sets the methods side by side. `"weight"` draws the mean weight on the
#'   experiment's own controls, in bins of a covariate. `"bias"` draws the interval against the
#'   assumed bound on the shift, with the tipping point.
#' @param covariate A string: the covariate for `type = "weight"`. `NULL` is the one along which the
#'   weight varies most.
#' @param ... Not used.
#' @return A ggplot object.
#' @examplesIf requireNamespace("causaldata", quietly = TRUE)
#' nsw <- policy_study(re78 ~ age + educ + black + marr + re74 + re75,
#'   data = causaldata::nsw_mixtape, treatment = "treat", propensity = 185 / 445
#' )
#' fit <- borrow_ate(nsw, historical = causaldata::cps_mixtape)
#' plot(fit)
#' plot(fit, "weight", covariate = "age")
#' plot(fit, "bias")
#' @export
plot.borrowed_ate <- function(x, type = "estimates", covariate = NULL, ...) {
  check_choice(type, c("estimates", "weight", "bias"))
  if (missing(type) && !is.null(covariate)) type <- "weight"
  switch(type,
    estimates = plot_estimates(x), weight = plot_weight(x, covariate), bias = plot_bias(x)
  ) + plot_theme()
}

# Maps aesthetics to columns by name.
aes_columns <- function(...) do.call(ggplot2::aes, lapply(list(...), as.name))

effect_axis <- function(fit) {
  paste0("Effect on ", fit$study$outcome, if (fit$study$has_cost) ", net of cost")
}

plot_estimates <- function(fit) {
  table <- estimates_table(fit)
  labels <- sprintf("%s\n%s borrowed", table$label, format_share(table$borrowed))
  table$label <- factor(labels, rev(labels))
  bounds <- sort(unique(table$holds_under), decreasing = TRUE)
  table$holds_under <- factor(table$holds_under, bounds, vapply(bounds, name_bound, character(1)))
  legend <- sprintf("%g%% interval holds under", 100 * fit$level)
  faces <- ifelse(table$method == fit$method, 3.2, 1.8)
  mapping <- aes_columns(x = "estimate", y = "label", colour = "holds_under", shape = "holds_under")
  ggplot2::ggplot(table, mapping) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["line"]], linetype = "dotted") +
    ggplot2::geom_linerange(aes_columns(xmin = "conf.low", xmax = "conf.high"), linewidth = 0.8) +
    ggplot2::geom_point(size = faces) +
    ggplot2::scale_colour_manual(values = unname(plot_colours[c("dark", "medium")])) +
    ggplot2::labs(
      title = wrap_text(describe_effect(fit$study), 70), x = effect_axis(fit), y = NULL,
      colour = legend, shape = legend, caption = "The large point is the method asked for."
    )
}

plot_weight <- function(fit, covariate) {
  profiles <- Filter(nrow, fit$profiles)
  if (length(profiles) == 0) refuse("The study has no covariate to draw the weight against.")
  spread <- vapply(profiles, function(profile) diff(range(profile$weight)), numeric(1))
  covariate <- covariate %||% names(which.max(spread))
  check_choice(covariate, names(profiles))
  profile <- profiles[[covariate]]
  is_discrete <- is.factor(profile$value) || is.logical(profile$value)
  ggplot2::ggplot(profile, aes_columns(x = "value", y = "weight")) +
    (if (!is_discrete && nrow(profile) > 1) ggplot2::geom_line(colour = plot_colours[["dark"]])) +
    ggplot2::geom_point(colour = plot_colours[["dark"]], size = 2) +
    ggplot2::expand_limits(y = 0:1) +
    ggplot2::labs(
      title = "Weight on the experiment's own controls", x = covariate,
      y = "Weight w (1 borrows nothing)",
      caption = "Each point is the mean over a group of experimental rows."
    )
}

plot_bias <- function(fit) {
  point <- tipping_point(fit$solutions[[fit$method]], fit$level)
  if (is.na(point)) refuse("This fit borrows nothing, so its interval does not depend on a bound.")
  shift <- fit_shift(fit)
  marks <- c(point, fit$max_bias, abs(shift$interval), diff(fit_result(fit, method = "edo")$interval))
  bounds <- seq(0, 1.25 * max(marks[is.finite(marks)]), length.out = 200)
  path <- vapply(bounds, function(bound) unlist(fit_result(fit, bound)[1:2]), numeric(3))
  path <- data.frame(bound = bounds, estimate = path[1, ], low = path[2, ], high = path[3, ])
  has_point <- point > 0 && is.finite(point)
  ggplot2::ggplot(path, aes_columns(x = "bound", y = "estimate", ymin = "low", ymax = "high")) +
    contradicted_region(shift) +
    ggplot2::geom_ribbon(fill = plot_colours[["dark"]], alpha = 0.25) +
    ggplot2::geom_line(colour = plot_colours[["dark"]], linewidth = 0.8) +
    ggplot2::geom_hline(yintercept = 0, colour = plot_colours[["line"]]) +
    ggplot2::geom_hline(
      yintercept = fit_result(fit, method = "edo")$interval, colour = plot_colours[["line"]],
      linetype = "dashed"
    ) +
    (if (has_point) ggplot2::geom_vline(xintercept = point, colour = plot_colours[["accent"]])) +
    ggplot2::labs(
      title = sprintf("Estimate and %g%% interval against the assumed shift", 100 * fit$level),
      subtitle = wrap_text(describe_tipping_point(fit), 85), y = effect_axis(fit),
      x = sprintf("Largest shift assumed in historical %s (max_bias)", fit$study$outcome),
      caption = paste0(
        "Dashed: the experiment-only interval.", if (has_point) " Vertical line: the tipping point.",
        if (!is.null(contradicted_region(shift))) " Grey: bounds that the data contradict."
      )
    )
}

contradicted_region <- function(shift) {
  if (is.null(shift) || !excludes_zero(shift)) return(NULL)
  ggplot2::annotate("rect",
    xmin = 0, xmax = min(abs(shift$interval)), ymin = -Inf, ymax = Inf,
    fill = plot_colours[["line"]], alpha = 0.2
  )
}

#' @rdname simulate_borrowing
#' @param x A result of `simulate_borrowing()`.
#' @export
plot.borrowing_simulation <- function(x, ...) {
  measures <- c(
    relative_mse = "Mean squared error / experiment only", coverage = "Coverage", power = "Power"
  )
  labels <- vapply(borrow_methods[x$method], `[[`, character(1), "label")
  bounds <- vapply(x$max_bias, format_amount, character(1))
  labels <- paste0(labels, ifelse(is.finite(x$max_bias), paste0(", max_bias = ", bounds), ""))
  long <- do.call(rbind, lapply(names(measures), function(name) {
    data.frame(
      measure = factor(measures[[name]], measures), method = factor(labels, unique(labels)),
      drift = x$drift, value = x[[name]], margin = 2 * x[[paste0(name, "_se")]]
    )
  }))
  ceiling <- ifelse(long$measure == measures[[1]], max_relative_error, 1)
  long$low <- pmin(ceiling, pmax(0, long$value - long$margin))
  long$high <- pmin(ceiling, long$value + long$margin)
  is_cut <- any(long$value > ceiling)
  long$value <- pmin(ceiling, long$value)
  nominal <- data.frame(measure = factor("Coverage", measures), level = x$level[1])
  colours <- rep_len(unname(plot_colours[c("line", "dark", "medium", "accent")]), length(labels))
  ggplot2::ggplot(long, aes_columns(x = "drift", y = "value", colour = "method")) +
    ggplot2::geom_hline(aes_columns(yintercept = "level"), nominal, linetype = "dotted") +
    ggplot2::geom_linerange(aes_columns(ymin = "low", ymax = "high"), alpha = 0.5) +
    ggplot2::geom_line(aes_columns(linetype = "method"), linewidth = 0.7) +
    ggplot2::facet_wrap("measure", scales = "free_y", labeller = ggplot2::label_wrap_gen(22)) +
    ggplot2::scale_colour_manual(values = colours, guide = ggplot2::guide_legend(ncol = 2)) +
    ggplot2::labs(
      title = "Borrowing as the historical controls drift", x = "Drift in the historical outcome",
      y = NULL, colour = NULL, linetype = NULL, caption = paste0(
        format_amount(x$runs[1]), " runs. Bars: two Monte Carlo standard errors.",
        if (is_cut) sprintf(" Error ratios above %1$d are drawn at %1$d.", max_relative_error)
      )
    ) +
    plot_theme()
}

max_relative_error <- 2L
