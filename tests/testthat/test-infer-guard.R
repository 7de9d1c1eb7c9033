test_that("the saddlepoint quantile is Clopper and Pearson's bound on zeros and ones", {
  for (ones in c(1, 3, 30, 98, 100)) {
    values <- rep(1:0, c(ones, 101 - ones))
    for (delta in c(0.001, 0.05, 0.3)) {
      bound <- bootstrap_quantile_cpp(values, rep(1, 101), qnorm(1 - delta))
      expect_equal(pbeta(bound, ones, 101 - ones) / delta, 1, tolerance = 0.06)
    }
  }
  expect_equal(bootstrap_quantile_cpp(c(2, 4), c(1, 2), 1.645), 2)
})

test_that("the saddlepoint quantile matches drawn ones on skewed, weighted units", {
  set.seed(1)
  for (count in c(5, 40)) {
    weights <- rexp(count)
    totals <- weights * (1 - rlnorm(count, sdlog = 1.5))
    draws <- matrix(rexp(40000 * count), ncol = count)
    means <- (draws %*% totals) / (draws %*% weights)
    below <- means < bootstrap_quantile_cpp(totals, weights, 1.645)
    expect_lt(abs(mean(below) - 0.05), 0.006)
  }
})

test_that("the joint critical value holds its level, and is never far above the exact one", {
  set.seed(2)
  one <- matrix(rnorm(200))
  expect_equal(joint_critical(cbind(one, 2 * one, 0), 0.05), qnorm(0.95), tolerance = 1e-6)
  expect_equal(joint_critical(diag(2), 0.05), qnorm(sqrt(0.95)), tolerance = 1e-4)
  nested <- outer(1:200, c(200, 60, 150, 190, 100), `<=`) * one[, 1]
  draws <- matrix(rnorm(5e5), ncol = 5) %*% chol(cov2cor(crossprod(nested)))
  errs <- mean(rowSums(draws > joint_critical(nested, 0.05)) > 0)
  expect_gt(errs, 0.04)
  expect_lt(errs, 0.052)
})

test_that("the guard holds where the normal bound fails: rare spending and unequal arms", {
  set.seed(3)
  certified <- replicate(150, {
    data <- data.frame(arm = rbinom(600, 1, 0.9), y = rbinom(600, 1, 0.03) * rlnorm(600))
    study <- policy_study(y ~ 1, data, "arm", propensity = 0.9)
    vapply(c("normal", "guarded"), function(test) {
      glance(safe_policy(study, 0, finite_rules(all = ~TRUE), "ewm", test = test))$certified
    }, logical(1))
  })
  expect_gt(mean(certified["normal", ]), 0.12)
  expect_lte(mean(certified["guarded", ]), 0.05)
})

test_that("a saved cost is not certified just because no rare benefit was seen", {
  data <- data.frame(arm = rep(0:1, 200), y = 0)
  data$y[c(2, 4)] <- 1
  certified <- function(cost, ...) {
    study <- policy_study(y ~ 1, data, "arm", propensity = 0.5, cost = cost, scores = "ipw")
    split <- rep(1:2, each = 200)
    glance(safe_policy(study, 1, finite_rules(none = ~FALSE), split = split, ...))$certified
  }
  # No event in 100 treated test rows leaves a rate of up to 3%.
  expect_true(certified(0.025, test = "normal"))
  expect_false(certified(0.025))
  expect_true(certified(0.1))
})

test_that("copying rows within clusters adds no evidence", {
  set.seed(4)
  data <- transform(simulate_improvement(600), id = 1:600, part = 1:2)
  bound <- function(data, ...) {
    study <- improvement_study(data, scores = "ipw", ...)
    glance(safe_policy(study, 0, finite_rules(rule = ~ x1 > 0.5), split = data$part))$lower_bound
  }
  expect_equal(bound(data[rep(1:600, 5), ], cluster = "id"), bound(data))
})

test_that("a saved cost is seldom certified against a few long-tailed amounts", {
  set.seed(5)
  certified <- function(cost) {
    data <- data.frame(arm = 0:1, y = rbinom(600, 1, c(0.002, 0.022)) * rlnorm(600, -2, 2))
    data$y[1] <- 1e-3 # so that the outcome always varies
    study <- policy_study(y ~ 1, data, "arm", propensity = 0.5, cost = cost, scores = "ipw")
    glance(safe_policy(study, 1, finite_rules(none = ~FALSE)))$certified
  }
  expect_lte(mean(replicate(300, certified(0.02))), 0.05 + 2 * sqrt(0.0475 / 300))
  expect_gt(mean(replicate(40, certified(2))), 0.5)
})
