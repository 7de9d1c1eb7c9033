# How often the best rule under a 40% budget is proven, and the gap to the bound when it is not.
#
#   Rscript simulations/budget-gaps.R [runs]
library(safepolicy)
options(safepolicy.threads = 1)

runs <- as.integer(c(commandArgs(trailingOnly = TRUE), 10)[1])
classes <- list(
  "quadrant" = quadrant_rules(), "linear, 2 covariates" = linear_rules(~ V1 + V2),
  "tree, depth 2" = tree_rules(), "tree, depth 3, 3 covariates" = tree_rules(~ V1 + V2 + V3, 3)
)
effects <- list(
  smooth = function(x) 0.5 + 0.3 * (x$V1 - x$V2),
  step = function(x) ifelse(x$V1 > -0.5 & x$V2 < 1, 0.8, -0.2),
  constant = function(x) 0.3
)

one_run <- function(n, effect, rules) {
  data <- as.data.frame(matrix(rnorm(n * 5), n))
  data$y <- effect(data) + rnorm(n)
  data$arm <- rep_len(0:1, n)
  study <- policy_study(y ~ ., data, "arm", propensity = 0.5, scores = cbind(0, data$y))
  seconds <- system.time(fit <- welfare_policy(study, rules, 0.4, regularize = FALSE))[["elapsed"]]
  treated <- predict(fit, data, type = "probability")
  c(
    proven = glance(fit)$exact, gap_percent = 100 * glance(fit)$gap / mean(treated * data$y),
    share = mean(treated), seconds = seconds
  )
}

set.seed(1)
cells <- expand.grid(
  effect = names(effects), n = c(500, 5000), rules = names(classes), stringsAsFactors = FALSE
)
means <- mapply(function(effect, n, rules) {
  rowMeans(replicate(runs, one_run(n, effects[[effect]], classes[[rules]])))
}, cells$effect, cells$n, cells$rules, USE.NAMES = FALSE)
print(cbind(cells, round(t(means), 3)), row.names = FALSE)
