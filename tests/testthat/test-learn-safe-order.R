trial_with <- function(effect, n = 1500, seed = 1) {
  data <- transform(toy_trial(n, seed), y = rnorm(n))
  toy_study(transform(data, y = y + arm * effect(x1)))
}

test_that("the verdict is the baseline, one arm or a targeted rule, as the effect calls for", {
  verdict <- function(effect) glance(safe_policy(trial_with(effect), 0))
  expect_identical(verdict(function(x) -0.3 + 0 * x)$verdict, "baseline")
  expect_identical(verdict(function(x) 0.6 + 0.3 * sign(x))$verdict, "single arm")
  targeted <- verdict(function(x) 0.4 + sign(x))
  expect_identical(targeted$verdict, "targeted rule")
  # Treating just those with x > 0 gains 0.7 over no one, and 0.3 over everyone.
  expect_true(targeted$lower_bound > 0.5 && targeted$lower_bound < 0.7)
  expect_true(targeted$bound_over_arm > 0.15 && targeted$bound_over_arm < 0.3)
})

test_that("a fixed rule is tested on all rows, and a single arm with half of delta", {
  set.seed(2)
  effect <- rnorm(400, 0.3)
  study <- scored_study(data.frame(x = runif(400)), effect)
  bound <- function(...) glance(safe_policy(study, 0, ..., test = "normal"))$lower_bound
  error <- sd(effect) / 20
  expect_equal(bound(finite_rules(all = ~TRUE)), mean(effect) - qnorm(0.95) * error)
  expect_equal(bound(), mean(effect) - qnorm(0.975) * error)
})

test_that("the steps of a crammed rule add up to its gain, each on the rows that it has not seen", {
  set.seed(3)
  batch <- rep(1:4, c(10, 20, 30, 40))
  actions <- lapply(1:4, function(step) rep(runif(1), 100))
  whole <- list(study = list(weights = rep(1, 100)), scores = list(overlap = matrix(TRUE, 100, 2)))
  contrast <- cram_change(actions, batch, whole)
  expect_equal(mean(contrast), actions[[4]][1] - actions[[1]][1])
  expect_identical(contrast[1:10], numeric(10))
  later <- replace(actions, 3:4, list(runif(100), runif(100)))
  expect_identical(cram_change(later, batch, whole)[1:30], contrast[1:30])
})

test_that("the learned rule's bound is below its true gain, and not far below", {
  population <- toy_trial(5000, seed = 0)
  effect <- function(x) 0.5 * sign(x)
  slack <- vapply(1:60, function(seed) {
    fit <- safe_policy(trial_with(effect, 1000, seed), 0, threshold_rules())
    mean(chance(fit, population) * effect(population$x1)) - max(0, glance(fit)$lower_bound)
  }, numeric(1))
  expect_lte(mean(slack < 0), 0.05 + 2 * sqrt(0.0475 / 60))
  expect_true(mean(slack) > 0.05 && mean(slack) < 0.17) # the best rule gains 0.25
})

test_that("a study too small for batches is halved", {
  data <- transform(toy_trial(28), arm = 0:1)
  study <- toy_study(transform(data, y = 10 * arm + x2))
  expect_identical(tabulate(cram_batches(study, NULL)), c(14L, 14L))
  expect_identical(glance(safe_policy(study, 0))$verdict, "single arm")
})

test_that("the value of a safe policy on its own study agrees with the policy in hand", {
  population <- toy_trial(5000, seed = 0)
  for (effect in list(function(x) 0.22 + 0 * x, function(x) 0.4 * sign(x))) {
    found <- vapply(1:30, function(seed) {
      study <- trial_with(effect, 700, seed)
      fit <- safe_policy(study, 0, threshold_rules())
      value <- policy_value(fit, study, baseline = 0)
      truth <- mean(chance(fit, population) * effect(population$x1))
      c(glance(fit)$certified, value$conf.low - truth, value$conf.high - truth)
    }, numeric(3))
    certified <- found[1, ] == 1
    expect_true(mean(certified) > 0.2 && mean(certified) < 0.95)
    expect_identical(found[3, ] > found[2, ], certified)
    expect_gte(mean(found[2, ] <= 0 & found[3, ] >= 0), 0.95 - 2 * sqrt(0.0475 / 30))
    expect_lt(max(found[3, ] - found[2, ]), 0.35)
  }
})
