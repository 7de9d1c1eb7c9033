# Seconds for welfare_policy() on one thread, for each rule class with and without a 40% budget.
#
#   Rscript bench/rules.R [rows ...]
library(safepolicy)
options(safepolicy.threads = 1)

sizes <- as.numeric(commandArgs(trailingOnly = TRUE))
if (length(sizes) == 0) sizes <- c(500, 50000, 500000)
classes <- list(
  "threshold, 10 covariates" = threshold_rules(), "quadrant, 10 covariates" = quadrant_rules(),
  "linear, 2 covariates" = linear_rules(~ V1 + V2), "linear, 10 covariates" = linear_rules()
)

# The scores are given, so that only the search is timed. Pure noise is the hardest case to prune.
make_study <- function(n, signal) {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(n * 10), n))
  data$y <- signal * (0.5 + data$V1 - data$V2 + data$V3 / 2) + rnorm(n)
  data$arm <- rep_len(0:1, n)
  policy_study(y ~ ., data, "arm", propensity = 0.5, scores = cbind(0, data$y))
}

for (n in sizes) {
  for (signal in c(0.2, 0)) {
    study <- make_study(n, signal)
    for (name in names(classes)) {
      seconds <- vapply(list(NULL, 0.4), function(budget) {
        system.time(welfare_policy(study, classes[[name]], budget))[["elapsed"]]
      }, numeric(1))
      cat(sprintf(
        "%7d rows  signal %.1f  %-25s free %7.3f  budget %7.3f\n",
        n, signal, name, seconds[1], seconds[2]
      ))
    }
  }
}
