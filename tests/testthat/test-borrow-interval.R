test_that("the half-width covers at its level under the worst bias", {
  for (bias in c(0, 0.3, 2, 50)) {
    reach <- half_width(1.5, bias, Inf, 0.9)
    expect_equal(reach, 1.5 * sqrt(qchisq(0.9, 1, ncp = (bias / 1.5)^2)), tolerance = 1e-6)
  }
})

test_that("the default interval ignores a constant shift and holds the estimate", {
  set.seed(1)
  case <- borrow_case()
  first <- borrow_ate(case$study, case$historical)
  unshifted <- confint(first)
  own <- first$history$adjusted
  own_wald <- own$estimate + c(-1, 1) * qt(0.975, fit_result(first)$df) * sqrt(own$variance[1])
  for (shift in c(-1, 0.5, 2, 1e6)) {
    historical <- transform(case$historical, y = y + shift)
    for (method in c("pessimistic", "cwe", "nonpessimistic")) {
      fit <- borrow_ate(case$study, historical, method)
      expect_equal(confint(fit), unshifted, tolerance = 1e-6)
      wald <- coef(fit) + c(-1, 1) * qt(0.975, fit_result(fit)$df) * sqrt(vcov(fit)[[1]])
      expect_false(is.unsorted(c(confint(fit)[1], coef(fit), confint(fit)[2])))
      expect_false(is.unsorted(c(wald[1] - 1e-5, own_wald, wald[2] + 1e-5)))
    }
  }
  unadjusted <- borrow_ate(case$study, case$historical, prognostic = FALSE)
  expect_equal(confint(unadjusted), confint(borrow_ate(case$study, method = "edo")))
})

test_that("a bound of zero is the minimum-variance estimator, and a huge one is none", {
  set.seed(2)
  case <- borrow_case()
  report <- function(...) tidy(borrow_ate(case$study, case$historical, ...))
  expect_equal(report(max_bias = 0), report("mve"))
  expect_equal(report(max_bias = 1e9), report())
})

test_that("the tipping point is where refitting with that bound first includes zero", {
  set.seed(3)
  case <- borrow_case()
  at <- function(study, ...) borrow_ate(study, case$historical, ...)
  fit <- at(case$study)
  # A cost moves both intervals, here so that only the short one excludes zero.
  lows <- c(confint(fit)[1], confint(fit, max_bias = 0)[1])
  expect_lt(lows[1], lows[2])
  study <- borrow_study(case$data, cost = mean(lows))
  for (method in c("pessimistic", "cwe", "mve")) {
    point <- glance(at(study, method))$tipping_point
    expect_gt(confint(at(study, method, max_bias = 0.999 * point))[1], 0)
    expect_lt(confint(at(study, method, max_bias = 1.001 * point))[1], 0)
  }
  expect_identical(confint(fit, max_bias = 0.3), confint(at(case$study, max_bias = 0.3)))
  centre <- mean(confint(fit, max_bias = 0))
  expect_identical(glance(at(borrow_study(case$data, cost = centre)))$tipping_point, 0)
  expect_identical(glance(at(borrow_study(case$data, cost = -10)))$tipping_point, Inf)
})

test_that("a bound that the data contradict is reported, and a doubtful shift is never absent", {
  set.seed(4)
  case <- borrow_case(shift = function(data) 5)
  expect_warning(fit <- borrow_ate(case$study, case$historical, max_bias = 0.1), "contradict")
  expect_match(printed_text(fit), "THE DATA CONTRADICT")
  expect_match(printed_text(borrow_ate(case$study, case$historical, "mve")), "assumes no shift")
  expect_true(glance(fit)$shift.low < 5 && 5 < glance(fit)$shift.high)
  small <- borrow_case(n = 24, shift = function(data) 0.1)
  expect_match(printed_text(borrow_ate(small$study, small$historical)), "cannot be ruled out")
})

test_that("an arm with no events still has uncertainty", {
  data <- data.frame(treat = rep(0:1, each = 40), y = c(rep(0, 40), 1, rep(0, 39)))
  fit <- borrow_ate(borrow_study(data, y ~ 1), data.frame(y = rep(0, 200)))
  # Newcombe's score interval for 1/40 against 0/40.
  expect_equal(diff(confint(fit)[1, ])[[1]] / (0.129 + 0.065), 1, tolerance = 0.25)
  expect_gt(glance(fit)$shift.high, 0.05)
})

test_that("the interval of a skewed outcome reaches further towards the long tail", {
  set.seed(5)
  data <- data.frame(treat = 0:1, y = rep(c(0.01, 1), 30) * rlnorm(60))
  fit <- borrow_ate(borrow_study(data, y ~ 1), data.frame(y = rlnorm(100)))
  edo <- borrow_ate(borrow_study(data, y ~ 1), method = "edo")
  expect_gt(sum(confint(edo) - coef(edo)), 0.2 * sqrt(vcov(edo)))
  # Either sample of controls might have missed a large value: here the history has fewer rows.
  small <- borrow_ate(borrow_study(data, y ~ 1), data.frame(y = rlnorm(15)))
  with(glance(small), expect_gt(shift.high - shift, shift - shift.low))
  with(glance(fit), expect_gt(shift.high - shift, 1.96 * sqrt(fit$history$shift$variance[3])))
})

