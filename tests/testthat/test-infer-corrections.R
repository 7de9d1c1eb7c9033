test_that("a few treated rows at the edge of a group that is never treated do not stand for it", {
  draw <- function() {
    data <- data.frame(x = rnorm(600))
    data$arm <- rbinom(600, 1, plogis(data$x) * (data$x <= 1))
    data$y <- rbinom(600, 1, ifelse(data$arm == 1 & data$x > 1, 0.95, 0.2))
    policy_study(y ~ x, data, "arm")
  }
  truth <- 0.75 * pnorm(-1)
  # Manski's bounds are 0.16 apart, the far left tail adds a little, and sampling error 0.25.
  set.seed(1)
  expect_coverage(coverage(40, truth, function() policy_value(1, draw(), 0)), 0.95, 0.55)
  borrowed <- function() confint(borrow_ate(draw(), method = "edo"))
  expect_coverage(coverage(40, truth, borrowed), 0.95, 0.65)
})

test_that("a small group that is never treated widens the interval, up to the stated range", {
  draw <- function(...) {
    data <- data.frame(x = runif(600))
    data$arm <- rbinom(600, 1, 0.2 * (data$x < 0.9))
    data$y <- runif(600) + data$arm * ifelse(data$x < 0.9, 1, -9)
    policy_value(1, policy_study(y ~ x, data, "arm", ...), 0)
  }
  set.seed(2)
  # The bounds are 0.1 * 12 apart.
  expect_coverage(coverage(20, 0, function() draw(outcome_range = c(-10, 2))), 0.95, 2)
  expect_refusal(draw(outcome_range = c(0, 1)), "outcome_range")
})

test_that("a study in which every row could have had either arm has no excluded group", {
  set.seed(3)
  excluded <- replicate(60, {
    data <- data.frame(x = matrix(rnorm(900), 300), site = sample(letters, 300, TRUE), y = 1:300)
    data$arm <- rbinom(300, 1, plogis(data$x.1 / 2 - 1))
    !all(arms_seen(policy_study(y ~ ., data, "arm")))
  })
  expect_lte(mean(excluded), 0.05)
})

# A trial on one uniform covariate, whose `chance` and `effect` are c(up to `cut`, above it).
step_trial <- function(n, cut, chance, effect, ...) {
  data <- data.frame(x = runif(n))
  data$chance <- chance[1 + (data$x > cut)]
  data$arm <- rbinom(n, 1, data$chance)
  data$y <- data$arm * effect[1 + (data$x > cut)] + rnorm(n)
  policy_study(y ~ x, data, "arm", propensity = "chance", ...)
}

test_that("changed rows that hold none of an arm are refused, bounded, and never certified", {
  set.seed(4)
  draw <- function(...) step_trial(300, 0.96, c(0.12, 0.12), c(8, -1), ...)
  gain <- function(...) policy_value(~ x > 0.96, draw(...), 0)
  # No treated row is among the twelve in 24% of the runs.
  expect_coverage(coverage(100, -0.04, gain), 0.95, 2, refused = 0.35)
  expect_coverage(coverage(100, -0.04, function() gain(outcome_range = c(-6, 14))), 0.95, 2)
  expect_lte(mean(replicate(60, certifies(draw(), ~ x > 0.96))), 0.05)
})

test_that("a known propensity near 0 or 1 is refused by name, or bounded by the range", {
  set.seed(5)
  draw <- function(...) step_trial(600, 0.8, c(0.5, 1 - 1e-9), c(0.5, -3), ...)
  expect_refusal(policy_value(1, draw(), 0), "none seen in the arm \"0\"")
  expect_refusal(borrow_ate(draw(), method = "edo"), "outcome_range")
  expect_silent(policy_value(~ x < 0.7, draw(), 0))
  bounded <- function() draw(outcome_range = c(-8, 6))
  # The bounds are 0.2 * 14 apart, and their sampling error adds about 0.6.
  expect_coverage(coverage(20, -0.2, function() policy_value(1, bounded(), 0)), 0.95, 3.8)
  borrowed <- function() confint(borrow_ate(bounded(), method = "edo"))
  expect_coverage(coverage(20, -0.2, borrowed), 0.95, 4.5)
})

test_that("a rare harm in a group that is seldom treated is not certified away", {
  set.seed(6)
  certified <- function(effect, chance) {
    mean(replicate(60, certifies(step_trial(600, 0.95, c(0.5, chance), c(1, effect)), ~TRUE)))
  }
  expect_lte(certified(-30, 0.06), 0.05)
  expect_gte(certified(1, 0.2), 0.95)
})

