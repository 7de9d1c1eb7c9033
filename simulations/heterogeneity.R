# The size of heterogeneity_test(), and its power beside the sequential test of the rank-weighted
# average treatment effect (RATE) that grf's documentation describes (Wager, 2024).
# From the package's root: Rscript simulations/heterogeneity.R [runs] [runs with forests]
library(safepolicy)
options(safepolicy.threads = 1, width = 150)
source("simulations/rule-designs.R")
arguments <- as.integer(commandArgs(TRUE))
runs <- c(arguments, 1000)[1]
forest_runs <- c(arguments[-1], 30)[1]

# Each fold is ranked by a forest from the folds before it. The test is one-sided, which favours it.
sequential_rate <- function(data, design, folds = 5) {
  scores <- grf::get_scores(as_forest(data, design, num.trees = 200))
  fold <- sample(rep_len(seq_len(folds), nrow(data)))
  statistics <- vapply(2:folds, function(k) {
    forest <- as_forest(data[fold < k, ], design, num.trees = 200)
    ranking <- predict(forest, forest_matrix(data[fold == k, ]))[[1]]
    rate <- grf::rank_average_treatment_effect.fit(scores[fold == k], ranking, R = 50)
    rate$estimate / rate$std.err
  }, numeric(1))
  pnorm(sum(statistics, na.rm = TRUE) / sqrt(folds - 1), lower.tail = FALSE)
}

rejections <- function(design, n, runs, test) {
  rejects <- function(run) test(draw_data(design, n), design) < 0.05
  if (runs == 0) NA else 100 * mean(
    future.apply::future_sapply(1:runs, rejects, future.seed = TRUE)
  )
}
ours <- function(data, design) heterogeneity_test(as_study(data, design))$p.value

# Each design of outcomes, covariates and arms, with a constant effect.
kinds <- c(
  "skewed", "set of levels", "yes/no, band", "unequal arms", "households", "confounded, heavy tails"
)
nulls <- lapply(c(tuning_designs[1], other_designs[kinds]), replace, "effect", list(constant(0.1)))
nulls$`rare amounts` <- design(constant(0), y = function(x, shift) {
  rbinom(nrow(x), 1, 0.03) * rlnorm(nrow(x))
})
nulls$`rare events, arms of 90 to 10` <- design(
  constant(0), y = function(x, shift) rbinom(nrow(x), 1, plogis(1.5 * x$x1 - 4)),
  chance = constant(0.9)
)
nulls$`confounded, long-tailed mean` <- design(
  constant(1), y = function(x, shift) exp(x$x1) + shift + rnorm(nrow(x)),
  chance = function(x) plogis(x$x1), known = FALSE
)
set.seed(1)
cat("Percent of", runs, "runs that reject at 5%, with a constant effect\n")
print(sapply(c("500 rows" = 500, "2,000 rows" = 2000), function(n) {
  vapply(nulls, rejections, numeric(1), n, runs, ours)
}))

dense <- list("ten small slopes" = design(function(x) 0.08 * rowSums(x[1:10])))
varying <- c(
  tuning_designs[-1], other_designs[c("set of levels", "skewed", "yes/no, band", "ring")], dense
)
power <- cbind(
  heterogeneity_test = vapply(varying, rejections, numeric(1), 1000, runs %/% 4, ours),
  sequential_rate = vapply(varying, rejections, numeric(1), 1000, forest_runs, sequential_rate)
)
cat("\nPower in percent at 1,000 rows\n")
print(round(rbind(power, mean = colMeans(power)), 1))
