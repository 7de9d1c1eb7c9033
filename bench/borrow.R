# Time and memory of borrow_ate() on 100,000 experimental and 1,000,000 historical rows with ten
# covariates, against lm() on the historical rows. Usage: Rscript bench/borrow.R [threads]
library(safepolicy)
options(safepolicy.threads = as.integer(c(commandArgs(TRUE), 1)[1]))

# The shift and the noise both vary with a covariate, so both parts of the weight are optimised.
draw <- function(n, treat, drift) {
  x <- matrix(rnorm(n * 10, mean = drift), n)
  noise <- rnorm(n) * ifelse(x[, 3] > 0 & drift == 0, 2, 1)
  data.frame(x = x, treat, y = rowSums(x) + sin(2 * x[, 1]) + treat + drift * (x[, 2] > 0) + noise)
}
set.seed(1)
experiment <- draw(1e5, rep(0:1, 5e4), 0)
historical <- draw(1e6, 0, 0.1)

seconds <- function(expr) system.time(expr)[["elapsed"]]
cold <- seconds(lm(y ~ . - treat, historical))
borrowing <- seconds({
  study <- policy_study(y ~ ., experiment, "treat", propensity = 0.5)
  fit <- borrow_ate(study, historical)
})
# The peak memory of the whole process, where Linux reports it.
status <- if (file.exists("/proc/self/status")) readLines("/proc/self/status")
# Once R has grown its heap, lm() is quicker.
warm <- seconds(lm(y ~ . - treat, historical))
cat(sprintf("borrow_ate: %.2f s\n", borrowing))
times <- c(first = cold, repeated = warm)
writeLines(sprintf("lm, %s: %.2f s, ratio %.1f", names(times), times, borrowing / times))
writeLines(grep("VmHWM", status, value = TRUE))
print(tidy(fit))
