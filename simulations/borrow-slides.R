# The experiments in the slides of Wu et al. (2025), without prognostic adjustment. Their generators
# and ridesharing data are not published, so every design here is a reconstruction.
# Usage: Rscript simulations/borrow-slides.R [runs]
library(safepolicy)
source("simulations/borrow-designs.R")
options(width = 160)

methods <- c("edo", "hdb", "mve", "cwe", "nonpessimistic", "pessimistic")
simulate <- function(design, drift) {
  set.seed(1)
  table <- simulate_borrowing(design, drift, methods, runs = runs_wanted(1000), prognostic = FALSE)
  as.data.frame(table)
}

# The noise and the shift are set to give the slides' variances and bias for "edo" and "hdb".
toy_design <- borrowing_design(48, 1, 144, sd = c(5.7, 2.7, 3.3), surface = "none", scores = "ipw")
toy <- simulate(toy_design, -1.4)
toy$variance <- toy$mse - toy$bias^2
cat("Toy example, inverse propensity form\n")
print(toy[c("method", "mse", "mse_se", "bias", "bias_se", "variance")], digits = 3)

# A stand-in for the ridesharing data: half-hourly income, with the arms taking turns for a day.
ridesharing <- function(days) {
  draw <- function(count, treat, noise) {
    peak <- sin(2 * pi * seq_len(count) / 48)^2
    orders <- rpois(count, 20 + 30 * peak)
    drivers <- rpois(count, 25 + 15 * peak)
    data.frame(orders, drivers, treat, y = pmin(orders, drivers) + treat + noise * rnorm(count))
  }
  function() {
    treat <- rep(sample(0:1), 24)
    today <- draw(48, treat, ifelse(treat == 1, 2, 5))
    study <- safepolicy::policy_study(y ~ orders + drivers, today, "treat", propensity = 0.5)
    list(study = study, historical = draw(48 * days, 0, 2), effect = 1)
  }
}

data(ACTG175, package = "speff2trial")
clinical <- pilot_design(cd420 ~ age + wtkg + karnof + cd40 + cd80, subset(ACTG175, treat == 0),
  n = 200, n_historical = 600, effect = 47
)
synthetic <- function(...) borrowing_design(200, 1, 600, ...)
cases <- list(
  "heavy-tailed history" = list(
    synthetic(sd = c(1, 1, 9), noise = c("normal", "normal", "heavy")), 0
  ),
  "heavy-tailed experiment" = list(synthetic(noise = c("heavy", "normal", "normal")), 0),
  "constant shift" = list(synthetic(), c(0.1, 0.6, 3)), # The small, moderate and large scenarios.
  "piecewise shift" = list(synthetic(shape = "piecewise"), c(0.6, 3)),
  "linear shift" = list(synthetic(shape = "linear"), c(0.6, 3)),
  "cosine shift" = list(synthetic(shape = "cosine"), c(0.6, 3)),
  "ACTG175" = list(clinical, c(0, 25, 100)),
  "ridesharing, 1 day" = list(ridesharing(1), c(0, 2, 8)),
  "ridesharing, 2 days" = list(ridesharing(2), c(0, 2, 8)),
  "ridesharing, 3 days" = list(ridesharing(3), c(0, 2, 8))
)
results <- do.call(rbind, Map(function(name, case) {
  cbind(design = name, simulate(case[[1]], case[[2]]))
}, names(cases), cases))
save_table(results, "borrow-slides")

labels <- paste0(results$design, ": ", results$drift)
cells <- split(results, factor(labels, unique(labels)))
table <- do.call(rbind, lapply(cells, function(cell) {
  errors <- sprintf("%.2f (%.2f)", cell$relative_mse, cell$relative_mse_se)
  best <- cell$method[which.min(cell$relative_mse)]
  data.frame(as.list(setNames(errors, cell$method)[-1]), best = best)
}))
cat("\nMean squared error relative to \"edo\" (Monte Carlo error), by design and drift\n")
print(table)
cat("\nCells where pessimism is not best:", sum(table$best != "pessimistic"), "of", nrow(table))
cat("\n\nEach method's worst cell\n")
print(round(tapply(results$relative_mse, results$method, max), 2))
