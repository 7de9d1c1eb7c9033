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
  check_format(x)
  check_unused(...)
  check_choice(type, c("estimates", "weight", "bias"))
  if (missing(type) && !is.null(covariate)) type <- "weight"
  switch(type,
    estimates = plot_estimates(x), weight = plot_weight(x, covariate), bias = plot_bias(x)
  ) + plot_theme()
}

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
  caption <- "The large point is the method asked for."
  sizes <- ifelse(table$method == fit$method, 4.5, 2.5)
  mapping <- column_aes(x = "estimate", y = "label", colour = "holds_under", shape = "holds_under")
  ggplot2::ggplot(table, mapping) +
    ggplot2::geom_vline(xintercept = 0, colour = plot_colours[["line"]], linetype = "dotted") +
    ggplot2::geom_linerange(column_aes(xmin = "conf.low", xmax = "conf.high"), linewidth = 0.8) +
    ggplot2::geom_point(size = sizes) +
    ggplot2::scale_colour_manual(values = unname(plot_colours[c("dark", "medium")])) +
    plot_labels(describe_effect(fit$study), caption, x = effect_axis(fit)) +
    ggplot2::labs(y = NULL, colour = legend, shape = legend)
}

plot_weight <- function(fit, covariate) {
  profiles <- Filter(nrow, fit$profiles)
  if (length(profiles) == 0) refuse("The study has no covariate to draw the weight against.")
  spread <- vapply(profiles, function(profile) diff(range(profile$weight)), numeric(1))
  covariate <- covariate %||% names(which.max(spread))
  check_choice(covariate, names(profiles))
  profile <- profiles[[covariate]]
  # Labels go down the side, where they have room.
  is_label <- is.factor(profile$value) || is.logical(profile$value)
  axes <- if (is_label) c("y", "x") else c("x", "y")
  on_axes <- function(value, weight) stats::setNames(list(value, weight), axes)
  shape <- if (is_label) {
    guide <- ggplot2::guide_axis(check.overlap = TRUE)
    ggplot2::scale_y_discrete(labels = axis_text, limits = rev, guide = guide)
  } else if (nrow(profile) > 1) {
    ggplot2::geom_line(colour = plot_colours[["dark"]])
  }
  titles <- on_axes(covariate, "Weight w (1 borrows nothing)")
  caption <- "Each point is the mean over a group of experimental rows."
  ggplot2::ggplot(profile, column_aes(!!!on_axes("value", "weight"))) +
    ggplot2::geom_point(colour = plot_colours[["dark"]], size = 2) +
    shape +
    ggplot2::geom_blank(data = data.frame(value = profile$value[1], weight = 0:1)) +
    plot_labels("Weight on the experiment's own controls", caption, x = titles$x, y = titles$y)
}

plot_bias <- function(fit) {
  point <- tipping_point(fit$solutions[[fit$method]], fit$level)
  if (is.na(point)) refuse("This fit borrows nothing, so its interval does not depend on a bound.")
  shift <- fit_shift(fit)
  own <- fit_result(fit, method = "edo")$interval
  marks <- c(point, fit$max_bias, if (!is.null(shift)) abs(shift$interval), diff(own))
  bounds <- seq(0, 1.25 * max(marks[is.finite(marks)]), length.out = 200)
  path <- vapply(bounds, function(bound) {
    unlist(fit_result(fit, bound)[c("estimate", "interval")])
  }, numeric(3))
  path <- data.frame(bound = bounds, estimate = path[1, ], low = path[2, ], high = path[3, ])
  contradicted <- contradicted_region(shift)
  ink <- plot_colours[["dark"]]
  has_point <- point > 0 && is.finite(point)
  ggplot2::ggplot(path, column_aes(x = "bound", y = "estimate", ymin = "low", ymax = "high")) +
    contradicted +
    ggplot2::geom_ribbon(fill = ink, colour = ink, alpha = 0.25, linewidth = 0.3) +
    ggplot2::geom_line(colour = ink, linewidth = 0.8) +
    ggplot2::geom_hline(yintercept = 0, colour = plot_colours[["line"]]) +
    ggplot2::geom_hline(yintercept = own, colour = plot_colours[["line"]], linetype = "dashed") +
    (if (has_point) ggplot2::geom_vline(xintercept = point, colour = plot_colours[["accent"]])) +
    plot_labels(
      sprintf("Estimate and %g%% interval against the assumed shift", 100 * fit$level),
      c(
        "Dashed: the experiment-only interval.", if (has_point) "Vertical line: the tipping point.",
        if (!is.null(contradicted)) "Shaded at the left: bounds that the data contradict."
      ),
      subtitle = describe_tipping_point(fit), y = effect_axis(fit),
      x = sprintf("Largest shift assumed in historical %s (max_bias)", fit$study$outcome)
    )
}

contradicted_region <- function(shift) {
  if (is.null(shift) || !excludes_zero(shift)) return(NULL)
  ggplot2::annotate("rect",
    xmin = 0, xmax = min(abs(shift$interval)), ymin = -Inf, ymax = Inf,
    fill = plot_colours[["line"]], alpha = 0.12
  )
}
