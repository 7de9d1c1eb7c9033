# How each rule class's search grows with the rows: processor seconds for welfare_policy() on one
# thread, and the most that the process grew, in megabytes (Linux only).
#
#   Rscript bench/rules.R [budget] [noise] [rows ...] [class ...]
library(safepolicy)
options(safepolicy.threads = 1)

classes <- list(
  threshold = threshold_rules(), quadrant = quadrant_rules(), tree = tree_rules(),
  plane = linear_rules(~ V1 + V2), linear = linear_rules(),
  finite = finite_rules(a = ~ V1 > 0, b = ~ V1 + V2 > 0)
)
arguments <- commandArgs(trailingOnly = TRUE)
sizes <- as.numeric(setdiff(arguments, c("budget", "noise", names(classes))))
if (length(sizes) == 0) sizes <- c(5e3, 5e4, 5e5)
if (any(arguments %in% names(classes))) classes <- classes[intersect(arguments, names(classes))]
budget <- if ("budget" %in% arguments) 0.3
signal <- if ("noise" %in% arguments) 0 else 1

# The scores are given, so that only the search is timed. Pure noise is the hardest case to prune.
make_study <- function(n, covariates) {
  set.seed(1)
  data <- as.data.frame(matrix(rnorm(n * covariates), n))
  data$y <- signal * (0.5 * data$V1 + 0.3 * (data$V2 > 0)) + 2 * rnorm(n)
  data$arm <- rep_len(0:1, n)
  policy_study(y ~ ., data, "arm", propensity = 0.5, scores = cbind(0, data$y))
}

megabytes <- function(field) {
  if (!file.exists("/proc/self/status")) return(NA)
  as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

# A forked process starts its peak afresh.
measure <- function(rules, study) {
  gc()
  run <- function() {
    before <- megabytes("VmRSS")
    search <- function() welfare_policy(study, rules, budget, regularize = FALSE)
    seconds <- sum(system.time(search(), gcFirst = FALSE)[1:2])
    c(seconds = seconds, megabytes = round(megabytes("VmHWM") - before))
  }
  if (.Platform$OS.type == "unix") parallel::mccollect(parallel::mcparallel(run()))[[1]] else run()
}

invisible(lapply(classes, welfare_policy, study = make_study(100, 2))) # loads the code
for (covariates in c(5, 30)) {
  for (n in sizes) {
    cat(sprintf("\n%d rows, %d covariates\n", n, covariates))
    print(vapply(classes, measure, numeric(2), make_study(n, covariates)))
  }
}
