# Treatment helps the young by 0.8 and harms the old by 1.2, and most of the old drop out.
dropout_trial <- function(n = 3000) {
  data <- data.frame(old = rbinom(n, 1, 0.5), arm = rbinom(n, 1, 0.5))
  data$y <- data$arm * (0.8 - 2 * data$old) + rnorm(n)
  data$y[runif(n) < 0.05 + 0.55 * data$old] <- NA
  data
}

dropout_study <- function(data, formula = y ~ old, ...) {
  toy_study(data, formula, drop_missing = TRUE, ...)
}

test_that("the effect and its error are those of post-stratification", {
  set.seed(1)
  data <- dropout_trial()
  cells <- function(summary) tapply(data$y, data[c("old", "arm")], function(y) summary(na.omit(y)))
  shares <- prop.table(table(data$old))
  effects <- cells(mean)[, 2] - cells(mean)[, 1]
  expected <- sum(shares * effects)
  within <- sum(shares^2 * rowSums(cells(var) / cells(length)))
  error <- sqrt(within + sum(shares * (effects - expected)^2) / 3000)
  given <- with(data, 0.8 - 2 * old + (4 * arm - 2) * (y - arm * (0.8 - 2 * old)))
  studies <- list(
    dropout_study(data), dropout_study(data, propensity = NULL),
    dropout_study(data, scores = "ipw"), dropout_study(data, scores = given)
  )
  for (study in studies) {
    for (gain in list(policy_value(1, study, 0), tidy(borrow_ate(study, method = "edo")))) {
      expect_lt(abs(gain$estimate - expected), 0.4 * error)
      expect_equal(gain$std.error / error, 1, tolerance = 0.05)
    }
  }
})

test_that("learners, budgets and certificates are for all the rows", {
  set.seed(2)
  data <- dropout_trial()
  study <- dropout_study(data)
  everyone <- finite_rules(none = ~ FALSE, all = ~ TRUE)
  expect_identical(glance(welfare_policy(study, everyone))$share_treated, 0)
  expect_false(glance(safe_policy(study, 0, everyone))$certified)
  expect_equal(glance(welfare_policy(study, budget = 0.55))$share_treated, mean(data$old == 0))
  for (method in c("anchored", "ewm")) {
    fit <- safe_policy(study, 0, method = method)
    expect_identical(chance(fit, data), 1 - data$old)
    expect_true(glance(fit)$lower_bound > 0.25 && glance(fit)$lower_bound < 0.4)
  }
  historical <- transform(dropout_trial()[c("old", "y")], y = y * 0 + rnorm(3000)) # NA stays
  borrowed <- borrow_ate(study, historical, max_bias = 0, drop_missing = TRUE)
  expect_lt(abs(coef(borrowed) + 0.2), 0.1)
})

test_that("intervals cover if either the outcome model or the chance of an outcome is right", {
  set.seed(3)
  designs <- list(
    list(effect = function(x) x^2 - 1, lost = function(x) plogis(1.5 * x - 1)),
    list(effect = function(x) 2 * x, lost = function(x) 0.1 + 0.6 * (x > 0 & x < 1.5))
  )
  for (design in designs) {
    runs <- replicate(150, {
      data <- data.frame(x = runif(600, -sqrt(3), sqrt(3)), arm = 0:1)
      data$y <- data$arm * design$effect(data$x) + rnorm(600)
      data$y[runif(600) < data$arm * design$lost(data$x)] <- NA
      study <- dropout_study(data, y ~ x, learner = "linear")
      unlist(suppressWarnings(policy_value(1, study, 0))[c("estimate", "conf.low", "conf.high")])
    })
    expect_gt(mean(runs[2, ] < 0 & runs[3, ] > 0), 0.91)
    expect_lt(median(runs[3, ] - runs[2, ]), 1.25 * 2 * qnorm(0.975) * sd(runs[1, ]))
  }
})

test_that("a handful of missing outcomes costs little, also in matched pairs", {
  set.seed(4)
  data <- data.frame(pair = rep(1:100, each = 2), arm = 0:1, x = rnorm(200))
  data$y <- 100 + 5 * rnorm(100)[data$pair] + data$x + rnorm(200)
  fewer <- transform(data, y = replace(y, c(3, 50, 121, 180), NA))
  for (strata in list(NULL, "pair")) {
    gain <- function(data) policy_value(1, dropout_study(data, y ~ x, strata = strata), 0)
    expect_lt(gain(fewer)$std.error, 1.1 * gain(data)$std.error)
  }
})

