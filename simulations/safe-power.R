# What the default safe_policy() gains beside the paper's four procedures, on the design of its
# Appendix D.2. The paper does not state its baseline; ours treats where x1 + x2 > 1 + shift,
# which no tree can express, or, where the shift is NA, where x1 > 0.5.
# From the package's root: Rscript simulations/safe-power.R [runs]
library(safepolicy)
options(safepolicy.threads = 1, width = 170)
runs <- as.integer(c(commandArgs(TRUE), 100)[1])

papers <- list(
  "Algorithm 3" = list(method = "abstention", test = "normal", grid = c(0, 0.01, 0.05, 0.1, 0.2)),
  "Safe EWM" = list(method = "ewm", test = "normal"),
  "HCPI t" = list(method = "hcpi_t"), "HCPI CI" = list(method = "hcpi_ci")
)
procedures <- c(
  list(Default = list(scores = "dr")), lapply(papers, c, scores = "ipw"),
  setNames(lapply(papers[1:3], c, scores = "dr"), paste(names(papers)[1:3], "(DR)"))
)
settings <- data.frame(
  variance = c(0.01, 0.25, 1, 0.25, 0.25, 0.01, 0.25, 1),
  shift = c(0.4, 0.4, 0.4, 0.2, 0.8, NA, NA, NA)
)
cells <- merge(data.frame(n = c(200, 500, 1000, 2000, 5000)), settings)

set.seed(1)
population <- simulate_improvement(20000)
effect <- attr(population, "effect")(population)

true_gains <- function(cell, run) {
  data <- simulate_improvement(cell$n, sqrt(cell$variance), c("constant", "logistic")[run %% 2 + 1])
  cut <- 1 + cell$shift
  baseline <- if (is.na(cut)) ~ x1 > 0.5 else ~ x1 + x2 > cut
  before <- eval(baseline[[2]], population)
  studies <- lapply(c(dr = "dr", ipw = "ipw"), function(scores) {
    policy_study(y ~ ., data, "treatment", propensity = "propensity", scores = scores)
  })
  vapply(procedures, function(procedure) {
    given <- list(studies[[procedure$scores]], baseline)
    fit <- do.call(safe_policy, c(given, procedure[names(procedure) != "scores"]))
    if (!glance(fit)$certified) return(0)
    mean((predict(fit, population, type = "probability") - before) * effect)
  }, numeric(1))
}

power <- do.call(rbind, lapply(split(cells, seq_len(nrow(cells))), function(cell) {
  gains <- future.apply::future_sapply(seq_len(runs), true_gains, cell = cell, future.seed = TRUE)
  lead <- t(gains["Default", ] - t(gains))
  data.frame(
    cell,
    procedure = factor(names(procedures), names(procedures)), gain = rowMeans(gains),
    improvement = rowMeans(gains > 0), mistake = rowMeans(gains < 0),
    lead = rowMeans(lead), lead_error = apply(lead, 1, sd) / sqrt(runs), row.names = NULL
  )
}))
dir.create("output", showWarnings = FALSE)
saveRDS(power, "output/safe-power.rds")

cat("Mean true gain, times 1,000, over", runs, "runs a cell\n")
print(ftable(round(1000 * xtabs(gain ~ paste(variance, shift) + n + procedure, power))))
power$baseline <- ifelse(is.na(power$shift), "x1 > 0.5", "diagonal")
for (by in c("n", "baseline")) {
  print(round(1000 * tapply(power$gain, power[c(by, "procedure")], mean), 1))
}
print(aggregate(cbind(gain, improvement, mistake) ~ procedure, power, mean), digits = 3)
cat("Largest mistake rate in a cell\n")
print(tapply(power$mistake, power$procedure, max))
cat("Cells in which the default trails by more than two standard errors\n")
print(power[power$lead < -2 * power$lead_error, ], digits = 2)