test_that("power sums give the moments of any mix of effect and gap", {
  set.seed(6)
  effect <- rnorm(30)
  gap <- rexp(30)
  scale <- runif(30)
  sums <- power_sums_cpp(effect, gap, scale)
  mixed <- scale * (0.7 * effect - 0.4 * gap)
  for (k in 2:4) expect_equal(expand_power(sums[[k]], 0.7, -0.4), sum(mixed^k))
})

test_that("a bounded interval has room for a large value that only the history shows", {
  set.seed(7)
  data <- data.frame(treat = 0:1, y = rep(c(-1, -1, 1, 1), 25))
  old <- c(rep(-0.1, 1980), rep(9.9, 20))
  residuals <- c(data$y, old)
  for (sign in c(-1, 1)) {
    fit <- borrow_ate(borrow_study(data, y ~ 1), data.frame(y = sign * old), "hdb")
    one_more <- sum(residuals^3) / sum(residuals^2) / 50
    expect_equal(sum(confint(fit) - coef(fit)) / one_more, sign, tolerance = 0.1)
  }
})

test_that("a true bound covers a rare, skewed outcome", {
  set.seed(8)
  spend <- function(n) data.frame(treat = 0:1, y = rbinom(n, 1, 0.1) * rlnorm(n))
  found <- coverage(200, 0, function() {
    confint(borrow_ate(borrow_study(spend(100), y ~ 1), spend(1000)["y"], "mve"))
  })
  # The true standard error gives a length of 0.48.
  expect_coverage(found, 0.94, 1)
})

test_that("an experiment's own effect has the interval that policy_value() gives it", {
  set.seed(12)
  data <- data.frame(x = rnorm(300), id = sample(60, 300, TRUE), w = runif(300, 1, 3))
  data$treat <- rbinom(300, 1, 0.3)
  data$y <- data$x + data$treat * rlnorm(300)
  designs <- list(
    list(propensity = 0.3), list(propensity = 0.3, scores = "ipw", weights = "w"),
    list(cluster = "id", cost = 0.5, maximize = FALSE)
  )
  for (design in designs) {
    study <- do.call(policy_study, c(list(y ~ x, data, "treat"), design))
    fit <- borrow_ate(study, method = "edo")
    for (level in c(0.8, 0.95)) {
      gain <- policy_value(1, study, 0, level = level)
      expect_equal(c(confint(fit, level = level)), c(gain$conf.low, gain$conf.high))
    }
  }
})

test_that("four large clusters among small ones give about three degrees of freedom", {
  set.seed(9)
  sizes <- rep(c(200, 2), c(4, 16))
  data <- data.frame(id = rep(1:20, sizes), treat = rep(rep(0:1, 10), sizes))
  # The large clusters agree, so the residuals alone would suggest many more.
  data$y <- c(rep(0, 4), rep(c(-9, -9, 9, 9), 4))[data$id] + rnorm(nrow(data), sd = 0.01)
  study <- borrow_study(data, y ~ 1, cluster = "id")
  expect_equal(fit_result(borrow_ate(study, method = "edo"))$df, 4 * 19 / 20, tolerance = 0.05)
  gain <- policy_value(1, study, baseline = 0)
  expect_equal(with(gain, (conf.high - conf.low) / std.error), 2 * qt(0.975, 3.8), tolerance = 0.02)
})

test_that("an arm's clusters count by the share of rows that the arm got", {
  set.seed(10)
  sizes <- rep(c(4, 12), 40)
  data <- data.frame(id = rep(1:80, sizes), treat = rep(rep(0:1, 40), sizes))
  means <- rnorm(80, sd = c(3, 1))
  data$y <- means[data$id]
  fit <- borrow_ate(borrow_study(data, y ~ 1, cluster = "id"), method = "edo")
  welch <- t.test(means[c(TRUE, FALSE)], means[c(FALSE, TRUE)])
  expect_equal(sqrt(vcov(fit)[[1]]) / welch$stderr, 1, tolerance = 0.1)
})

test_that("estimated propensities give doubly robust scores, and room for what overlap hides", {
  set.seed(11)
  draw <- function(n, chance) {
    data <- data.frame(x = rnorm(n))
    data$treat <- rbinom(n, 1, chance(data$x))
    transform(data, y = 3 * x + treat * ifelse(x > 1, 7, 1) + rnorm(n))
  }
  # No one above 1 is treated, and their effect is not the others'.
  data <- draw(1000, function(x) plogis(x) * (x <= 1))
  old <- draw(500, function(x) 0)
  fit <- function(...) borrow_ate(policy_study(y ~ x, data, "treat", ...), old)
  expect_equal(tidy(fit(scores = "ipw")), tidy(fit()))
  effect <- 1 + 6 * pnorm(-1)
  for (bound in c(0, Inf)) expect_gt(confint(fit(), max_bias = bound)[2], effect)
})
