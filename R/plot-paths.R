# Held-out value along a grid of bonuses or budgets.

#' @rdname bonus_path
#' @export
plot.bonus_path <- function(x, ...) {
  rlang::check_dots_empty()
  about <- path_about(x, c("bonus", "share_abstain", "with_bonus"))
  panels <- c("Share abstaining (%)", wrap_text(path_value_name(about), 80))
  values <- data.frame(x, at = x$bonus, panel = factor(panels[2], panels))
  shares <- data.frame(at = x$bonus, y = 100 * x$share_abstain, panel = factor(panels[1], panels))
  ink <- plot_colours[["medium"]]
  caption <- c(path_caption, if (about$is_gain) "Zero is the baseline.")
  plot_path(values, about, "with_bonus", c("Abstention as a coin flip", "With the bonus added")) +
    ggplot2::geom_line(column_aes(y = "y", group = "panel"), shares, colour = ink) +
    ggplot2::geom_point(column_aes(y = "y"), shares, colour = ink) +
    ggplot2::geom_blank(column_aes(y = "y"), replace(shares[1, ], "y", 0)) +
    ggplot2::facet_wrap("panel", ncol = 1, scales = "free_y") +
    plot_labels("What abstaining costs", caption, x = paste("Bonus, in units of", about$outcome)) +
    ggplot2::labs(y = NULL) +
    ggplot2::theme(strip.text = ggplot2::element_text(hjust = 0, size = ggplot2::rel(1)))
}

#' @rdname budget_path
#' @export
plot.budget_path <- function(x, ...) {
  rlang::check_dots_empty()
  about <- path_about(x, c("budget", "at_random", "exact", "gap"))
  lines <- c("Learned policy", "The same share treated at random")
  plot_path(data.frame(x, at = 100 * x$budget), about, "at_random", lines) +
    plot_labels("Gain over treating no one, by budget", c(path_caption, describe_gaps(x)),
      x = "Budget (% that may be treated)", y = path_value_name(about)
    )
}

path_caption <- "Values are cross-validated and net of cost. The band is a pointwise 95% interval."

path_about <- function(path, columns) {
  check_columns(path, c(columns, "estimate", "conf.low", "conf.high"))
  attr(path, "about") %||% refuse("{.arg x} has lost its attributes. Plot the path as it was made.")
}

path_value_name <- function(about) {
  paste(if (about$is_gain) "Change in mean" else "Mean", describe_outcome(about))
}

describe_gaps <- function(path) {
  if (all(path$exact)) return(NULL)
  c(
    sprintf("The best rule is unproven at %d of %d budgets.", sum(!path$exact), nrow(path)),
    if (!anyNA(path$gap)) {
      sprintf("On the study's rows, another could add at most %s.", format_amount(max(path$gap), 2))
    }
  )
}

# The estimate with its band, and a dashed line for the column `compared`; `lines` names the two.
plot_path <- function(values, about, compared, lines) {
  both <- rbind(
    data.frame(values, y = values$estimate, line = factor(lines[1], lines)),
    data.frame(values, y = values[[compared]], line = factor(lines[2], lines))
  )
  ink <- plot_colours[["dark"]]
  zero <- if (about$is_gain) {
    ggplot2::geom_hline(column_aes(yintercept = "y"), replace(both[1, ], "y", 0), colour = "grey60")
  }
  band <- column_aes(ymin = "conf.low", ymax = "conf.high")
  ggplot2::ggplot(values, column_aes(x = "at")) +
    zero +
    ggplot2::geom_ribbon(band, fill = ink, alpha = 0.15) +
    ggplot2::geom_line(column_aes(y = "y", linetype = "line", colour = "line"), both) +
    ggplot2::geom_point(column_aes(y = "estimate"), colour = ink) +
    ggplot2::scale_linetype_manual(NULL, values = c("solid", "22")) +
    ggplot2::scale_colour_manual(NULL, values = c(ink, plot_colours[["line"]])) +
    plot_theme()
}
