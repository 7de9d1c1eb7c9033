# Times every exported function and method of an installed build, over sizes and shapes.
# Usage: Rscript bench/package.R [rows ...] [shape ...]   (default: 500 50000 500000, all shapes)
# Memory is read from /proc, so it needs Linux.
library(safepolicy)
arguments <- commandArgs(TRUE)
shapes <- list(
  narrow = c(numbers = 5, factors = 0), wide = c(numbers = 30, factors = 0),
  narrow_factors = c(numbers = 2, factors = 3), wide_factors = c(numbers = 15, factors = 15)
)
sizes <- as.numeric(setdiff(arguments, names(shapes)))
if (length(sizes) == 0) sizes <- c(500, 5e4, 5e5)
if (any(arguments %in% names(shapes))) shapes <- shapes[intersect(arguments, names(shapes))]

draw_trial <- function(n, shape) {
  data <- data.frame(x = matrix(rnorm(n * shape[["numbers"]]), n))
  for (j in seq_len(shape[["factors"]])) {
    data[[paste0("f.", j)]] <- factor(sample(letters[1:5], n, replace = TRUE))
  }
  data$arm <- rbinom(n, 1, 0.5)
  data$y <- sin(data$x.2) + data$arm * (0.5 * data$x.1 + 0.3 * (data$x.2 > 0)) + rnorm(n)
  data
}

draw <- function(plot) {
  grDevices::pdf(NULL)
  on.exit(grDevices::dev.off())
  print(plot)
}

report <- function(object) utils::capture.output(print(object), print(summary(object)))

# In order: later calls use what earlier ones assign.
calls <- alist(
  policy_study = study <- policy_study(y ~ ., data, "arm", propensity = 0.5),
  summary_study = report(study),
  estimated_propensity = summary(policy_study(y ~ ., data, "arm")),
  search_tree = tree <- search_tree(covariates, cbind(0, (2 * data$arm - 1) * data$y)),
  predict_tree = predict(tree, covariates),
  tree_reports = list(utils::capture.output(tree, tree_rules()), draw(plot(tree))),
  welfare_tree = welfare_policy(study),
  welfare_plain = welfare_policy(study, regularize = FALSE),
  effect_model = predict(effect_model(study), data),
  heterogeneity_test = heterogeneity_test(study),
  welfare_threshold = welfare_policy(study, threshold_rules()),
  welfare_quadrant = welfare_policy(study, quadrant_rules()),
  welfare_plane = welfare_policy(study, linear_rules(~ x.1 + x.2)),
  welfare_linear = welfare_policy(study, linear_rules()),
  welfare_finite = welfare_policy(study, finite_rules(a = ~ x.1 > 0, b = ~ x.1 + x.2 > 0)),
  welfare_budget = welfare_policy(study, budget = 0.3),
  abstaining_policy = fit <- abstaining_policy(study),
  abstaining_two_stage = abstaining_policy(study, method = "two_stage"),
  margin_policy = margin_policy(study, margin = 0.3),
  robust_policy = robust_policy(study, radius = 0.2),
  safe_policy = safe <- safe_policy(study, baseline = ~ x.2 > 0),
  safe_plain = safe_policy(study, baseline = ~ x.2 > 0, regularize = FALSE),
  value_fixed = policy_value(~ x.1 > 0, study, baseline = 0, by_rule = TRUE),
  value_cross_validated = policy_value(fit, study, baseline = 0),
  stability_10 = stability <- policy_stability(fit, study, resamples = 10),
  bonus_path_3 = bonuses <- bonus_path(study, bonuses = c(0, 0.1, 0.2)),
  budget_path_2 = budgets <- budget_path(study, budgets = c(0.3, 1)),
  predict = predict(fit, data),
  reports = list(report(fit), report(safe), tidy(fit), glance(fit), as_sql(fit, NULL, "sqlite")),
  stability_reports = list(utils::capture.output(stability), tidy(stability)),
  plot_rules = draw(plot(fit)),
  plot_map = draw(plot(fit, "map", data = data, covariates = ~ x.1 + x.2)),
  plot_safety = draw(plot(safe, "safety")),
  plot_stability = draw(plot(stability)),
  plot_paths = list(draw(plot(bonuses)), draw(plot(budgets))),
  borrow_ate = effect <- borrow_ate(study, history),
  borrow_reports = list(report(effect), tidy(effect), glance(effect), confint(effect)),
  borrow_numbers = list(coef(effect), vcov(effect), nobs(effect)),
  predict_borrow = predict(effect, data),
  plot_borrow = draw(plot(effect)),
  pilot_design = design <- pilot_design(y ~ . - arm, history, nrow(data), nrow(history), 0.2),
  simulate_borrowing_2 = plan <- simulate_borrowing(design, drift = 0, runs = 2),
  plan_reports = list(utils::capture.output(plan), draw(plot(plan))),
  generators = list(simulate_abstention(nrow(data)), simulate_improvement(nrow(data)))
)

megabytes <- function(field) {
  as.numeric(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) / 1024
}

# Seconds, and the peak of the whole process's memory over that of R with no data. A quick call is
# run again, and the best time counts.
measure <- function(call, env, idle) {
  gc()
  cat("5", file = "/proc/self/clear_refs") # resets the peak
  time_once <- function() system.time(eval(call, env), gcFirst = FALSE)[["elapsed"]]
  seconds <- time_once()
  peak <- megabytes("VmHWM") - idle
  if (seconds < 0.5) seconds <- min(seconds, time_once(), time_once())
  c(seconds = seconds, megabytes = peak)
}

run_calls <- function(n, shape) {
  idle <- megabytes("VmRSS")
  set.seed(1)
  data <- draw_trial(n, shape)
  history <- draw_trial(2 * n, shape)
  env <- list2env(list(
    data = data, covariates = data[seq_len(sum(shape))], history = history[history$arm == 0, ]
  ))
  vapply(calls, measure, numeric(2), env, idle)
}

invisible(run_calls(500, shapes[[1]])) # loads ggplot2 and future
options(width = 120)
for (name in names(shapes)) {
  # A fork for each size, so that none inherits the heap of a larger one.
  results <- lapply(sizes, function(n) {
    parallel::mccollect(parallel::mcparallel(run_calls(n, shapes[[name]])))[[1]]
  })
  table <- do.call(cbind, lapply(results, t))
  colnames(table) <- sprintf("%s %d", c("s", "MB"), rep(sizes, each = 2))
  if (length(sizes) > 1) {
    growth <- t(results[[length(sizes)]] / results[[length(sizes) - 1]])
    table <- cbind(table, "last s ratio" = growth[, 1], "last MB ratio" = growth[, 2])
  }
  cat("\n", name, "\n", sep = "")
  print(round(table, 3))
}
