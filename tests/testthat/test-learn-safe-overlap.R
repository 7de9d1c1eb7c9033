untried_groups <- list(
  cut = function(x) x$a > 1.25, label = function(x) x$site == "c",
  corner = function(x) x$a > 0.4 & x$b < -0.4, band = function(x) abs(x$b) < 0.15,
  score = function(x) x$a + x$b - x$c > 2
)

untried_covariates <- function(n) {
  data.frame(a = rnorm(n), b = rnorm(n), c = rnorm(n), site = sample(letters[1:9], n, TRUE))
}

# Treatment gains 1, but loses 12 in the group, where its chance is `chance`.
untried_study <- function(group, chance = 0, ...) {
  data <- untried_covariates(700)
  data$chance <- ifelse(group(data), chance, 0.35)
  data$arm <- rbinom(700, 1, data$chance)
  data$y <- data$arm * ifelse(group(data), -12, 1) + rnorm(700)
  policy_study(y ~ a + b + c + site, data, "arm", propensity = if (chance > 0) "chance", ...)
}

true_gain <- function(fit, group, rows = untried_covariates(5000)) {
  mean(chance_of_treatment(fit, rows) * ifelse(group(rows), -12, 1))
}

test_that("a group that is never treated keeps the baseline, and the rest are still treated", {
  set.seed(1)
  for (group in untried_groups) {
    gains <- replicate(4, true_gain(safe_policy(untried_study(group), 0), group))
    # Treating everyone loses about 0.4, and the best rule gains about 0.88.
    expect_gt(min(gains), 0.6)
  }
})

test_that("every method, a finite class and a known propensity near 0 spare the group", {
  set.seed(2)
  group <- untried_groups$cut
  study <- untried_study(group)
  for (method in setdiff(safety_methods, "hcpi_ci")) {
    expect_gt(true_gain(safe_policy(study, 0, method = method, regularize = FALSE), group), 0.3)
  }
  expect_gt(true_gain(safe_policy(study, 0, finite_rules(all = ~TRUE)), group), 0.7)
  expect_gt(true_gain(safe_policy(untried_study(group, 0.001), 0), group), 0.7)
})

test_that("with a stated range the group is counted at its worst, wherever the range is given", {
  set.seed(3)
  study <- function(...) withr::with_seed(3, untried_study(untried_groups$cut, ...))
  everyone <- function(study, ...) glance(safe_policy(study, 0, finite_rules(all = ~TRUE), ...))
  expect_false(everyone(study(outcome_range = c(-20, 20)))$certified)
  narrow <- everyone(study(outcome_range = c(-4, 5)))
  expect_identical(narrow$verdict, "single arm")
  expect_identical(everyone(study(outcome_range = c(-20, 20)), outcome_range = c(-4, 5)), narrow)
})

test_that("an exception never uses a covariate that the rules may not", {
  set.seed(4)
  study <- untried_study(untried_groups$cut)
  expect_warning(fit <- safe_policy(study, 0, tree_rules(~ . - a)), "marked by `a`")
  expect_identical(glance(fit)$verdict, "baseline")
})

test_that("an arm that spares untried rows is named and valued as that, and a rate has a range", {
  set.seed(9)
  data <- data.frame(age = runif(1500, 20, 80))
  data$arm <- rbinom(1500, 1, 0.5 * (data$age < 70))
  data$y <- data$arm + rnorm(1500)
  study <- policy_study(y ~ age, data, "arm")
  fit <- safe_policy(study, 0)
  expect_match(printed(fit), "arm = 1 for everyone where both arms were tried.*lack of evidence")
  expect_identical(policy_value(fit, study, 0)$method, "fixed rule")
  expect_match(printed(welfare_policy(study)), "extrapolation")
  rate <- policy_study(y > 0 ~ age, data, "arm")
  expect_identical(glance(safe_policy(rate, 0)), glance(safe_policy(rate, 0, outcome_range = 0:1)))
})
