#' Draw a fitted policy
#'
#' `type = "rules"` draws the policy as a tree, with each decision's share of the study. Its text
#' is wrapped and sized to fit the device, so give a tree with many leaves a taller one: a quarter
#' of an inch a leaf is enough. With `study`, each rule has its effect and 95% interval beside it,
#' and the caption gives the gain over the best single arm, as in [summary()][safepolicy_fit].
#'
#' `type = "map"` colours the plane of two covariates by the decision there. With `data`, the axes
#' are columns of the data, in their own units, and up to 1,500 evenly spaced rows are drawn as
#' points. Without it, only a policy made of cuts and sets of levels can be mapped, and the axes
#' mark just the cuts. Any other covariate that the policy uses is held at one value, which the
#' caption gives. A point has the colour of its own decision, so it can differ from the map.
#'
#' `type = "safety"` draws the candidates that [safe_policy()] tested, with their bounds.
#'
#' The treated arm is dark, abstaining is mid-toned and the control is light, so the plots read in
#' grey and to the colour-blind.
#'
#' @param x A fitted policy.
#' @param type `"rules"`, `"map"` or `"safety"`.
#' @param data For the map: a data frame, a [policy_study()], or `NULL`.
#' @param covariates For the map: a one-sided formula that names one or two axes, such as
#'   `~ age + cd40`. `NULL` takes the two that the policy asks about for most rows.
#' @param at For the map: a named list of values at which to hold other covariates. By default a
#'   number is held at its median in `data` and a factor at its most common level; without `data`,
#'   at its middle cut and its first level.
#' @param study For the rules: `NULL`, or a [policy_study()] on which to measure each rule. It may
#'   be the policy's own study, or new rows.
#' @inheritParams policy_value
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, bonus = 15, method = "direct")
#' plot(fit)
#' plot(fit, study = trial)
#' plot(fit, type = "map", data = ACTG175)
#' @export
plot.safepolicy_fit <- function(x, type = "rules", data = NULL, covariates = NULL, at = NULL,
                                study = NULL, new_outcomes = FALSE, learned_from = NULL, ...) {
  x <- check_fit(x)
  rlang::check_dots_empty()
  check_choice(type, c("rules", "map", "safety"))
  if (type != "rules" && !is.null(study %||% learned_from)) {
    refuse("{.arg study} and {.arg learned_from} are for {.code type = \"rules\"}.")
  }
  if (type == "map") return(plot_map(x, data, covariates, at))
  if (!is.null(data %||% covariates %||% at)) {
    refuse("{.arg data}, {.arg covariates} and {.arg at} are for {.code type = \"map\"}.")
  }
  if (type == "rules") return(plot_rules(x, policy_evidence(x, study, new_outcomes, learned_from)))
  if (!inherits(x, "safe_policy")) {
    refuse("{.code type = \"safety\"} needs a fit from {.fn safe_policy}, not {.fn {class(x)[1]}}.")
  }
  plot_safety(x)
}

longest_decision <- 36

# Each decision's name, its colour, and the colour of ink that shows on it. Arms whose names would
# crowd the plot move to a `key`, for the caption.
decision_styles <- function(policy) {
  full <- vapply(all_decisions, decision_name, character(1), policy)
  name <- full
  key <- character(3)
  if (any(nchar(full, "width") > longest_decision)) {
    name[-2] <- c("Treated arm", "Control arm")
    key[-2] <- sprintf("%s: %s.", name[-2], rev(arm_names(policy$study)))
  }
  data.frame(
    decision = all_decisions, name = name, key = key,
    fill = unname(plot_colours[c("dark", "medium", "light")]), ink = c("white", "black", "black")
  )
}

policy_labels <- function(policy, caption) {
  headline <- policy_headline(policy)
  plot_labels(headline[1], c(decision_styles(policy)$key, caption), subtitle = headline[-1])
}

# Fills by a column of decisions' names. Outlines match, so that tiles show no seams.
decision_scale <- function(styles) {
  ggplot2::scale_fill_manual(
    NULL, values = stats::setNames(styles$fill, styles$name), aesthetics = c("fill", "colour"),
    breaks = styles$name
  )
}

decision_tiles <- function(tiles) {
  mapping <- column_aes(
    xmin = "xmin", xmax = "xmax", ymin = "ymin", ymax = "ymax", fill = "decision",
    colour = "decision"
  )
  ggplot2::geom_rect(mapping, tiles, linewidth = 0.15, show.legend = TRUE)
}
