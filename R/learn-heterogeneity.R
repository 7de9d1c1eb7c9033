#' Is there anything to personalise?
#'
#' Tests whether the effect of treatment, net of cost, is the same at all values of the study's
#' covariates. A small p-value says that it varies. Targeting pays only if the better arm varies
#' too, which [safe_policy()] tests. A large p-value does not show that the effect is constant.
#'
#' Every term of [effect_model()] is tested against the scores, with a variance that allows for
#' weights, clusters and unequal noise. The p-values are joined by the Cauchy combination, which
#' holds however they are correlated. The test uses all rows but those that lack overlap, and draws
#' no random numbers. It is conservative for rare outcomes, unequal arms and few clusters.
#'
#' The effect is a difference of means. So a treatment that halves everyone's risk has an effect
#' that varies, if the risk does.
#'
#' @param study A [policy_study()] with one or more covariates.
#' @return An object of class `htest`, with the `statistic` and its `p.value`.
#' @references Liu and Xie (2020). Cauchy combination test: a powerful test with analytic p-value
#'   calculation under arbitrary dependency structures. *Journal of the American Statistical
#'   Association* 115(529), 393-402.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + wtkg + karnof + cd40 + cd80,
#'   data = ACTG175, treatment = "treat", propensity = 0.75
#' )
#' heterogeneity_test(trial)
#' @export
heterogeneity_test <- function(study) {
  check_study(study)
  names <- names(study$x$specs)
  if (length(names) == 0) refuse("{.arg study} has no covariate with which the effect could vary.")
  statistic <- heterogeneity_statistic(study, study_scores(study, interval_method(study)), names)
  structure(
    list(
      statistic = c(Cauchy = statistic), p.value = stats::pcauchy(statistic, lower.tail = FALSE),
      method = "Test that the effect of treatment is the same for everyone",
      alternative = "the effect varies with the covariates",
      data.name = sprintf("%s by %s", study$outcome$name, toString(first_few(names)))
    ),
    class = "htest"
  )
}

# An extrapolated score says more about the outcome model than about the effect.
heterogeneity_statistic <- function(study, scores, names) {
  rows <- has_overlap(scores)
  if (!any(rows)) return(-Inf)
  names <- sort(names, method = "radix")
  part <- if (all(rows)) study else study_rows(study, rows)
  input <- effect_input(part, effect_scores(scores)[rows], names)
  # Supplied scores come without the residuals of their own models.
  redrawn <- if (is.null(study$given_scores)) {
    (scores$residual^2 * rowSums(1 / scores$propensity))[rows]
  }
  heterogeneity_cpp(input, as.double(redrawn), default_threads())
}

# For a fit's report, from the scores that it learned on if the test may use them.
heterogeneity_p <- function(study, scores, names) {
  if (length(names) == 0) return(NA_real_)
  method <- interval_method(study)
  if (scores$method == "ipw" && method != "ipw") scores <- study_scores(study, method)
  stats::pcauchy(heterogeneity_statistic(study, scores, names), lower.tail = FALSE)
}
