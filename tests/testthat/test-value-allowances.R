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
