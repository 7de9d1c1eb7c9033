#' How much a policy depends on the sample
#'
#' Learns the policy again, with the same settings, on random subsamples of the study, and counts
#' how often each row gets the decision that `fit` gives it. Trees that look different often decide
#' most rows alike, and the rows that do change hands are those that the data cannot settle.
#'
#' A subsample takes `share` of each arm and keeps clusters whole. No row is drawn twice, so none
#' can fall on both sides of a learner's split. Half-samples vary about as much as new studies
#' would, but each learns from fewer rows, so [safe_policy()] certifies less often in them. With
#' `share = 1` only the learner's own split changes, which shows how much it matters.
#'
#' Agreement is not evidence that a decision is right; use [policy_value()] for that.
#'
#' The refits run on the current [future::plan()], with the same result on any plan.
#'
#' @param fit A fitted policy.
#' @param study The [policy_study()] that it was learned on.
#' @param resamples The number of refits, as one whole number of at least 2.
#' @param share The share of the study in each subsample, as one number above 0 and at most 1.
#' @param x The result of `policy_stability()`.
#' @param type `"rows"` to plot the refits' decisions for each row, or `"covariates"` to plot how
#'   often each covariate is used.
#' @param ... Must be empty.
#' @return An object of class `policy_stability`, a list with two data frames:
#'   * `rows`, which `tidy()` also returns: the `row` of the study's data, the fit's `action`, the
#'     share of refits in `agreement` with it, the shares that `treat`, `abstain` and choose
#'     `control`, and the row's `weight`.
#'   * `covariates`: each `covariate`, the `share` of refits that use it, and whether it is
#'     `in_fit`.
#'
#'   `plot()` returns a ggplot object.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + cd40 + cd80, ACTG175, "treat", propensity = 0.75)
#' fit <- abstaining_policy(trial, threshold_rules(), bonus = 15, method = "direct")
#' set.seed(1)
#' stability <- policy_stability(fit, trial, resamples = 20)
#' stability
#' plot(stability)
#' @export
policy_stability <- function(fit, study, resamples = 100, share = 0.5) {
  fit <- check_fit(fit)
  check_study(study)
  check_count(resamples, min = 2)
  if (!is_number(share) || share <= 0 || share > 1) {
    refuse_argument("share", "one number above 0 and at most 1", share)
  }
  decisions <- policy_decisions(as_policy(fit, study$x, study$labels, "fit"), study$x)
  bind_rules(fit$arguments$rules, study) # so that a missing covariate is not blamed on `share`
  refits <- resample(study, subsample_policy, fit, folds = seq_len(resamples), share = share)
  votes <- count_votes(refits, study) / resamples
  rows <- data.frame(
    row = study$kept, action = decision_labels(decisions, study$labels),
    agreement = votes[vote_cells(decisions)], treat = votes[, to_treated],
    abstain = votes[, abstain], control = votes[, to_control], weight = study$weights
  )
  structure(
    list(
      rows = rows, covariates = covariate_use(fit, refits, study), resamples = resamples,
      share = share, policy = fit
    ),
    class = "policy_stability"
  )
}

subsample_policy <- function(part, rows, fit) {
  again <- tryCatch(refit(fit, part), safepolicy_error = function(error) {
    refuse(c(
      "The policy could not be learned from a subsample of {study_size(part)} rows.",
      i = "Raise {.arg share}."
    ), parent = error)
  })
  new_policy(again$rule, again$specs, again$fallback)
}

# A row for each row of the study, and a column for each decision.
count_votes <- function(refits, study) {
  votes <- matrix(0L, study_size(study), length(all_decisions))
  for (policy in refits) {
    cells <- vote_cells(policy_decisions(policy, study$x))
    votes[cells] <- votes[cells] + 1L
  }
  votes
}

vote_cells <- function(decisions) cbind(seq_along(decisions), decisions)

covariate_use <- function(fit, refits, study) {
  inputs <- function(policy) unique(unlist(lapply(rule_conditions(policy$rule), inputs_of)))
  used <- unlist(lapply(refits, inputs))
  names <- unique(c(rule_names(fit$arguments$rules, study$x), inputs(fit), used))
  shares <- tabulate(match(used, names), length(names)) / length(refits)
  use <- data.frame(covariate = names, share = shares, in_fit = names %in% inputs(fit))
  data.frame(use[order(-shares), ], row.names = NULL)
}
