test_that("a fixed rule's value and gain equal a t interval on its scores", {
  data <- toy_trial()
  study <- toy_study(data, scores = "ipw")
  worth <- function(treats) 2 * data$y * (data$arm == treats)
  value <- policy_value(~ x1 > 0, study)
  reference <- t.test(worth(data$x1 > 0))
  expect_equal(c(value$estimate, value$std.error), c(reference$estimate[[1]], reference$stderr))
  expect_equal(c(value$conf.low, value$conf.high), reference$conf.int[1:2], tolerance = 0.01)
  gain <- policy_value(function(d) d$x1 > 0, study, baseline = 1)
  expect_equal(gain$estimate, mean(worth(data$x1 > 0) - worth(TRUE)))
  expect_identical(c(gain$estimand, gain$method), c("gain", "fixed rule"))
})

test_that("values keep the outcome's sign, and cost counts against treatment", {
  data <- toy_trial()
  effect <- function(...) policy_value(1, toy_study(data, ...), baseline = 0)$estimate
  expect_equal(effect(cost = 2), effect() - 2)
  expect_equal(effect(cost = 2, maximize = FALSE), effect() + 2)
})

test_that("weights act as copies, and copies in a cluster add no precision", {
  data <- transform(toy_trial(), copies = rep(1:4, 100), person = 1:400)
  value <- function(data, ...) policy_value(~ x1 > 0, toy_study(data, ...), baseline = 0)
  copied <- data[rep(1:400, data$copies), ]
  expect_equal(
    value(copied, scores = "ipw", cluster = "person"),
    value(data, scores = "ipw", weights = "copies")
  )
  five <- value(data[rep(1:400, 5), ], cluster = "person")
  expect_equal(five$std.error, value(data)$std.error, tolerance = 0.03)
})

test_that("the training study is recognised in any order, and cross-validated", {
  data <- transform(toy_trial(), fold = 1:4)
  study <- toy_study(data, scores = "ipw", folds = "fold")
  fit <- welfare_policy(study, threshold_rules(~x1))
  held_out <- numeric(400)
  for (k in 1:4) {
    rest <- toy_study(data[data$fold != k, ], scores = "ipw")
    without <- welfare_policy(rest, threshold_rules(~x1))
    held_out[data$fold == k] <- chance(without, data[data$fold == k, ])
  }
  value <- policy_value(fit, study)
  expect_equal(value$estimate, mean(2 * data$y * (data$arm == held_out)), tolerance = 0.03)
  expect_identical(policy_value(fit, toy_study(data[400:1, ], y ~ .))$method, "cross-validated")
  expect_identical(policy_value(0, study, baseline = fit)$method, "cross-validated")
  expect_identical(policy_value(fit, toy_study(toy_trial(seed = 2)))$method, "fixed rule")
})

test_that("changing the study's settings cannot turn training rows into fresh ones", {
  data <- toy_trial()
  fit <- welfare_policy(toy_study(data), threshold_rules(~x1))
  gain <- function(data, ..., fresh = FALSE) {
    policy_value(fit, toy_study(data, ...), baseline = 0, new_outcomes = fresh)
  }
  expect_identical(gain(transform(data, x2 = 10 * x2))$method, "cross-validated")
  expect_refusal(gain(transform(data, y = exp(y))), "another outcome")
  expect_identical(gain(transform(data, y = rnorm(400)), fresh = TRUE)$method, "fixed rule")
  expect_equal(gain(data, maximize = FALSE)$estimate, gain(data)$estimate)
  charged <- gain(data)$estimate - gain(data, cost = 3)$estimate
  expect_equal(charged, 3 * glance(fit)$share_treated, tolerance = 0.1)
})

test_that("a baseline learned on the study is learned again in each fold", {
  study <- toy_study(transform(toy_trial(1000), y = rnorm(1000)))
  baseline <- welfare_policy(study)
  kept <- safe_policy(study, baseline, delta = 1e-6)
  expect_equal(policy_value(kept, study, 0), policy_value(baseline, study, 0))
})

test_that("a single event in the study still gives a value", {
  study <- toy_study(transform(toy_trial(), y = as.numeric(seq_along(y) == 7)))
  expect_true(is.finite(policy_value(abstaining_policy(study), study)$conf.high))
})

test_that("on pure noise the cross-validated gain averages zero and is covered", {
  values <- do.call(rbind, lapply(1:100, function(seed) {
    study <- toy_study(transform(toy_trial(200, seed), y = rnorm(200)), scores = "ipw")
    policy_value(welfare_policy(study), study, baseline = 0)
  }))
  expect_gt(t.test(values$estimate)$p.value, 0.01)
  expect_gte(mean(values$conf.low <= 0 & values$conf.high >= 0), 0.93)
  # A fixed rule that treats everyone has a length of 0.55.
  expect_lt(mean(values$conf.high - values$conf.low), 0.6)
})

test_that("intervals hold when the small arm is likely to miss a rare outcome", {
  seed <- 0
  found <- coverage(300, 0, function() {
    set.seed(seed <<- seed + 1)
    data <- data.frame(arm = rbinom(600, 1, 0.9), y = rbinom(600, 1, 0.02) * rlnorm(600))
    policy_value(0, policy_study(y ~ 1, data, "arm", propensity = 0.9), baseline = 1)
  })
  # The true standard error gives a length of 0.2. The small arm expects one event, and room for
  # another doubles that.
  expect_coverage(found, 0.93, 0.55)
})

