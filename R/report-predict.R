#' Apply a policy to new rows
#'
#' `newdata` needs only the columns that the policy's rules use, in any order. Nothing is read
#' from the workspace, and factor levels are matched by label.
#'
#' A rule may need a level, or a missing value, that training never saw. An abstaining policy then
#' abstains, a safe policy follows its baseline, and any other stops with an error that names the
#' value. A new label that looks like another spelling of a known one also gives a warning. Labels
#' such as `01` and `F` still match after a reader has turned them into numbers or logicals.
#'
#' @param object A fitted policy.
#' @param newdata A data frame.
#' @param type `"action"` for the arm, or `"probability"` for the chance of treatment.
#' @param resolve What to do where the policy abstains. `NULL` leaves the abstention; `"coin"`
#'   picks an arm at random, and is the only case that draws random numbers; a baseline, as in
#'   [policy_value()], decides in its place.
#' @param ... Must be empty.
#' @return One value for each row, in order. For `"action"`, a factor with the study's two labels
#'   and `"abstain"`. For `"probability"`, 0, 1, or 0.5 on abstention.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, bonus = 15, method = "direct")
#' table(predict(fit, ACTG175))
#' table(predict(fit, ACTG175, resolve = ~ cd40 < 350))
#' @export
predict.safepolicy_fit <- function(object, newdata, type = "action", resolve = NULL, ...) {
  object <- check_fit(object)
  rlang::check_dots_empty()
  if (missing(newdata)) refuse("Give {.arg newdata}: a fit does not keep its training rows.")
  newdata <- as_plain_data(newdata)
  check_choice(type, c("action", "probability"))
  labels <- object$study$labels
  labelled <- function(decisions) decision_labels(decisions, labels)
  recode <- if (type == "action") labelled else treated_probability
  x <- prediction_frame(object$specs, newdata)
  if (is.null(resolve)) return(rule_decisions(object$rule, x, object$fallback, recode))
  decisions <- rule_decisions(object$rule, x, object$fallback)
  recode(resolve_abstentions(decisions, resolve, newdata, labels))
}

resolve_abstentions <- function(decisions, resolve, data, labels) {
  open <- which(decisions == abstain)
  if (identical(resolve, "coin") && !"coin" %in% labels) {
    return(replace(decisions, open, arm_decision(stats::rbinom(length(open), 1, 0.5))))
  }
  x <- prediction_frame(list(), data)
  policy <- as_policy(resolve, x, labels, "resolve")
  replace(decisions, open, policy_decisions(policy, frame_rows(x, open)))
}
