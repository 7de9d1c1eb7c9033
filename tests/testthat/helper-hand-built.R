# A study of any covariates, and a policy with a rule written by hand.

hand_study <- function(covariates, formula = y ~ .) {
  covariates$arm <- rep_len(0:1, nrow(covariates))
  covariates$y <- sin(seq_len(nrow(covariates)))
  policy_study(formula, covariates, "arm", propensity = 0.5, scores = "ipw")
}

hand_policy <- function(rule, study, fallback = NULL) {
  new_fit("welfare_policy", list(), study, rule, TRUE, NULL, fallback = fallback)
}
