# Abstaining against EWM on the true abstaining value, on our reconstruction of the paper's Appendix
# D.1. From the package's root: Rscript simulations/safe-abstention.R [runs]
library(safepolicy)
options(safepolicy.threads = 1, width = 170)
runs <- as.integer(c(commandArgs(TRUE), 100)[1])
bonus <- 0.05

regimes <- c("linear", "nonlinear", "complex")
cells <- unique(rbind(
  expand.grid(regime = regimes, n = c(250, 500, 1000, 2000, 4000), noise = 0.1, dimension = 5),
  expand.grid(regime = regimes, n = 1000, noise = c(0.02, 0.3), dimension = 5),
  expand.grid(regime = regimes, n = 1000, noise = 0.1, dimension = c(2, 10))
))
recipes <- list(
  "known, IPW" = list(propensity = "propensity", scores = "ipw"),
  "known, DR" = list(propensity = "propensity"), "estimated, DR" = list()
)

# The true abstaining value, less that of a coin flip for everyone with no bonus.
worth <- function(chance, effect) mean((chance - 0.5) * effect + bonus * (chance == 0.5))

true_values <- function(cell, population, effect) {
  data <- simulate_abstention(cell$n, as.character(cell$regime), cell$noise, cell$dimension)
  formula <- reformulate(paste0("x", seq_len(cell$dimension)), "y")
  vapply(recipes, function(recipe) {
    study <- do.call(policy_study, c(list(formula, data, "treatment"), recipe))
    fits <- list(
      EWM = welfare_policy(study, threshold_rules(), regularize = FALSE),
      "Two-stage" = abstaining_policy(study, threshold_rules(), bonus, "two_stage"),
      Direct = abstaining_policy(study, threshold_rules(), bonus, regularize = FALSE)
    )
    vapply(fits, function(fit) worth(predict(fit, population, type = "probability"), effect), 0)
  }, numeric(3))
}

# The value of the best threshold rule that never abstains: the yardstick of the paper's regret.
best_binary <- function(population, effect) {
  sums <- unlist(lapply(population[c("x1", "x2")], function(x) c(0, cumsum(effect[order(x)]))))
  max(abs(sums - sum(effect) / 2)) / length(effect)
}

set.seed(1)
abstention <- do.call(rbind, lapply(split(cells, seq_len(nrow(cells))), function(cell) {
  population <- simulate_abstention(10000, as.character(cell$regime), dimension = cell$dimension)
  effect <- attr(population, "effect")(population)
  values <- future.apply::future_replicate(runs, true_values(cell, population, effect))
  lead <- sweep(values, 2:3, values["EWM", , ])
  data.frame(
    cell, expand.grid(learner = rownames(values), scores = colnames(values)),
    regret = best_binary(population, effect) - c(rowMeans(values, dims = 2)),
    lead = c(rowMeans(lead, dims = 2)), wins = c(rowMeans(lead > 0, dims = 2)), row.names = NULL
  )
}))
dir.create("output", showWarnings = FALSE)
saveRDS(abstention, "output/safe-abstention.rds")

abstaining <- abstention[abstention$learner != "EWM", ]
cat("Lead over EWM, share of runs won, and share of cells with a positive mean lead\n")
leads <- aggregate(cbind(lead, wins, ahead = lead > 0) ~ learner + scores, abstaining, mean)
print(leads, digits = 2)
cat("Regret against the best rule that never abstains, times 1,000\n")
by_size <- abstention[abstention$noise == 0.1 & abstention$dimension == 5, ]
print(ftable(round(1000 * tapply(by_size$regret, by_size[c("scores", "learner", "n")], mean), 1)))
