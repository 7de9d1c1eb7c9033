# Regret of depth-2 trees under several minimum leaf sizes, which sets tree_rules()'s default.
# Usage: Rscript simulations/leaf-size.R [replicates]

library(safepolicy)
replicates <- as.integer(c(commandArgs(TRUE), 60)[1])

effects <- list(
  step = function(x) ifelse(x[, 1] > 0, 0.5, -0.5),
  corner = function(x) ifelse(x[, 1] > 0 & x[, 2] > 0, 0.5, -0.5),
  plane = function(x) 0.4 * (x[, 1] + x[, 2]),
  constant = function(x) rep(0.25, nrow(x)),
  band = function(x) 0.5 * (1 - x[, 1]^2),
  subgroup = function(x) ifelse(x[, 1] > 0.8 & x[, 2] > 0.5, -1.5, 0.3) # 6.5% are harmed
)
leaf_sizes <- list(
  "1" = function(n) 1, "sqrt(n)/2" = function(n) sqrt(n) / 2, "sqrt(n)" = sqrt,
  "2 sqrt(n)" = function(n) 2 * sqrt(n), "5%" = function(n) n / 20, "10%" = function(n) n / 10
)
covariates <- function(n) matrix(rnorm(5 * n), n)

# The noise in the scores of a balanced trial, with a residual deviation of 1 or a heavy tail.
noises <- list(normal = function(n) rnorm(n, sd = 2), heavy = function(n) rt(n, df = 3))

regrets <- function(effect, noise, n, new_x) {
  x <- covariates(n)
  rewards <- cbind(0, effect(x) + noise(n))
  truth <- effect(new_x)
  vapply(leaf_sizes, function(size) {
    tree <- search_tree(x, rewards, min_leaf = ceiling(size(n)))
    mean(pmax(truth, 0) - truth * (predict(tree, new_x) == 2))
  }, numeric(1))
}

set.seed(1)
new_x <- covariates(5000)
settings <- expand.grid(
  effect = names(effects), noise = names(noises), n = c(200, 1000, 5000), stringsAsFactors = FALSE
)
regret <- t(mapply(function(effect, noise, n) {
  rowMeans(replicate(replicates, regrets(effects[[effect]], noises[[noise]], n, new_x)))
}, settings$effect, settings$noise, settings$n, USE.NAMES = FALSE))

print(cbind(settings, round(regret, 4)), row.names = FALSE)
cat("\nMean regret by sample size\n")
print(round(rowsum(regret, settings$n) / (length(effects) * length(noises)), 4))
