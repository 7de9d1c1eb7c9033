test_that("every method adopts a far better rule, and gains at least its bound", {
  set.seed(1)
  data <- simulate_improvement(4000, noise = 0.3)
  fresh <- simulate_improvement(20000)
  effect <- attr(fresh, "effect")(fresh)
  for (method in safety_methods) {
    fit <- safe_policy(improvement_study(data), ~ x1 < 0.5, method = method)
    gain <- mean((chance_of_treatment(fit, fresh) - (fresh$x1 < 0.5)) * effect)
    expect_true(glance(fit)$certified)
    expect_gt(glance(fit)$lower_bound, 0.2)
    expect_lt(glance(fit)$lower_bound, gain + 0.02)
  }
})

test_that("an optimal baseline is kept, and predict() then follows it", {
  set.seed(2)
  data <- simulate_improvement(600, noise = 0.1)
  effect <- attr(data, "effect")(data)
  for (method in safety_methods) {
    fit <- safe_policy(improvement_study(data), ~ x1 + x2 > 1, method = method)
    expect_false(glance(fit)$certified)
    gains <- vapply(fit$candidates$rule, function(rule) {
      mean((rule_probabilities(rule, frame_of(data)) - (effect > 0)) * effect)
    }, numeric(1))
    expect_lt(max(fit$candidates$lower_bound - gains), 0.01)
    expect_equal(chance_of_treatment(fit, data), as.double(data$x1 + data$x2 > 1))
    expect_equal(nrow(fit$changes), 0)
  }
})

test_that("the test part's outcomes never change the candidates", {
  set.seed(3)
  data <- simulate_improvement(400, assignment = "logistic")
  data$treatment[data$x3 < 0.15] <- 0
  split <- rep(1:2, 200)
  changed <- transform(data, y = ifelse(split == 2, 1000 * rexp(400) - 50 * treatment, y))
  # Supplied scores depend on every outcome, as those of a forest do.
  leaky <- function(data) cbind(data$y - mean(data$y), data$x2 * mean(data$y))
  studies <- list(
    improvement_study, function(data) improvement_study(data, scores = "ipw"),
    function(data) policy_study(y ~ x1 + x2 + x3, data, "treatment"),
    function(data) improvement_study(data, scores = leaky(data))
  )
  for (make in studies) {
    for (method in safety_methods) {
      candidates <- lapply(list(data, changed), function(data) {
        set.seed(4)
        fit <- safe_policy(make(data), ~ x1 > 0.5, method = method, split = split)
        fit$candidates[c("candidate", "rule")]
      })
      expect_identical(candidates[[1]], candidates[[2]])
    }
  }
})

test_that("the normal test is step 8 of Algorithm 3, on the policy that is returned", {
  set.seed(5)
  data <- simulate_improvement(2000, noise = 0.3)
  split <- rep(1:2, 1000)
  study <- improvement_study(data, scores = "ipw")
  grid <- c(0, 0.01, 0.05, 0.1, 0.2)
  fit <- safe_policy(study, 0, method = "abstention", split = split, test = "normal", grid = grid)
  test <- data[split == 2, ]
  gains <- chance_of_treatment(fit, test) * test$y * (4 * test$treatment - 2)
  expect_equal(glance(fit)$estimate, mean(gains))
  expect_equal(glance(fit)$lower_bound, mean(gains) - qnorm(0.99) * sd(gains) / sqrt(1000))
  expect_equal(which(fit$candidates$reported), which(fit$candidates$lower_bound > 0)[1])
})

test_that("HCPI's bounds follow their formulas", {
  set.seed(6)
  data <- data.frame(x = runif(2000), arm = rbinom(2000, 1, 0.5))
  data$y <- rbinom(2000, 1, 0.2 + 0.6 * data$arm)
  split <- rep(c(1, 2, 2, 2, 2), 400)
  study <- policy_study(y ~ x, data, "arm", propensity = 0.5, scores = "ipw")
  bound <- function(method) {
    glance(safe_policy(study, 0, finite_rules(all = ~TRUE), method, split = split))$lower_bound
  }
  gains <- with(data[split == 2, ], y * (4 * arm - 2))
  expect_equal(bound("hcpi_t"), t.test(gains, alternative = "greater")$conf.int[1])
  bernstein <- mean(gains) - sqrt(2 * var(gains) * log(40) / 1600) - 7 * 4 * log(40) / (3 * 1599)
  expect_equal(bound("hcpi_ci"), bernstein)
})

test_that("the verdict follows the outcome's sign, scale and origin", {
  set.seed(7)
  data <- simulate_improvement(800, noise = 0.5)
  fit_to <- function(y, ...) {
    data$y <- y
    safe_policy(improvement_study(data, ...), 1, split = rep(1:2, 400))
  }
  fit <- fit_to(data$y, cost = 0.1)
  mirrored <- fit_to(5e9 - 1e9 * data$y, cost = 1e8, maximize = FALSE)
  expect_true(glance(mirrored)$certified)
  expect_equal(glance(mirrored)$lower_bound, 1e9 * glance(fit)$lower_bound, tolerance = 1e-5)
  expect_identical(predict(mirrored, data), predict(fit, data))
})

