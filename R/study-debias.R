# With estimated propensities the scores' bias is the product of two models' errors. Penalties
# shrink both models towards no confounding, so those errors line up, and many weak confounders
# can move the estimate by half a standard error. An almost unpenalised linear fit to the outcome
# models' residuals removes the part of their error that is linear, and that part of the bias too.

debiased_fits <- function(study, fitted) {
  design <- encode(new_encoder(study$x), study$x)
  Map(function(fitted, arm) {
    fitted + cross_predict(
      light_ridge, design, study$y - fitted, study$weights, study$fold, study$treated == arm
    )
  }, fitted, 0:1)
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
