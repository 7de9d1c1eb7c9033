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

# Treatment does nothing, but the better sites treat more of their rows.
site_data <- function(sites, size) {
  site <- rep(seq_len(sites), each = size)
  quality <- rnorm(sites)[site]
  data.frame(
    site, name = paste0("s", site), arm = rbinom(length(site), 1, plogis(quality)),
    y = quality + rnorm(length(site))
  )
}

site_effect <- function(formula, data, ...) {
  study <- policy_study(formula, data, "arm", cluster = "site", ...)
  suppressWarnings(policy_value(1, study, baseline = 0))
}

test_that("a site that is both cluster and covariate is adjusted for, however it is written", {
  set.seed(1)
  data <- site_data(30, 100)
  within <- coef(lm(y ~ arm + name, data))[["arm"]]
  expect_gt(coef(lm(y ~ arm, data))[["arm"]] - within, 0.4)
  for (formula in c(y ~ site, y ~ factor(site), y ~ name)) {
    expect_lt(abs(site_effect(formula, data)$estimate - within), 0.08)
  }
  expect_lt(abs(site_effect(y ~ name, data, learner = "linear")$estimate - within), 0.08)
  data$name[data$site <= 2] <- NA
  expect_lt(abs(site_effect(y ~ name, data)$estimate - within), 0.08)
})

test_that("intervals hold when sites confound", {
  set.seed(2)
  limits <- replicate(200, unlist(site_effect(y ~ name, site_data(15, 40))[3:4]))
  expect_gte(mean(limits[1, ] < 0 & limits[2, ] > 0), 0.95 - 2 * sqrt(0.95 * 0.05 / 200))
  expect_lt(mean(limits[2, ] - limits[1, ]), 0.75) # lm() gives 0.35.
})

test_that("cross-fitting within sites depends on neither row order nor the arms' labels", {
  set.seed(3)
  data <- site_data(12, 30)
  reference <- site_effect(y ~ name, data)
  expect_equal(site_effect(y ~ name, data[sample(360), ]), reference)
  expect_equal(site_effect(y ~ name, transform(data, arm = 1 - arm))$estimate, -reference$estimate)
})

test_that("sites that each took one arm are refused by name, unless the propensity is known", {
  set.seed(4)
  data <- transform(site_data(20, 10), arm = site %% 2)
  expect_error(site_effect(y ~ name, data), "`name`, which marks the clusters.*20 of its 20")
  expect_error(site_effect(y ~ site, data), "`site`, which marks the clusters")
  expect_lt(site_effect(y ~ name, data, propensity = 0.5)$std.error, 1)
})

test_that("other covariates of a cluster leave its folds whole", {
  set.seed(5)
  data <- transform(site_data(20, 10), arm = site %% 2, beds = site^2, region = factor(site %% 5))
  study <- policy_study(y ~ beds + region, data, "arm", cluster = "site")
  expect_identical(within_sites(study), study)
  one_of_each_region <- study_rows(study, which(data$site %in% 6:10))
  expect_identical(within_sites(one_of_each_region), one_of_each_region)
})
