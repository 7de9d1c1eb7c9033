# Treatment does nothing, and `signal` moves both arm and outcome.
signal_study <- function(x, signal, ...) {
  arm <- rbinom(nrow(x), 1, plogis(0.8 * signal))
  policy_study(y ~ ., cbind(x, arm, y = signal + rnorm(nrow(x))), "arm", ...)
}

test_that("every learner's interval and certificate allow for what its models miss", {
  set.seed(1)
  means <- function(x, y, weights) function(x) rep(mean(y), nrow(x))
  for (learner in list("linear", means)) {
    draw <- function(shape) {
      x <- data.frame(a = rnorm(400), b = rnorm(400))
      signal_study(x, shape(x), learner = learner)
    }
    corner <- function(x) 2 * (x$a * x$b > 0) - 1
    # These learners' estimates are off by about 0.7, and the true models give a length of 0.4.
    expect_coverage(coverage(20, 0, function() policy_value(1, draw(corner), 0)), 0.95, 1.6)
    expect_lte(mean(replicate(20, certifies(draw(corner), ~TRUE))), 0.05)
  }
  line <- function() {
    x <- data.frame(a = rnorm(400))
    policy_value(1, signal_study(x, x$a / 2, learner = "linear"), 0)
  }
  expect_coverage(coverage(40, 0, line), 0.925, 0.48)
})

test_that("more columns than an arm has rows are refused, unless the propensity is known", {
  set.seed(2)
  x <- data.frame(matrix(rnorm(100 * 60), 100))
  study <- signal_study(x, rowSums(x) / sqrt(60))
  expect_refusal(policy_value(1, study, 0), "too many covariates")
  expect_refusal(safe_policy(study, 0), "60 columns")
  expect_refusal(borrow_ate(study, method = "edo"), "too many covariates")
  expect_warning(effect <- summary(study)$effect, "too many covariates")
  expect_identical(c(effect$conf.low, effect$conf.high), c(-Inf, Inf))
  expect_lt(policy_value(1, signal_study(x, 0, propensity = 0.5), 0)$conf.high, 1)
})

test_that("a number whose rare values confound is refused, and a rounded one is not", {
  set.seed(3)
  gain <- function(as_label) {
    x <- data.frame(postcode = sample(1000, 1000, replace = TRUE))
    signal <- if (as_label) rnorm(1000)[x$postcode] else x$postcode / 1000
    policy_value(1, signal_study(x, signal), 0)
  }
  expect_refusal(gain(TRUE), "`postcode` act as labels")
  expect_coverage(coverage(20, 0, function() gain(FALSE)), 0.9, 0.3)
})
