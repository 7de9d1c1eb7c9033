# Saves one small fit of each kind, with what it predicts, for the test of the saved format.
# Run it once for each new format version, on an installed build: Rscript tools/save-fits.R
library(safepolicy)
source("tests/testthat/helper-trials.R")
file <- sprintf("tests/testthat/fits/format-%d.rds", safepolicy:::fit_format)
if (file.exists(file)) stop(file, " records a released format, so it must not change.")

data <- transform(toy_trial(300), band = ordered(ceiling(3 * x2)))
data$x2[1:20] <- NA
data$x1[21:40] <- 9999
study <- toy_study(data, y ~ x1 + log(x2) + site + band)
mine <- finite_rules(formula = ~ x1 > 0 & site != "d", fun = function(d) d$x1 > 0)
policies <- list(
  tree = welfare_policy(study),
  budget = welfare_policy(study, quadrant_rules(), budget = 0.3),
  linear = abstaining_policy(study, linear_rules(), method = "two_stage"),
  finite = abstaining_policy(study, mine, bonus = 0.3),
  effect = margin_policy(study, threshold_rules(), margin = 2, regularize = FALSE),
  cells = margin_policy(study, threshold_rules(~ site + band), 2, "cells", regularize = FALSE),
  robust = robust_policy(study, threshold_rules(), radius = 0.5),
  safe = safe_policy(study, function(d) d$x1 < -1)
)
history <- transform(toy_trial(600, seed = 2), band = ordered(ceiling(3 * x2)))
history$x1[21:60] <- 9999
fits <- c(policies, list(
  borrowed = borrow_ate(study, history[history$arm == 0, ], max_bias = 0.2),
  model = effect_model(study),
  searched = search_tree(data[c("x1", "x2", "site")], cbind(0, toy_effect(data)))
))
dir.create(dirname(file), showWarnings = FALSE)
saved <- list(
  data = data, fits = fits, predictions = lapply(fits, predict, data),
  tables = lapply(fits[c(names(policies), "borrowed")], function(fit) list(tidy(fit), glance(fit)))
)
saveRDS(saved, file, compress = "xz")
