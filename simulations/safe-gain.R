# The true gain that safe_policy() certifies, by default and with `regularize = FALSE`, which learns
# on two fifths of the rows and tests on the rest. A run that keeps the baseline gains 0.
# From the package's root: Rscript simulations/safe-gain.R [runs]
library(safepolicy)
options(safepolicy.threads = 1, width = 150)
source("simulations/rule-designs.R")
runs <- as.integer(c(commandArgs(TRUE), 100)[1])

# The constant effects are those that a study of this size has about 35%, 60% and 85% power for.
steady <- lapply(c(1.6, 2.2, 3), function(z) function(n) design(constant(2 * z / sqrt(n))))
names(steady) <- paste("constant,", c("weak", "moderate", "strong"))
targeted <- c(tuning_designs[-(1:2)], other_designs[names(other_designs) != "yes/no, constant"])

one_run <- function(design, n, population) {
  study <- as_study(draw_data(design, n), design)
  vapply(c(default = TRUE, split = FALSE), function(regularize) {
    fit <- safe_policy(study, 0, regularize = regularize)
    gain <- mean(predict(fit, population, type = "probability") * design$effect(population))
    c(gain, max(0, glance(fit)$lower_bound))
  }, numeric(2))
}

set.seed(1)
results <- do.call(rbind, lapply(c(1000, 4000), function(n) {
  designs <- c(lapply(steady, function(make) make(n)), targeted)
  do.call(rbind, Map(function(design, name) {
    population <- design$x(5000)
    gains <- 1000 * rowMeans(replicate(runs, c(one_run(design, n, population))))
    data.frame(
      design = name, n = n, kind = if (name %in% names(steady)) "constant" else "targeted",
      gain = gains[1], split_gain = gains[3], bound = gains[2], split_bound = gains[4]
    )
  }, designs, names(designs)))
}))
cat("Mean true gain and mean certified bound, times 1,000, over", runs, "runs a cell\n")
print(results, digits = 2, row.names = FALSE)
for (by in list("kind", c("kind", "n"))) {
  means <- aggregate(results[4:7], results[by], mean)
  print(transform(means, ratio = gain / split_gain, bounds = bound / split_bound), digits = 3)
}
