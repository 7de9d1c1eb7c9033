# Coverage of borrow_ate() where the propensities are estimated and the covariates confound.
# Usage: Rscript simulations/borrow-confounded.R [runs]
library(safepolicy)
source("simulations/borrow-designs.R")

# `confounder(x)` is the log odds of treatment, and `strength` times it adds to the outcome.
confounded_design <- function(n, p, confounder, strength, scores = "dr") {
  draw <- function(count, treatable) {
    x <- matrix(rnorm(count * p), count)
    treat <- treatable * rbinom(count, 1, plogis(confounder(x)))
    data.frame(x = x, treat, y = strength * confounder(x) + 0.5 * treat + rnorm(count))
  }
  function() {
    study <- policy_study(y ~ ., draw(n, 1), "treat", scores = scores)
    list(study = study, historical = draw(n, 0), effect = 0.5)
  }
}
weak <- function(x) 0.15 * rowSums(x)
curves <- function(x) 0.7 * (sin(2 * x[, 1]) + abs(x[, 2]) - 0.8)
box <- function(x) 1.7 * (x[, 1] > -0.5 & x[, 2] > 0 & x[, 3] > 0) - 0.85

designs <- list(
  "20 weak confounders, 400 rows" = confounded_design(400, 20, weak, 1),
  "curves, 200 rows" = confounded_design(200, 3, curves, 1.4),
  "three-way box, 1000 rows" = confounded_design(1000, 3, box, 1.2),
  "ipw, 400 rows" = confounded_design(400, 5, weak, 6, "ipw")
)
figures <- vapply(seq_along(designs), function(index) {
  set.seed(index)
  table <- simulate_borrowing(designs[[index]], 0, max_bias = c(0, Inf), runs = runs_wanted(1000))
  c(table$coverage[c(1, 3, 2)], table$bias[3], table$width[3])
}, c(edo_cover = 0, cover = 0, bound_0_cover = 0, bias = 0, width = 0))
print(data.frame(round(t(figures), 3), row.names = names(designs)))
