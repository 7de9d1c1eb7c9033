# The regret of the default tree, of the plain one, and of treating where grf's causal forest
# predicts a benefit. Regret is the mean outcome lost against treating just those who benefit.
# From the package's root: Rscript simulations/rule-regret.R [runs] [runs with a forest]
library(safepolicy)
options(safepolicy.threads = 1, width = 150)
source("simulations/rule-designs.R")
arguments <- as.integer(commandArgs(TRUE))
runs <- c(arguments, 100)[1]
forest_runs <- c(arguments[-1], 10)[1]

# The forest has 500 trees, and runs only at 2,000 rows.
one_run <- function(run, design, n, population) {
  effect <- design$effect(population)
  regret <- function(treated) 1000 * mean(pmax(effect, 0) - treated * effect)
  data <- draw_data(design, n)
  study <- as_study(data, design)
  fits <- list(default = welfare_policy(study), plain = welfare_policy(study, regularize = FALSE))
  regrets <- vapply(fits, function(fit) regret(predict(fit, population, "probability")), numeric(1))
  forest <- if (n == 2000 && run <= forest_runs) {
    regret(predict(as_forest(data, design, num.trees = 500), forest_matrix(population))[[1]] > 0)
  }
  rules <- nrow(tidy(fits$default))
  c(
    regrets, forest = c(forest, NA)[1], rules = rules, no_split = 100 * (rules == 1),
    abstaining_rules = nrow(tidy(abstaining_policy(study)))
  )
}

designs <- c(tuning_designs, other_designs, list("no effect" = design(constant(0))))
for (n in c(500, 2000)) {
  results <- t(vapply(designs, function(design) {
    set.seed(n)
    population <- design$x(5000)
    each <- future.apply::future_sapply(1:runs, one_run, design, n, population, future.seed = n)
    rowMeans(each, na.rm = TRUE)
  }, numeric(6)))
  groups <- list(tuning = names(tuning_designs), others = names(other_designs))
  means <- t(vapply(c(groups, all = list(unlist(groups))), function(names) {
    colMeans(results[names, ])
  }, numeric(6)))
  results <- as.data.frame(rbind(results, means))
  cat("\nRegret times 1,000, rules, and percent of fits with no split, at", n, "rows\n")
  print(round(transform(results, over_plain = default / plain, over_forest = default / forest), 2))
}
