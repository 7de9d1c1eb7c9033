# How often safe_policy() certifies falsely, with the guarded test and the paper's normal bound.
# From the package's root: Rscript simulations/safe-errors.R [runs] [pattern of designs]
# Set a future::plan() in your .Rprofile, or R_FUTURE_PLAN, to use more cores.
library(safepolicy)
options(safepolicy.threads = 1, width = 150)
source("simulations/safe-designs.R")
arguments <- commandArgs(TRUE)
runs <- as.integer(c(arguments, 2000)[1])
chosen <- grep(c(arguments[-1], ".")[1], names(designs), value = TRUE)

# A draw that is refused, such as one with no event at all, is drawn again.
one_run <- function(design, test) {
  rules <- if (is.null(design$rules)) tree_rules() else design$rules
  for (attempt in 1:20) {
    fit <- tryCatch(
      safe_policy(draw_study(design), design$baseline, rules, test = test),
      safepolicy_error = function(error) NULL
    )
    if (!is.null(fit)) break
  }
  verdict <- glance(fit)
  gain <- if (verdict$certified) true_gain(fit, design) else 0
  verdict$certified * c(certified = 1, false = gain < 1e-9, overstated = verdict$lower_bound > gain)
}

rates <- function(design, test, runs) {
  results <- future.apply::future_replicate(runs, one_run(design, test), future.seed = 1)
  round(100 * rowMeans(results), 1)
}

cat("Percent of", runs, "runs; the normal bound gets a quarter as many.\n")
cat(sprintf("%-42s%10s%10s%11s%14s\n", "", "certified", "false", "overstated", "normal: false"))
for (name in chosen) {
  guarded <- rates(designs[[name]], "guarded", runs)
  paper <- rates(designs[[name]], "normal", runs %/% 4)
  cat(sprintf("%-42s%10s%10s%11s%14s\n", name, guarded[1], guarded[2], guarded[3], paper[2]))
}
