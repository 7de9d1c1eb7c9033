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
