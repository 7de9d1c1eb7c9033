#' @rdname policy_stability
#' @export
plot.policy_stability <- function(x, type = "rows", ...) {
  rlang::check_dots_empty()
  check_choice(type, c("rows", "covariates"))
  if (type == "rows") plot_votes(x) else plot_covariate_use(x)
}

plot_votes <- function(stability) {
  styles <- decision_styles(stability$policy)
  groups <- decision_groups(stability)
  decisions <- decision_labels(styles$decision, stability$policy$study$labels)
  panels <- vapply(groups, function(rows) {
    name <- styles$name[decisions == rows$action[1]]
    share <- sum(rows$weight) / nrow(stability$rows)
    sprintf("%s\n%s of rows", wrap_text(name, 26), format_share(share))
  }, character(1), USE.NAMES = FALSE)
  tiles <- do.call(rbind, Map(function(rows, panel) {
    data.frame(vote_tiles(rows, styles$name), panel = factor(panel, panels))
  }, unname(groups), panels))
  ggplot2::ggplot() +
    decision_tiles(tiles) +
    decision_scale(styles) +
    ggplot2::facet_wrap("panel", nrow = 1) +
    ggplot2::scale_x_continuous(
      "Rows that the fit decides this way, sorted (%)", breaks = c(0, 50, 100), expand = c(0, 0)
    ) +
    ggplot2::scale_y_continuous("Refits (%)", expand = c(0, 0)) +
    plot_labels("What the refits decide for each row", c(styles$key, describe_refits(stability))) +
    plot_theme() +
    ggplot2::theme(
      panel.spacing = ggplot2::unit(1.6, "lines"), plot.margin = ggplot2::margin(6, 14, 6, 6)
    )
}

# A stack of three tiles for each distinct tally, as wide as the rows that have it.
vote_tiles <- function(rows, decisions) {
  rows <- rows[order(rows$control - rows$treat, rows$abstain), ]
  last <- which(c(diff(rows$treat) != 0 | diff(rows$abstain) != 0, TRUE))
  right <- 100 * cumsum(rows$weight)[last] / sum(rows$weight)
  tops <- 100 * cbind(0, rows$treat[last], rows$treat[last] + rows$abstain[last], 1)
  tiles <- data.frame(
    xmin = c(0, utils::head(right, -1)), xmax = right, ymin = c(tops[, 1:3]), ymax = c(tops[, 2:4]),
    decision = rep(decisions, each = length(last))
  )
  tiles[tiles$ymax - tiles$ymin > 1e-9, ]
}

plot_covariate_use <- function(stability) {
  used <- utils::head(stability$covariates, most_covariates_shown)
  groups <- c("In the fit", "Not in the fit")
  used$covariate <- factor(used$covariate, rev(used$covariate))
  used$percent <- 100 * used$share
  used$group <- groups[2 - used$in_fit]
  left_out <- nrow(stability$covariates) - nrow(used)
  ggplot2::ggplot(used, column_aes(x = "percent", y = "covariate", fill = "group")) +
    ggplot2::geom_col(width = 0.7, colour = plot_colours[["line"]], linewidth = 0.2) +
    ggplot2::scale_fill_manual(
      NULL, values = stats::setNames(plot_colours[c("dark", "light")], groups)
    ) +
    ggplot2::scale_x_continuous("Refits that use it (%)", limits = c(0, 100)) +
    ggplot2::scale_y_discrete(NULL, labels = axis_text) +
    plot_labels("How often each covariate is used", c(
      describe_refits(stability), if (left_out > 0) sprintf("%d rarer ones are left out.", left_out)
    )) +
    plot_theme()
}
