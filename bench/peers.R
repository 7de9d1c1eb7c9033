# The whole package against its peers, side by side, on an installed build and two threads.
# Usage: Rscript bench/peers.R path/to/hillstrom.csv
library(safepolicy)
seconds <- function(code, times = 5) {
  code <- substitute(code)
  env <- parent.frame()
  stats::median(replicate(times, system.time(eval(code, env))[["elapsed"]]))
}
report <- function(job, ours, peer) {
  cat(sprintf("%-42s ours %.3f s, peer %.3f s: ratio %.1f\n", job, ours, peer, peer / ours))
}
set.seed(1)

loading <- function(package) {
  code <- sprintf("cat(system.time(library(%s))[[3]])", package)
  rscript <- file.path(R.home("bin"), "Rscript")
  stats::median(replicate(5, as.numeric(system2(rscript, c("-e", shQuote(code)), stdout = TRUE))))
}
report("library(), against grf", loading("safepolicy"), loading("grf"))

for (p in c(2, 10)) {
  data <- data.frame(x = matrix(rnorm(1e6 * p), ncol = p), arm = 0:1)
  data$y <- data$arm * (data$x.1 + data$x.2) + rnorm(1e6)
  fit <- abstaining_policy(policy_study(y ~ ., data[1:2e4, ], "arm", propensity = 0.5))
  linear <- lm(y ~ . - arm, data[1:2e4, ])
  report(
    sprintf("predict(), 1,000,000 x %d, against lm", p),
    seconds(predict(fit, data)), seconds(predict(linear, data))
  )
}

mail <- read.csv(commandArgs(TRUE)[1])
mail <- mail[mail$treatment != "Mens E-Mail", ]
formula <- visit ~ recency + history_segment + history + mens + womens + zip_code + newbie + channel
ours <- seconds(abstaining_policy(
  policy_study(formula, mail, "treatment", treated = "Womens E-Mail", propensity = 0.5)
))
peer <- seconds(times = 1, {
  x <- model.matrix(formula, mail)[, -1]
  mailed <- as.numeric(mail$treatment == "Womens E-Mail")
  forest <- grf::causal_forest(x, mail$visit, mailed, W.hat = 0.5, num.threads = 2)
  fastpolicytree::fastpolicytree(x, policytree::double_robust_scores(forest), depth = 2)
})
report("Hillstrom, against grf and fastpolicytree", ours, peer)
