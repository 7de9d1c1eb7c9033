# Coverage of policy_value()'s 95% intervals. Usage: Rscript simulations/value-coverage.R [runs]
library(safepolicy)
runs <- as.integer(c(commandArgs(TRUE), 1000)[1])

design <- function(n = 500, signal = 0.5, treated = 0.5, size = 1, weighted = FALSE,
                   spend = FALSE, chance = NULL, base = function(x) 0, coded = 0,
                   postcodes = 0) {
  as.list(environment())
}

in_box <- function(x) x$x1 > -0.5 & x$x2 > 0 & x$x3 > 0
curved <- function(x) sin(2 * x$x1) + abs(x$x2) - 0.8
by_postcode <- function(x) sqrt(2) * sin(x$x3^2)

# A design with a `chance` is observational, and `base` is what else moves its outcome. The
# share `coded` of the rows have an ordinary `x2`, which is recorded as 999999. With `postcodes`,
# `x3` takes that many five-digit values.
designs <- list(
  "effect" = design(), "pure noise" = design(signal = 0), "100 rows" = design(n = 100),
  "arms 90 to 10" = design(treated = 0.9),
  "30 clusters" = design(n = 600, size = 20), "weights" = design(weighted = TRUE),
  "97% zeros" = design(n = 2000, signal = 0, spend = TRUE),
  "97% zeros, 90 to 10" = design(n = 600, signal = 0, spend = TRUE, treated = 0.9),
  "confounded" = design(n = 1000, chance = function(x) plogis(0.7 * x$x2)),
  "curves, 200 rows" = design(n = 200, chance = function(x) plogis(0.7 * curved(x)), base = curved),
  "three-way box" = design(
    n = 1000, chance = function(x) 0.3 + 0.4 * in_box(x), base = function(x) 2 * in_box(x)
  ),
  "coded confounder" = design(n = 1000, chance = function(x) plogis(x$x2), coded = 0.1),
  "postcodes" = design(
    n = 1000, chance = function(x) plogis(0.7 * by_postcode(x)), base = by_postcode, postcodes = 50
  )
)

covariates <- function(n) data.frame(x1 = rnorm(n), x2 = rnorm(n), x3 = rnorm(n))

draw_study <- function(d) {
  data <- covariates(d$n)
  unknown <- seq_len(d$coded * d$n)
  data$x2[unknown] <- 0
  if (d$postcodes > 0) data$x3 <- sample(sample(10000:99999, d$postcodes), d$n, replace = TRUE)
  data$group <- (seq_len(d$n) - 1) %/% d$size + 1
  chance <- if (is.null(d$chance)) d$treated else d$chance(data)
  data$arm <- rbinom(max(data$group), 1, chance)[data$group]
  noise <- rnorm(d$n) + (d$size > 1) * 0.5 * rnorm(max(data$group))[data$group]
  data$y <- d$base(data) + data$x2 + sin(data$x3) + data$arm * d$signal * data$x1 + noise
  if (d$spend) data$y <- rbinom(d$n, 1, 0.03) * rlnorm(d$n, 4, 0.8)
  data$x2[unknown] <- 999999
  policy_study(y ~ x1 + x2 + x3, data, "arm",
    propensity = if (is.null(d$chance)) chance, cluster = if (d$size > 1) "group",
    weights = if (d$weighted) rlnorm(d$n)
  )
}

# The cross-validated interval is scored against the true gain of the policy fitted to all rows.
one_run <- function(d, population) {
  study <- draw_study(d)
  fit <- welfare_policy(study)
  fitted_gain <- d$signal * mean(predict(fit, population, "probability") * population$x1)
  fixed <- policy_value(~ x1 > 0, study, baseline = 0)
  learned <- policy_value(fit, study, baseline = 0)
  covers <- function(value, truth) value$conf.low <= truth && truth <= value$conf.high
  c(
    fixed = covers(fixed, d$signal * dnorm(0)), learned = covers(learned, fitted_gain),
    error = learned$estimate - fitted_gain, std.error = learned$std.error
  )
}

set.seed(1)
population <- covariates(10000)
population$x1 <- qnorm(ppoints(10000))
table <- t(vapply(designs, function(d) {
  results <- future.apply::future_replicate(runs, suppressWarnings(one_run(d, population)))
  c(
    rowMeans(results[c("fixed", "learned"), ]), bias = mean(results["error", ]),
    bias_mc_error = sd(results["error", ]) / sqrt(runs), error_sd = sd(results["error", ]),
    std.error = sqrt(mean(results["std.error", ]^2))
  )
}, numeric(6)))
print(round(table, 3))
