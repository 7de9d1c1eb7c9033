# With estimated propensities the scores' bias is the product of two models' errors. Penalties
# shrink both models towards no confounding, so those errors line up, and many weak confounders
# can move the estimate by half a standard error. An almost unpenalised linear fit to the outcome
# models' residuals removes the part of their error that is linear, and that part of the bias too.

debiased_scores <- function(study) {
  scores <- study_scores(study)
  design <- encode(new_encoder(study$x), study$x)
  outcome <- study$sign * study$y
  fitted <- Map(function(fitted, arm) {
    fitted + cross_predict(
      light_ridge, design, outcome - fitted, study$weights, study$fold, study$treated == arm
    )
  }, list(scores$fitted_control, scores$fitted_treated + study$cost), 0:1)
  arms <- doubly_robust(outcome, study$treated, fitted, scores$propensity)
  c(scores[c("propensity", "overlap")], list(
    effect = arms$treated - arms$control - study$cost,
    fitted_control = fitted[[1]], fitted_treated = fitted[[2]] - study$cost
  ))
}

# With p columns and n rows this shrinks by about p / (n + p), so it works for any p.
light_ridge <- function(x, y, weights) {
  weights <- weights / mean(weights)
  centre <- drop(crossprod(weights, x)) / nrow(x)
  centred <- sqrt(weights) * (x - rep(centre, each = nrow(x)))
  gram <- crossprod(centred)
  scales <- sqrt(diag(gram) / nrow(x))
  scales[scales <= 1e-12 * abs(centre)] <- Inf
  penalised <- gram / outer(scales, scales) + diag(ncol(x), ncol(x))
  level <- mean(weights * y)
  slopes <- solve(penalised, crossprod(centred, sqrt(weights) * (y - level)) / scales) / scales
  intercept <- level - sum(centre * slopes)
  function(x) intercept + drop(x %*% slopes)
}
