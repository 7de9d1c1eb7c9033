# A small randomised trial in which treatment helps where x1 > 0, and more so in sites a and c.
toy_trial <- function(n = 400, seed = 1, noise = 1) {
  set.seed(seed)
  data <- data.frame(
    x1 = rnorm(n), x2 = runif(n), site = sample(c("a", "b", "c", "d"), n, replace = TRUE),
    arm = rbinom(n, 1, 0.5)
  )
  data$y <- data$x2 + data$arm * toy_effect(data) + rnorm(n, sd = noise)
  data
}

toy_effect <- function(data) data$x1 + ifelse(data$site %in% c("a", "c"), 0.5, -0.5)

toy_study <- function(data = toy_trial(), formula = y ~ x1 + x2 + site, propensity = 0.5, ...) {
  policy_study(formula, data, "arm", propensity = propensity, ...)
}

# A study whose effect scores are exactly `effect`, so that a test can state the best rule.
scored_study <- function(covariates, effect, ...) {
  data <- cbind(covariates, arm = rep_len(0:1, length(effect)), y = seq_along(effect) %% 3)
  policy_study(y ~ ., data, "arm", propensity = 0.5, scores = cbind(0, effect), ...)
}

chance <- function(fit, data) predict(fit, data, type = "probability")

expect_refusal <- function(code, pattern) {
  withr::local_options(cli.condition_width = Inf)
  testthat::expect_error(code, pattern, class = "safepolicy_error")
}
