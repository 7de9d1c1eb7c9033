# What the default nuisance learner costs against grf's causal forest: the regret of the same tree
# search on each one's scores, and the coverage of doubly robust intervals for the mean effect.
# Usage: Rscript simulations/nuisance-regret.R [regret runs] [coverage runs]; 0 skips a table.
library(safepolicy)
options(safepolicy.threads = 1)

runs <- c(regret = 20, coverage = 1000)
given <- as.integer(commandArgs(trailingOnly = TRUE))
runs[seq_along(given)] <- given
rows <- 2000

# Six normal covariates and unit noise. A design with no `chance` is a trial with equal arms.
smooth <- function(x) sin(2 * x$X1) + x$X2^2 / 2 + x$X3
steps <- function(x) 2 * (x$X1 > 0) * (x$X2 > 0) + (x$X3 > 0.5) * (x$X4 < 0)
sloping <- function(x) 0.4 * x$X1 + 0.3 * abs(x$X4) - 0.25
corner <- function(x) (x$X1 > -0.5) * (x$X3 < 0.5) - 0.5
in_box <- function(x) pmin(x$X1, x$X2, x$X4) > 0
designs <- list(
  "Trial, additive" = list(base = smooth, effect = sloping),
  "Trial, products" = list(
    base = function(x) x$X1 * x$X2 + x$X3 * abs(x$X4), effect = function(x) 0.5 * x$X1 * x$X3
  ),
  "Trial, steps" = list(base = steps, effect = corner),
  "Trial, three-way" = list(base = function(x) 3 * in_box(x), effect = corner),
  "Confounded, additive" = list(
    base = smooth, effect = sloping,
    chance = function(x) plogis(0.7 * sin(2 * x$X1) + 0.6 * abs(x$X2) + 0.5 * x$X3 - 0.5)
  ),
  "Confounded, products" = list(
    base = function(x) x$X1 * x$X2 + x$X3, effect = corner,
    chance = function(x) plogis(0.5 * x$X1 * x$X2 + 0.5 * x$X3)
  ),
  "Confounded, threshold" = list(
    base = function(x) (x$X1 > 0.3) + smooth(x), effect = sloping,
    chance = function(x) 0.3 + 0.4 * (x$X1 > 0.3)
  ),
  "Confounded, steps" = list(
    base = steps, effect = corner, chance = function(x) 0.3 + 0.4 * (x$X1 > 0) * (x$X2 > 0)
  ),
  "Confounded, three-way" = list(
    base = function(x) 2 * in_box(x), effect = corner, chance = function(x) 0.3 + 0.4 * in_box(x)
  )
)

draw_covariates <- function(n) data.frame(matrix(rnorm(6 * n), n))

draw_trial <- function(design) {
  x <- draw_covariates(rows)
  chance <- if (is.null(design$chance)) 0.5 else design$chance(x)
  arm <- rbinom(rows, 1, chance)
  cbind(x, arm, y = design$base(x) + arm * design$effect(x) + rnorm(rows))
}

known_chance <- function(design) if (is.null(design$chance)) 0.5

as_study <- function(data, design, ...) {
  policy_study(y ~ ., data, "arm", propensity = known_chance(design), ...)
}

forest_scores <- function(data, design) {
  forest <- grf::causal_forest(
    as.matrix(data[1:6]), data$y, data$arm,
    W.hat = known_chance(design), num.trees = 500, num.threads = 1
  )
  policytree::double_robust_scores(forest)
}

with_error <- function(values, digits) {
  sprintf("%.*f (%.*f)", digits, mean(values), digits, sd(values) / sqrt(length(values)))
}

# Regret is against treating exactly those who benefit, so it includes what no small tree can do.
regret_row <- function(design) {
  new <- draw_covariates(20000)
  effect <- design$effect(new)
  regret <- function(study) {
    treated <- predict(welfare_policy(study, regularize = FALSE), new, type = "probability")
    mean(effect * ((effect > 0) - treated))
  }
  regrets <- replicate(runs[["regret"]], {
    data <- draw_trial(design)
    forest <- as_study(data, design, scores = forest_scores(data, design))
    c(additive = regret(as_study(data, design)), grf = regret(forest))
  })
  apply(rbind(regrets, difference = regrets[1, ] - regrets[2, ]), 1, with_error, digits = 3)
}

coverage_row <- function(design) {
  truth <- mean(design$effect(draw_covariates(2e6)))
  results <- replicate(runs[["coverage"]], {
    effect <- summary(as_study(draw_trial(design), design))$effect
    c(bias = effect$estimate - truth, coverage = effect$conf.low < truth & truth < effect$conf.high)
  })
  apply(results, 1, with_error, digits = 3)
}

show_table <- function(title, designs, row) {
  set.seed(1)
  cat(title, "(Monte Carlo standard errors in brackets)\n")
  for (name in names(designs)) {
    cells <- row(designs[[name]])
    cat(format(name, width = 22), sprintf("%s %-15s", names(cells), cells), "\n")
  }
}

if (runs[["regret"]] > 0) show_table("Regret", designs, regret_row)
if (runs[["coverage"]] > 0) {
  show_table("95% intervals", Filter(function(d) !is.null(d$chance), designs), coverage_row)
}