test_that("a subgroup with no events still has about the limits of a Poisson count", {
  set.seed(7)
  found <- coverage(150, 0.04 * 0.04, function() {
    data <- data.frame(x = runif(1500), arm = 0:1)
    data$y <- rbinom(1500, 1, 0.01 + 0.04 * (data$x < 0.04 & data$arm == 1))
    policy_value(~ x < 0.04, policy_study(y ~ 1, data, "arm", propensity = 0.5), 0)
  })
  # One event moves the estimate by 2 / 1500, and the exact limits for none are 3.7 either way.
  expect_coverage(found, 0.95, 10 * 2 / 1500)
})

test_that("one dominant weight is refused or certifies nothing, and a few get a wide interval", {
  set.seed(8)
  draw <- function(heavy) {
    step_trial(300, 1, c(0.5, 0.5), c(0, 0), weights = c(heavy, rep(1, 300 - length(heavy))))
  }
  expect_refusal(policy_value(1, draw(999999), 0), "of their total")
  expect_false(any(replicate(20, certifies(draw(999999), ~TRUE))))
  expect_coverage(coverage(100, 0, function() policy_value(1, draw(rep(1e4, 4)), 0)), 0.94, 9)
})

test_that("on an easy design the interval is as short as lm()'s, and covers as stated", {
  set.seed(9)
  runs <- replicate(400, {
    data <- data.frame(x = rnorm(150), arm = rbinom(150, 1, 0.5))
    data$y <- 5 * data$x + data$arm + rnorm(150)
    gain <- policy_value(1, policy_study(y ~ x, data, "arm", propensity = 0.5), 0)
    c(
      covers = gain$conf.low < 1 && 1 < gain$conf.high,
      ratio = (gain$conf.high - gain$conf.low) / diff(confint(lm(y ~ x + arm, data))[3, ])[[1]]
    )
  })
  expect_lt(abs(mean(runs["covers", ]) - 0.95), 0.025)
  expect_lt(mean(runs["ratio", ]), 1.05)
})

test_that("intervals hold for a skewed arm, and for an arm of small and noisy clusters", {
  set.seed(10)
  gain <- function(data, ...) {
    policy_value(1, policy_study(y ~ 1, data, "arm", propensity = 0.5, ...), 0)
  }
  skewed <- function() gain(data.frame(arm = 0:1, y = 0:1 * rgamma(120, 0.5) + rnorm(120) / 10))
  # The true standard errors give lengths of 0.37 and 3.9.
  expect_coverage(coverage(300, 0.5, skewed), 0.93, 0.46)
  id <- rep(1:20, rep(c(3, 10), 10))
  clustered <- function() {
    gain(data.frame(id, arm = id %% 2, y = rnorm(20, sd = c(3, 1))[id]), cluster = "id")
  }
  expect_coverage(coverage(300, 0, clustered), 0.93, 5)
})

test_that("giving rows without overlap their usual arm has an ordinary interval", {
  set.seed(11)
  found <- coverage(60, 51.5, function() {
    data <- data.frame(age = runif(800, 20, 80))
    data$arm <- rbinom(800, 1, ifelse(data$age > 65, 0, 0.7))
    data$y <- 50 + 2 * data$arm + 8 * rnorm(800)
    policy_value(~ age <= 64, policy_study(y ~ age, data, "arm"))
  })
  expect_coverage(found, 0.89, 1.7) # the true standard error gives 1.3
})

test_that("supplied scores are as precise as the outcome model behind them", {
  set.seed(12)
  data <- data.frame(x = rlnorm(1000, 2), arm = 0:1)
  data$y <- data$x + 0.5 * data$arm + rnorm(1000)
  scores <- doubly_robust(data$y, data$arm, cbind(data$x, data$x + 0.5), 0.5)
  gain <- policy_value(1, toy_study(data, y ~ x, scores = scores), 0)
  by_lm <- diff(confint(lm(y ~ arm + x, data))["arm", ])[[1]]
  expect_equal(gain$conf.high - gain$conf.low, by_lm, tolerance = 0.05)
})

test_that("a site that seldom treats is not an exclusion, but an age that no site treats is", {
  set.seed(13)
  site <- rep(1:40, each = 50)
  data <- data.frame(site, beds = runif(40)[site], age = runif(2000, 20, 80), y = rnorm(2000))
  seen <- function(arm) {
    arms_seen(policy_study(y ~ beds + age, cbind(data, arm), "arm", cluster = "site"))[, 2]
  }
  expect_true(all(seen(rbinom(2000, 1, ifelse(site %in% c(3, 17), 0, 0.5)))))
  expect_gt(mean(seen(rbinom(2000, 1, 0.5 * (data$age < 70))) == (data$age < 70)), 0.98)
})