test_that("the values of a policy's rules add up to its value", {
  fit <- abstaining_policy(toy_study(), bonus = 0.2, method = "direct")
  for (study in list(toy_study(), toy_study(toy_trial(2000, seed = 2)))) {
    values <- policy_value(fit, study, baseline = 0, by_rule = TRUE)
    parts <- values[-1, ][values$share[-1] > 0, ]
    expect_equal(sum(parts$share * parts$estimate), values$estimate[1])
    expect_equal(values$effect.conf.low[1], policy_value(1, study, baseline = 0)$conf.low)
    expect_equal(parts$estimate, c(0, 1, 0.5)[parts$action] * parts$effect)
  }
  expect_identical(values$rule[-1], tidy(fit)$rule)
})

test_that("a value that rests on rows without overlap says so", {
  set.seed(1)
  data <- data.frame(x = rnorm(1000), y = rnorm(1000))
  data$arm <- rbinom(1000, 1, plogis(4 * data$x))
  study <- policy_study(y ~ x, data, "arm")
  expect_warning(policy_value(1, study, baseline = 0), "lack overlap")
  expect_silent(policy_value(~ x > 0.2, study, baseline = ~ x > 0))
})

test_that("where an arm was never tried, the interval is Manski's", {
  set.seed(2)
  data <- data.frame(x = runif(20000))
  data$arm <- rbinom(20000, 1, 0.5 * (data$x < 0.8))
  data$y <- rbinom(20000, 1, 0.3)
  for (maximize in c(TRUE, FALSE)) {
    study <- policy_study(y ~ x, data, "arm", cost = 0.1, maximize = maximize)
    value <- suppressWarnings(policy_value(1, study, baseline = 0))
    limits <- c(value$conf.low, value$conf.high) + (2 * maximize - 1) * 0.1
    expect_lt(max(abs(limits - 0.2 * c(0 - 0.3, 1 - 0.3))), 0.03)
    reverse <- suppressWarnings(policy_value(0, study, baseline = 1))
    expect_equal(c(reverse$conf.low, reverse$conf.high), -c(value$conf.high, value$conf.low))
    inside <- policy_value(~ x < 0.7, study, baseline = 0)
    expect_lt(inside$conf.high - inside$conf.low, 0.04)
  }
})

test_that("a rule that no row meets has no value, with clusters and estimated propensities too", {
  set.seed(3)
  data <- data.frame(x = rnorm(400), y = rnorm(400), id = rep(1:100, 4))
  data$arm <- rbinom(400, 1, plogis(4 * data$x))
  study <- policy_study(y ~ x, data, "arm", cluster = "id")
  values <- suppressWarnings(policy_value(~ x > 99, study, by_rule = TRUE))
  expect_equal(sort(values$share), c(0, 1, 1))
  expect_identical(is.na(values$conf.low), values$share == 0)
})

test_that("a value never rests on estimated propensities alone", {
  set.seed(4)
  data <- data.frame(x = rnorm(500))
  data$arm <- rbinom(500, 1, plogis(data$x / 2))
  data$y <- 1000 + data$x + rnorm(500)
  value <- policy_value(1, policy_study(y ~ x, data, "arm", scores = "ipw"), baseline = 0)
  expect_lt(abs(value$estimate - coef(lm(y ~ x + arm, data))[["arm"]]), 0.05)
})

test_that("`learned_from` learns on one outcome's folds and scores the other", {
  data <- transform(toy_trial(), fold = 1:4, spend = exp(y / 2))
  visits <- toy_study(data, scores = "ipw", folds = "fold")
  spend_of <- function(data, ...) toy_study(data, spend ~ x1, scores = "ipw", ...)
  fit <- welfare_policy(visits, threshold_rules(~x1))
  held_out <- numeric(400)
  for (k in 1:4) {
    rows <- data$fold == k
    held_out[rows] <- chance(refit(fit, study_rows(visits, !rows)), data[rows, ])
  }
  value <- policy_value(fit, spend_of(data), learned_from = visits)
  expect_equal(value$estimate, mean(2 * data$spend * (data$arm == held_out)))
  expect_identical(value$method, "cross-validated")
  expect_equal(policy_value(fit, visits, learned_from = visits), policy_value(fit, visits))
  expect_equal(policy_value(0, spend_of(data), fit, learned_from = visits)$estimate,
    mean(2 * data$spend * (data$arm == 0)) - value$estimate
  )

  attempt <- function(study, from = visits) policy_value(fit, study, learned_from = from)
  expect_refusal(attempt(spend_of(data[-1, ])), "400 and 399 rows")
  expect_refusal(attempt(spend_of(data[400:1, ])), "arms differ")
  expect_refusal(attempt(spend_of(transform(data, x2 = rev(x2)))), "differ in `x2`")
  expect_refusal(attempt(spend_of(data, cluster = rep(1:200, 2))), "clusters differ")
  expect_refusal(attempt(visits, spend_of(data)), "was learned on")
  expect_refusal(attempt(visits, data), "policy_study")
})
