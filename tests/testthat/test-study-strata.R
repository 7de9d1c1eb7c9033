# `count` strata of `size` units, half of them treated, with `rows` rows to a unit. The strata's
# levels have five times the spread of the noise. The effect is 1 + slope * x.
blocked_trial <- function(count, size, rows = 1, slope = 0, effect = 1) {
  unit <- rep(seq_len(count * size), each = rows)
  data <- data.frame(unit = unit, block = (unit - 1) %/% size + 1, x = rnorm(length(unit)))
  data$arm <- c(replicate(count, sample(rep(0:1, size / 2))))[unit]
  data$y <- 5 * rnorm(count)[data$block] + data$arm * (effect + slope * data$x) +
    (rows > 1) * rnorm(count * size)[unit] + rnorm(length(unit))
  data
}

test_that("matched pairs give the paired t test", {
  set.seed(1)
  data <- blocked_trial(50, 2)
  paired <- t.test(data$y[data$arm == 1], data$y[data$arm == 0], paired = TRUE)
  study <- toy_study(data, y ~ 1, strata = ~ block)
  gain <- policy_value(1, study, 0)
  expect_equal(gain$estimate, paired$estimate[[1]])
  expect_equal(gain$std.error, paired$stderr)
  expect_equal(c(gain$conf.low, gain$conf.high), c(paired$conf.int), tolerance = 0.02)
  borrowed <- borrow_ate(study, method = "edo")
  expect_equal(c(confint(borrowed)), c(paired$conf.int), tolerance = 0.05)
  expect_match(printed_text(study), "100 rows in 50 strata")
})

test_that("pairs of clusters give the paired t test of their means", {
  set.seed(2)
  data <- blocked_trial(12, 2, rows = 6)
  means <- tapply(data$y, data[c("block", "arm")], mean)
  paired <- t.test(means[, 2] - means[, 1])
  study <- toy_study(data, y ~ 1, strata = "block", cluster = "unit")
  gain <- policy_value(1, study, 0)
  expect_equal(c(gain$conf.low, gain$conf.high), c(paired$conf.int), tolerance = 0.03)
  expect_match(printed_text(study), "in 24 clusters and 12 strata")
})

test_that("a few large strata cost few degrees of freedom, with any scores", {
  set.seed(3)
  data <- blocked_trial(3, 100)
  expected <- confint(lm(y ~ arm + factor(block), data))["arm", ]
  for (scores in c("dr", "ipw")) {
    gain <- policy_value(1, toy_study(data, y ~ 1, strata = "block", scores = scores), 0)
    expect_equal(c(gain$conf.low, gain$conf.high), unname(expected), tolerance = 0.03)
  }
})

test_that("intervals cover for a rule that changes part of each stratum, with weights", {
  set.seed(4)
  truth <- 0.5 + 0.5 * dnorm(0)
  for (shape in list(c(60, 2), c(30, 4), c(8, 16))) {
    runs <- replicate(150, {
      data <- blocked_trial(shape[1], shape[2], slope = 0.5)
      weights <- runif(nrow(data), 0.5, 2)
      study <- toy_study(data, y ~ x, strata = "block", weights = weights, learner = "linear")
      unlist(policy_value(~ x > 0, study, 0)[c("estimate", "conf.low", "conf.high")])
    })
    expect_gt(mean(runs[2, ] < truth & truth < runs[3, ]), 0.91)
    expect_lt(mean(runs[3, ] - runs[2, ]), 1.25 * 2 * qnorm(0.975) * sd(runs[1, ]))
  }
})

test_that("an estimated propensity follows the share treated in each stratum", {
  set.seed(5)
  sizes <- rep(c(2, 5), each = 150)
  data <- data.frame(set = rep(seq_along(sizes), sizes), arm = sequence(sizes) == 1)
  data$y <- 4 * (sizes[data$set] == 2) + rnorm(nrow(data))
  gain <- policy_value(TRUE, policy_study(y ~ 1, data, "arm", strata = "set"), FALSE)
  expect_lt(abs(gain$estimate), 3 * gain$std.error)
  expect_lt(gain$std.error, 0.1)
})

test_that("pairs certify what they show, and no more", {
  set.seed(6)
  certified <- function(effect) {
    study <- toy_study(blocked_trial(50, 2, effect = effect), y ~ 1, strata = "block")
    glance(safe_policy(study, 0))$certified
  }
  expect_gt(mean(replicate(20, certified(1))), 0.8)
  expect_lte(mean(replicate(100, certified(0))), 0.07)
})

test_that("folds and splits keep pairs whole, in any order of the rows", {
  set.seed(7)
  data <- transform(blocked_trial(60, 2), y = y > 0)
  study <- toy_study(data[-1], y ~ ., strata = "block")
  expect_named(study$x$specs, "x")
  for (group in list(study$fold, draw_split(study, c(1, 2)))) {
    expect_identical(group[c(TRUE, FALSE)], group[c(FALSE, TRUE)])
  }
  expect_refusal(toy_study(data, y ~ x, strata = "block", folds = rep(1:3, 40)), "small strata")
  for (width in c(1, 15)) {
    value <- function(data) {
      policy_value(1, toy_study(data[c("y", "arm")], y ~ 1, strata = (data$block - 1) %/% width))
    }
    expect_equal(value(data[sample(120), ]), value(data))
  }
})

test_that("strata that cannot be strata are refused", {
  set.seed(8)
  data <- blocked_trial(40, 2, rows = 3)
  expect_refusal(toy_study(data, y ~ x, strata = "unit"), "only one arm.*cluster")
  expect_refusal(toy_study(data, y ~ x, strata = replace(data$block, 4, NA)), "strata.*row 4")
  expect_refusal(toy_study(data, y ~ x, strata = "block", cluster = data$unit %/% 2), "whole")
})

test_that("matched sets of one to two are as precise as lm(), however skewed their levels", {
  set.seed(21)
  data <- data.frame(set = rep(1:60, each = 3), arm = c(1, 0, 0))
  data$y <- 10 * rlnorm(60)[data$set] + data$arm + rnorm(180)
  study <- toy_study(data, y ~ 1, 1 / 3, strata = "set")
  gain <- policy_value(1, study, 0)
  by_lm <- diff(confint(lm(y ~ arm + factor(set), data))["arm", ])[[1]]
  expect_equal(gain$conf.high - gain$conf.low, by_lm, tolerance = 0.25)
  expect_true(glance(safe_policy(study, 0))$certified)
})
