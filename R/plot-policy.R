#' Draw a fitted policy
#'
#' `type = "rules"` draws the policy as a tree, with each decision's share of the study. Its text
#' is wrapped and sized to fit the device, so give a tree with many leaves a taller one: a quarter
#' of an inch a leaf is enough.
#'
#' `type = "safety"` draws the candidates that [safe_policy()] tested, with their bounds.
#'
#' Treating is dark, abstaining is mid-toned and not treating is light, so the plots read in grey
#' and to the colour-blind.
#'
#' @param x A fitted policy.
#' @param type `"rules"` or `"safety"`.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, bonus = 15, method = "direct")
#' plot(fit)
#' @export
plot.safepolicy_fit <- function(x, type = "rules", ...) {
  check_policy(x)
  rlang::check_dots_empty()
  check_choice(type, c("rules", "safety"))
  if (type == "rules") return(plot_rules(x))
  if (!inherits(x, "safe_policy")) {
    refuse("{.code type = \"safety\"} needs a fit from {.fn safe_policy}, not {.fn {class(x)[1]}}.")
  }
  plot_safety(x)
}

# Each decision's name, its colour, and the colour of ink that shows on it.
decision_styles <- function(policy) {
  actions <- c(1, abstain, 0)
  data.frame(
    action = actions, name = vapply(actions, action_name, character(1), policy),
    fill = unname(plot_colours[c("dark", "medium", "light")]), ink = c("white", "black", "black")
  )
}

policy_labels <- function(policy, caption) {
  ggplot2::labs(
    title = wrap_text(policy_headline(policy), 62),
    caption = wrap_text(paste(caption, collapse = " "), 100)
  )
}

shorten_text <- function(text, width) {
  ifelse(nchar(text) > width, paste0(substr(text, 1, width - 4), " ..."), text)
}
