# Households of three, assigned whole. The effect follows a member's age and the household's wealth.
households <- function(count = 300) {
  home <- rep(seq_len(count), each = 3)
  data <- data.frame(home, wealth = rnorm(count)[home], age = rnorm(3 * count))
  data$arm <- rbinom(count, 1, 0.5)[home]
  transform(data, y = arm * (3 * sign(age) + 2 * sign(wealth)) + rnorm(3 * count))
}

parted <- function(fit, data) mean(tapply(chance(fit, data), data$home, var) > 0)

test_that("every learner gives one decision to a cluster that was assigned whole", {
  set.seed(1)
  data <- households()
  study <- toy_study(data, y ~ age + wealth, cluster = "home")
  fits <- expect_silent(list(
    welfare_policy(study), welfare_policy(study, linear_rules(), budget = 0.3),
    welfare_policy(study, tree_rules(covariates = ~ .), regularize = FALSE),
    abstaining_policy(study), safe_policy(study, 0), safe_policy(study, 0, method = "ewm")
  ))
  for (fit in fits) {
    expect_identical(parted(fit, data), 0)
    expect_gt(cor(chance(fit, data), data$wealth), 0.4)
    expect_match(printed_text(summary(fit)), "vary within clusters: age\\.")
  }
  expect_silent(policy_value(fits[[1]], study, 0))
  alone <- toy_study(data, y ~ age, cluster = "home")
  expect_identical(var(chance(welfare_policy(alone), data)), 0)
  expect_identical(var(chance(safe_policy(alone, 0), data)), 0)
})

test_that("naming a covariate lets a rule part clusters, and the fit says so", {
  set.seed(2)
  data <- households()
  study <- toy_study(data, y ~ age + wealth, cluster = "home")
  fit <- expect_silent(safe_policy(study, 0, tree_rules(covariates = ~ . + age)))
  expect_gt(parted(fit, data), 0.3)
  expect_match(printed_text(fit), sprintf("within %.1f%% of clusters", 100 * parted(fit, data)))
  expect_silent(policy_value(welfare_policy(study, threshold_rules(~ age)), study))
})

test_that("any other rule that parts clusters is qualified", {
  set.seed(3)
  study <- toy_study(households(), y ~ age + wealth, cluster = "home")
  elsewhere <- welfare_policy(toy_study(households(), y ~ age + wealth))
  expect_warning(policy_value(~ age > 0, study), "policy gives different decisions")
  expect_warning(policy_value(elsewhere, study), "policy gives different decisions")
  expect_warning(policy_value(1, study, ~ age > 0), "baseline gives different decisions")
  listed <- finite_rules(old = ~ age > 0)
  expect_warning(fit <- safe_policy(study, 0, listed), "\"old\" gives different decisions")
  expect_match(printed_text(fit), "policy gives different decisions")
  expect_warning(budget_path(study, listed, c(0.2, 1)), "\"old\" gives different decisions")
  expect_warning(safe_policy(study, ~ age < 0, finite_rules(all = ~ TRUE)), "baseline gives")
  expect_silent(policy_value(~ wealth > 0, study, 0))
})

test_that("clusters and pairs that hold both arms limit no rule", {
  set.seed(4)
  data <- transform(toy_trial(), home = rep(1:200, each = 2))
  expect_gt(parted(welfare_policy(toy_study(data, cluster = "home")), data), 0.3)
  data <- transform(data, arm = 0:1, y = 0:1 * x1 + rnorm(400))
  expect_gt(parted(expect_silent(welfare_policy(toy_study(data, strata = "home"))), data), 0.3)
})
