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
    !all(both_arms_seen(policy_study(y ~ ., data, "arm")))
  })
  expect_lte(mean(excluded), 0.05)
})