test_that("a baseline may be a function or an abstaining policy on other covariates", {
  set.seed(8)
  data <- simulate_improvement(1500, noise = 0.3)
  old <- transform(simulate_improvement(1500, noise = 0.3), z = x1)
  data$z <- runif(1500)
  abstaining <- abstaining_policy(
    policy_study(y ~ z, old, "treatment", propensity = 0.5), threshold_rules(),
    bonus = 0.2, method = "direct"
  )
  for (baseline in list(abstaining, function(data) data$z > 0.5)) {
    fit <- safe_policy(improvement_study(data), baseline, threshold_rules())
    before <- if (is.function(baseline)) baseline(data) else chance_of_treatment(baseline, data)
    expect_true(glance(fit)$certified)
    expect_equal(glance(fit)$share_changed, mean(chance_of_treatment(fit, data) != before))
  }
  kept <- safe_policy(improvement_study(data[1:100, ]), abstaining, delta = 1e-15)
  rows <- data.frame(z = c(0.1, 0.5, 0.9, NA))
  expect_identical(predict(kept, rows), predict(abstaining, rows))
})

test_that("a row that the new rule cannot decide follows the baseline", {
  set.seed(9)
  fit <- safe_policy(improvement_study(simulate_improvement(1000, 0.3)), 1, threshold_rules(~x1))
  expect_equal(chance_of_treatment(fit, data.frame(x1 = c(0.01, NA))), c(0, 1))
})

test_that("a fit holds no rows, and can be cross-validated", {
  set.seed(10)
  fit_of <- function(n) {
    data <- simulate_improvement(n, noise = 0.3)
    safe_policy(improvement_study(data), function(data) data$x1 > 0.9, split = rep(1:2, n / 2))
  }
  expect_lt(length(serialize(fit_of(10000), NULL)), 40000)
  study <- improvement_study(simulate_improvement(1000, noise = 0.3))
  value <- policy_value(safe_policy(study, ~ x1 > 0.9), study, baseline = ~ x1 > 0.9)
  expect_equal(value$method, "cross-validated")
  expect_gt(value$conf.low, 0.1)
})

test_that("supplied scores are the ones tested", {
  set.seed(11)
  data <- simulate_improvement(600, noise = 0.3)
  effect <- attr(data, "effect")(data)
  split <- rep(1:2, 300)
  for (scores in list(effect, cbind(data$x3, data$x3 + effect))) {
    fit <- safe_policy(improvement_study(data, scores = scores), 0, split = split)
    expect_equal(glance(fit)$estimate, mean((chance_of_treatment(fit, data) * effect)[split == 2]))
  }
})

test_that("no certificate rests on rows without overlap", {
  set.seed(12)
  data <- data.frame(age = runif(3000, 20, 100))
  data$arm <- rbinom(3000, 1, 0.5 * (data$age < 80))
  data$y <- data$arm * (data$age - 70) / 10 + rnorm(3000, sd = 0.3)
  # The trend promises a large gain above 80, where no one was treated.
  study <- policy_study(y ~ age, data, "arm")
  expect_false(glance(safe_policy(study, 0, finite_rules(old = ~ age > 80)))$certified)
  fit <- safe_policy(study, 0)
  expect_true(glance(fit)$certified)
  expect_equal(chance_of_treatment(fit, data.frame(age = c(50, 75, 82, 95))), c(0, 1, 0, 0))
})

test_that("a training part with no event keeps the baseline", {
  set.seed(14)
  study <- improvement_study(transform(simulate_improvement(200), y = 1:200 == 200))
  for (method in safety_methods) {
    expect_false(glance(safe_policy(study, 0, method = method, split = rep(1:2, 100)))$certified)
  }
})

test_that("bad settings and too little data are refused by name", {
  set.seed(13)
  data <- simulate_improvement(100)
  study <- improvement_study(data)
  expect_error(safe_policy(study), "baseline")
  expect_error(safe_policy(study, "placebo"), "baseline")
  expect_error(safe_policy(study, 0, method = "best"), "method")
  expect_error(safe_policy(study, 0, test = "t"), "test")
  expect_error(safe_policy(study, 0, delta = 0.95), "delta")
  expect_error(safe_policy(study, 0, grid = c(1, NA)), "grid")
  expect_error(safe_policy(study, 0, outcome_range = c(0, 1)), "outcome_range")
  expect_error(safe_policy(improvement_study(data[1:14, ]), 0), "Each arm needs")
  expect_error(safe_policy(improvement_study(data, cluster = 1:100 %% 3), 0), "clusters")
})
