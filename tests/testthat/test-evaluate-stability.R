stability_data <- function(n = 300) {
  data <- data.frame(x = runif(n, -1, 1), z = rnorm(n), arm = 0:1, home = (seq_len(n) - 1) %/% 6)
  data$y <- data$arm * 3 * data$x + rnorm(n)
  data
}

test_that("rows far from the boundary agree, and the covariate that matters is used", {
  set.seed(1)
  data <- stability_data(600)
  data$arm[3] <- NA
  study <- policy_study(y ~ x + z, data, "arm", propensity = 0.5, drop_missing = TRUE)
  fit <- welfare_policy(study, threshold_rules())
  stability <- policy_stability(fit, study, resamples = 30)
  rows <- tidy(stability)
  expect_identical(rows$row, (1:600)[-3])
  expect_identical(rows$action, predict(fit, data[-3, ]))
  expect_equal(rows$treat + rows$abstain + rows$control, rep(1, 599))
  expect_identical(rows$agreement, ifelse(rows$action == "1", rows$treat, rows$control))
  expect_true(all(rows$agreement[abs(data$x[-3]) > 0.6] == 1))
  expect_lt(min(rows$agreement), 0.8)
  expected <- data.frame(covariate = c("x", "z"), share = c(1, 0), in_fit = c(TRUE, FALSE))
  expect_identical(stability$covariates, expected)
  expect_output(print(stability), "30 refits, each on 50% .*100.0%  x \\(in the fit\\)")

  tiles <- ggplot2::layer_data(plot(stability))
  treated <- tiles[tiles$fill == plot_colours[["dark"]] & tiles$PANEL == 1, ]
  area <- sum((treated$xmax - treated$xmin) * (treated$ymax - treated$ymin)) / 1e4
  expect_equal(area, mean(rows$agreement[rows$action == "1"]))
  expect_equal(ggplot2::layer_data(plot(stability, "covariates"))$x, c(100, 0))
})

test_that("on all rows only the learner's own split varies", {
  set.seed(2)
  study <- policy_study(y ~ x + z, stability_data(), "arm", propensity = 0.5, scores = "ipw")
  agreement <- function(method) {
    fit <- abstaining_policy(study, threshold_rules(), bonus = 0.3, method = method)
    mean(policy_stability(fit, study, resamples = 5, share = 1)$rows$agreement)
  }
  expect_identical(agreement("direct"), 1)
  expect_lt(agreement("two_stage"), 1)
})

test_that("a subsample holds whole clusters, and no row twice", {
  set.seed(3)
  data <- stability_data()
  seen <- new.env()
  spy <- function(x, y, weights) {
    seen$x <- c(seen$x, list(x[, "x"]))
    function(x) numeric(nrow(x))
  }
  study <- policy_study(y ~ x, data, "arm", propensity = 0.5, cluster = "home", learner = spy)
  fit <- welfare_policy(study, threshold_rules())
  seen$x <- NULL
  resample(study, subsample_policy, fit, folds = 1, share = 0.5)
  expect_false(any(vapply(seen$x, anyDuplicated, integer(1)) > 0))
  expect_identical(as.vector(table(data$home[data$x %in% unlist(seen$x)])), rep(6L, 25))
})

test_that("users' rules count the columns that they read", {
  set.seed(4)
  study <- policy_study(y ~ z, stability_data(), "arm", propensity = 0.5, scores = "ipw")
  fit <- welfare_policy(study, finite_rules(none = ~FALSE, some = ~ 2 * x > 0))
  expect_identical(policy_stability(fit, study, 3)$covariates$covariate[1], "x")
})

test_that("bad settings and subsamples that are too small are refused", {
  set.seed(5)
  study <- policy_study(y ~ x, stability_data(30), "arm", propensity = 0.5, scores = "ipw")
  fit <- abstaining_policy(study, threshold_rules(), method = "two_stage")
  expect_error(policy_stability(fit, study, 2), "Raise `share`")
  expect_error(policy_stability(fit, study, share = 50), "`share` must be")
  expect_error(policy_stability(fit, study, resamples = 1), "`resamples` must be")
  expect_error(policy_stability(study, fit), "`fit` must be")
})

test_that("two processes give what one gives, with a learner from the workspace", {
  skip_if_not_installed("future")
  skip_if_not(dir.exists(system.file("Meta", package = "safepolicy")), "workers need it installed")
  flat_model <- eval(quote(function(level) function(x) rep(level, nrow(x))), baseenv())
  rlang::local_bindings(flat_model = flat_model, .env = globalenv())
  learner <- eval(quote(function(x, y, weights) flat_model(mean(y))), globalenv())
  run <- function() {
    set.seed(6)
    study <- policy_study(y ~ x + z, stability_data(), "arm", propensity = 0.5, learner = learner)
    fit <- abstaining_policy(study, threshold_rules(), bonus = 0.3)
    list(policy_stability(fit, study, 6), bonus_path(study, threshold_rules()), runif(1))
  }
  sequential <- run()
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  expect_false(Sys.getpid() %in% run_replicates(2, function(index) Sys.getpid()))
  expect_identical(run(), sequential)
})

test_that("a study that lacks a searched covariate is refused by name", {
  fit <- welfare_policy(toy_study(), threshold_rules())
  error <- expect_error(policy_stability(fit, toy_study(toy_trial(), y ~ x1)), "x2")
  expect_null(error$parent)
})