test_that("rows whose like never have an outcome widen intervals and earn no certificate", {
  set.seed(5)
  data <- data.frame(x = runif(2000), z = rnorm(2000), arm = 0:1)
  data$y <- 0.3 * data$arm + rnorm(2000)
  data$y[runif(2000) < 0.1 | (data$arm == 1 & data$x > 0.8)] <- NA
  study <- dropout_study(data, y ~ x + z)
  truth <- 0.8 * 0.3 - 0.2 * 2 # had treatment harmed those rows by 2
  expect_match(printed_text(study), "(19|20|21)\\..% of rows are of a kind that almost never")
  expect_warning(gain <- policy_value(1, study, 0), "extrapolates")
  expect_true(gain$conf.low < truth && gain$conf.low > -1)
  expect_lt(confint(borrow_ate(study, method = "edo"))[1], truth)
  expect_identical(chance(safe_policy(study, 0), data.frame(x = 0.9, z = 0)), 0)
  elsewhere <- expect_silent(policy_value(~ x < 0.7, study, 0))
  expect_lt(elsewhere$conf.high - elsewhere$conf.low, 0.2)
})

test_that("a narrow range with no outcomes is found, and the thin tail of a trend is not", {
  set.seed(8)
  unseen <- function(lost) {
    data <- data.frame(x = rnorm(1000), arm = 0:1, y = rnorm(1000))
    data$y[runif(1000) < lost(data$x)] <- NA
    split(dropout_study(data, y ~ x, learner = "linear")$unseen, abs(data$x) < 0.1)
  }
  found <- unseen(function(x) ifelse(abs(x) < 0.1, 1, 0.15))
  expect_gt(mean(found[["TRUE"]]), 0.9)
  expect_lt(mean(found[["FALSE"]]), 0.02)
  expect_lt(mean(replicate(40, any(unlist(unseen(function(x) plogis(x - 1)))))), 0.1)
})

test_that("dropout that differs by site is modelled where the site is also the cluster", {
  set.seed(6)
  data <- data.frame(site = factor(rep(1:20, each = 200)), arm = 0:1)
  level <- rep(c(-1, 1), 10)[data$site]
  data$y <- level + rnorm(4000)
  data$y[runif(4000) < 0.7 * data$arm * (level > 0)] <- NA
  gain <- policy_value(1, dropout_study(data, y ~ site, cluster = "site"), 0)
  expect_lt(abs(gain$estimate), 0.15)
})

test_that("the counts are printed, and the order of the rows changes nothing", {
  set.seed(7)
  data <- transform(dropout_trial(600), y = y > 0, arm = replace(arm, 1:2, NA))
  study <- dropout_study(data)
  lost <- table(data$arm[is.na(data$y)])
  counts <- sprintf("598 rows.*%d treated rows and %d controls.*2 more", lost[2], lost[1])
  expect_match(printed_text(study), counts)
  expect_equal(policy_value(1, dropout_study(data[sample(600), ]), 0), policy_value(1, study, 0))
})

test_that("intervals hold under dropout by many labels, by strata or along a curve", {
  set.seed(21)
  effect <- function(formula, data, risk, ...) {
    data$y[runif(nrow(data)) < ifelse(data$arm == 1, plogis(risk - 1), 0.1)] <- NA
    policy_value(1, toy_study(data, formula, drop_missing = TRUE, ...), 0)
  }
  by_site <- function(formula, ...) {
    level <- rnorm(100)
    site <- rep(1:100, each = 16)
    data <- data.frame(site = factor(site), arm = 0:1, y = rnorm(1600) - 2 * level[site])
    effect(formula, data, level[site], ...)
  }
  curved <- function() {
    x <- runif(1000, -2, 2)
    effect(
      y ~ x, data.frame(x, arm = 0:1, y = rnorm(1000) - x^2), 0.7 * x^2 - 1, learner = "linear"
    )
  }
  expect_coverage(coverage(25, 0, function() by_site(y ~ site)), 0.86, 0.6)
  expect_coverage(coverage(25, 0, function() by_site(y ~ 1, strata = "site")), 0.86, 0.6)
  expect_coverage(coverage(25, 0, curved), 0.86, 0.8)
})
