#' Draw the effect in each rule
#'
#' A forest plot of `policy_value(by_rule = TRUE)`. Each line is the effect of the treated arm
#' against the control, net of cost, with its interval. The right side gives the same numbers, and
#' the rows in each arm. The first line is the whole study, and a point's colour is the rule's
#' decision.
#'
#' @param x The result of [policy_value()] with `by_rule = TRUE`.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40 + cd80, ACTG175, "treat", propensity = 0.75)
#' plot(policy_value(~ cd40 < 350, trial, by_rule = TRUE))
#' @export
plot.rule_values <- function(x, ...) {
  rlang::check_dots_empty()
  check_columns(x, c(
    "rule", "action", "share", "effect", "effect.conf.low", "effect.conf.high", "n_control",
    "n_treated", "match"
  ))
  about <- attr(x, "about") %||% refuse("{.arg x} has lost its attributes. Plot it as it was made.")
  styles <- decision_styles(list(study = about))
  lines <- data.frame(x, y = -seq_len(nrow(x)))
  lines$decision <- styles$name[match(x$action, decision_labels(styles$decision, about$labels))]
  ink <- plot_colours[["line"]]
  limits <- column_aes(xmin = "effect.conf.low", xmax = "effect.conf.high")
  ggplot2::ggplot(lines[has_estimate(lines), ], column_aes(x = "effect", y = "y")) +
    ggplot2::geom_vline(xintercept = 0, colour = "grey60") +
    ggplot2::geom_linerange(limits, colour = ink, na.rm = TRUE) +
    ggplot2::geom_point(column_aes(fill = "decision"), shape = 22, size = 3.5, colour = ink) +
    ggplot2::scale_fill_manual(
      NULL, values = stats::setNames(styles$fill, styles$name), breaks = styles$name,
      na.value = "black"
    ) +
    forest_axis(lines) +
    forest_labels(about, styles$key) +
    plot_theme() +
    ggplot2::theme(panel.grid.major.y = ggplot2::element_blank())
}

forest_axis <- function(lines) {
  counts <- paste0("\n", format_amount(lines$n_treated), " / ", format_amount(lines$n_control))
  numbers <- paste0(effect_text(lines), ifelse(has_estimate(lines), paste(counts, "rows"), ""))
  ggplot2::scale_y_continuous(
    NULL, breaks = lines$y, limits = range(lines$y) + c(-0.4, 0.4),
    labels = paste0(wrap_text(shorten_text(lines$rule, 100), 36), likeness_note(lines, "\n")),
    sec.axis = ggplot2::dup_axis(labels = numbers)
  )
}

forest_labels <- function(about, key) {
  arms <- arm_names(about)
  caption <- c(
    key, sprintf("Lines show %s.", describe_rule_effect(about)),
    sprintf("Rows are those on %s / on %s.", arms[2], arms[1]), held_out_caption(about)
  )
  favoured <- shorten_text(if (about$sign > 0) arms else rev(arms), 24)
  plot_labels("The effect in each rule", caption,
    x = sprintf("Below 0 favours %s; above 0, %s", favoured[1], favoured[2])
  )
}

likeness_note <- function(rules, before) {
  notes <- sprintf("%s[%d%% match]", before, as.integer(100 * rules$match))
  ifelse(is_partly_met(rules), notes, "")
}

held_out_caption <- function(about) {
  if (!about$is_refitted) return(NULL)
  paste(
    "Effects are cross-validated: they are from the held-out rows that each refit's closest rule",
    "picks, and the match says how far those are the rule's own rows."
  )
}
