test_that("the light ridge is least squares on many rows, and survives useless columns", {
  set.seed(1)
  x <- cbind(rnorm(5000), 1e6 + runif(5000))
  y <- drop(x %*% c(1, -2)) + rnorm(5000)
  weights <- rexp(5000)
  fitted <- unname(fitted(lm(y ~ x, weights = weights)))
  padded <- cbind(x, x[, 1], 0, 7)
  model <- fit_nuisance("light", padded, y, weights)
  expect_lt(max(abs(predict_nuisance(model, padded) - fitted)), 0.02)
})

test_that("debiasing removes the confounding that a shrunken outcome model leaves", {
  set.seed(2)
  data <- data.frame(x = rnorm(4000))
  data$arm <- rbinom(4000, 1, plogis(data$x))
  data$y <- data$x + rnorm(4000, sd = 0.1)
  only_the_mean <- function(x, y, weights) function(x) rep(mean(y), nrow(x))
  study <- policy_study(y ~ x, data, "arm", learner = only_the_mean, cost = 1, maximize = FALSE)
  expect_gt(coef(lm(y ~ arm, data))[["arm"]], 0.5)
  expect_equal(mean(effect_scores(study_scores(study, debias = TRUE))), -1, tolerance = 0.02)
})

# Treatment does nothing, but the hidden group is treated more often and does better.
hidden_groups <- list(
  box = function(x) x$X1 > 0.3 & x$X2 < 0 & x$X3 > -0.5,
  parity = function(x) x$X1 * x$X2 * x$X3 > 0,
  risk_score = function(x) x$X1 + x$X2 - x$X3 + x$X4 > 1,
  cell = function(x) x$site %in% c("a", "c") & x$sex == "f" & x$X1 > 0
)

confounded_data <- function(group, n) {
  data <- data.frame(matrix(rnorm(5 * n), n))
  data$site <- sample(letters[1:4], n, replace = TRUE)
  data$sex <- sample(c("f", "m"), n, replace = TRUE)
  data$group <- group(data)
  data$chance <- 0.3 + 0.4 * data$group
  data$arm <- rbinom(n, 1, data$chance)
  data$y <- 2 * data$group + data$X5 + rnorm(n)
  data$fold <- rep_len(1:5, n)
  data
}

confounded_study <- function(data, ...) {
  policy_study(y ~ X1 + X2 + X3 + X4 + X5 + site + sex, data, "arm", folds = "fold", ...)
}

test_that("confounding by many covariates at once leaves scores near those of the true models", {
  set.seed(3)
  for (group in hidden_groups) {
    data <- confounded_data(group, 4000)
    noise <- data$y - 2 * data$group - data$X5
    ideal <- noise * (data$arm - data$chance) / (data$chance * (1 - data$chance))
    expect_gt(coef(lm(y ~ arm + X1 + X2 + X3 + X4 + X5 + site + sex, data))[["arm"]], 0.2)
    expect_lt(abs(mean(effect_scores(study_scores(confounded_study(data))) - ideal)), 0.08)
  }
})

test_that("the joint fit is blind to a row's own fold, and to threads, units and row order", {
  set.seed(4)
  data <- confounded_data(hidden_groups$box, 1500)
  fits <- function(data) {
    fits <- nuisance_fits(confounded_study(data), debias = TRUE)
    cbind(fits$propensity, fits$outcomes[[1]], fits$outcomes[[2]], fits$covariances[[2]])
  }
  reference <- fits(data)
  expect_identical(withr::with_options(list(safepolicy.threads = 1), fits(data)), reference)
  shuffled <- sample(1500)
  expect_equal(fits(transform(data, X1 = 1e6 * X1 + 3)[shuffled, ]), reference[shuffled, ])
  first <- data$fold == 1
  data[first, c("y", "arm")] <- list(rnorm(300), rbinom(300, 1, 0.5))
  expect_equal(fits(data)[first, 1:3], reference[first, 1:3])
})

test_that("intervals and certificates allow for confounding that a small study cannot fit", {
  set.seed(5)
  wrong <- replicate(40, {
    data <- confounded_data(hidden_groups$risk_score, 300)
    study <- confounded_study(data)
    value <- suppressWarnings(policy_value(1, study, baseline = 0))
    c(
      width = value$conf.high - value$conf.low, interval = value$conf.low > 0,
      certificate = glance(safe_policy(study, 0, finite_rules(all = ~TRUE)))$certified
    )
  })
  # The true models would give 0.5, and the difference in means has a bias of about 0.7.
  expect_lt(mean(wrong["width", ]), 1.2)
  expect_lte(max(rowMeans(wrong[-1, ])), 0.075)
})

test_that("the bias that is left is the models' covariance over the arm's propensity", {
  covariances <- list(c(0.03, -0.01), c(0.02, 0.04))
  bias <- leftover_bias(covariances, by_arm(c(0.25, 0.8)))
  expect_equal(bias, cbind(c(-0.04, 0.05), c(0.08, 0.05)))
})

test_that("the allowance for bias follows the outcome's sign", {
  set.seed(6)
  data <- confounded_data(hidden_groups$risk_score, 300)
  limits <- function(data, ...) {
    value <- suppressWarnings(policy_value(1, confounded_study(data, ...), baseline = 0))
    c(value$conf.low, value$conf.high) - value$estimate
  }
  reference <- limits(data)
  expect_equal(limits(data, maximize = FALSE), reference)
  expect_equal(limits(transform(data, y = -y)), -rev(reference))
})

test_that("a far code for an unknown confounder gives much the same answer as NA", {
  set.seed(7)
  n <- 1500
  for (code in list(999999, c(-9999, 9999), 8.99e307)) {
    data <- data.frame(income = replace(rnorm(n), seq_len(n / 10), NA), other = rnorm(n))
    signal <- ifelse(is.na(data$income), 0, data$income)
    data$arm <- rbinom(n, 1, plogis(signal))
    data$y <- 2 * signal + rnorm(n)
    effect <- function(data) {
      value <- policy_value(1, policy_study(y ~ income + other, data, "arm"), baseline = 0)
      c(value$estimate, value$conf.low, value$conf.high)
    }
    coded <- transform(data, income = ifelse(is.na(income), code, income))
    expect_lt(max(abs(effect(coded) - effect(data))), 0.05)
  }
})

# The mean score less that of the true models, where `signal` moves both arm and outcome.
excess_error <- function(x, signal, ...) {
  chance <- plogis(0.8 * signal)
  noise <- rnorm(nrow(x))
  arm <- rbinom(nrow(x), 1, chance)
  study <- policy_study(y ~ ., cbind(x, arm, y = signal + noise), "arm", ...)
  ideal <- noise * (arm - chance) / (chance * (1 - chance))
  mean(effect_scores(study_scores(study, debias = TRUE)) - ideal)
}

test_that("a three-way confounder is found behind skewed, incomplete or stronger covariates", {
  set.seed(8)
  n <- 4000
  in_front <- list(
    skewed = function(z) exp(1.5 * z[, 1:7]), many = identity,
    incomplete = function(z) replace(z, abs(z) < 0.1, NA)[, 1:7]
  )
  for (record in in_front) {
    z <- matrix(rnorm(20 * n), n)
    signs <- matrix(sample(c(-1, 1), 3 * n, replace = TRUE), n)
    x <- data.frame(record(z), sign = signs)
    count <- ncol(x) - 3
    signal <- rowSums(z[, seq_len(count)]) / sqrt(count) + 0.6 * apply(signs, 1, prod)
    expect_lt(abs(excess_error(x, signal)), 0.1) # It is about 0.3 if the product is missed.
  }
})

test_that("labels that are stored as numbers confound nothing", {
  set.seed(9)
  for (count in c(50, 500)) {
    level <- sample(count, 4000, replace = TRUE)
    x <- data.frame(postcode = sample(10000:99999, count)[level], other = rnorm(4000))
    signal <- rnorm(count)[level]
    expect_lt(abs(excess_error(x, signal)), 0.1) # It is over 0.4 with a line in the postcode.
  }
})

test_that("effects of a number's values are blind to a row's own fold, to units and to order", {
  set.seed(10)
  data <- data.frame(code = sample(60, 1200, replace = TRUE), fold = 1:5)
  signal <- rnorm(60)[data$code]
  data <- transform(data, arm = rbinom(1200, 1, plogis(signal)), y = signal + rnorm(1200))
  fits <- function(data) {
    do.call(cbind, nuisance_fits(policy_study(y ~ code, data, "arm", folds = "fold"))$outcomes)
  }
  reference <- fits(data)
  expect_gt(cor(reference[, 1], signal), 0.85)
  shuffled <- sample(1200)
  expect_equal(fits(transform(data, code = code / 7)[shuffled, ]), reference[shuffled, ])
  first <- data$fold == 1
  data[first, c("y", "arm")] <- list(rnorm(240), rbinom(240, 1, 0.5))
  expect_equal(fits(data)[first, ], reference[first, ])
})

test_that("confounding spread over many labels is removed, as numbers or as factors", {
  set.seed(11)
  labels <- data.frame(matrix(sample(50, 8 * 3000, replace = TRUE), 3000))
  signal <- rowSums(vapply(labels, function(label) rnorm(50)[label], numeric(3000))) / 2
  expect_lt(abs(excess_error(labels, signal)), 0.15) # It is over 1 with no adjustment.
  expect_lt(abs(excess_error(data.frame(lapply(labels, factor)), signal)), 0.15)
})

test_that("a value that marks one person's repeated rows gets no effect of its own", {
  set.seed(12)
  people <- data.frame(size = rnorm(500), arm = 0:1, y = rnorm(500))
  study <- policy_study(y ~ size, people[rep(1:500, 4), ], "arm")
  expect_gt(mean(has_overlap(study_scores(study))), 0.99)
})

test_that("confounding by a smooth product, or by more lines than a model holds, is removed", {
  set.seed(13)
  x <- data.frame(normal_matrix(4000, 6))
  expect_lt(abs(excess_error(x, x$X1 * x$X2 * x$X3 / 1.5)), 0.1) # 0.25 if it is missed.
  x <- data.frame(normal_matrix(1500, 300))
  expect_lt(abs(excess_error(x, rowSums(x) / sqrt(300))), 0.25) # 0.6 if it is missed.
})

test_that("clusters that differ only in outcome hide no confounder", {
  set.seed(14)
  data <- transform(confounded_data(hidden_groups$risk_score, 4000), clinic = rep(1:40, each = 100))
  data <- transform(data, size = rnorm(40)[clinic], y = y + rnorm(40)[clinic])
  study <- policy_study(y ~ X1 + X2 + X3 + X4 + X5 + size, data, "arm", cluster = "clinic")
  # A smooth propensity leaves 0.0125.
  expect_lt(mean((nuisance_fits(study)$propensity - data$chance)^2), 0.009)
})

test_that("the joint fit finds the confounder of one arm among three", {
  set.seed(15)
  n <- 6000
  x <- normal_matrix(n, 5)
  group <- x[, 1] * x[, 2] * x[, 3] > 0
  third <- 0.15 + 0.35 * group
  chances <- cbind((1 - third) / 2, (1 - third) / 2, third)
  arm <- ifelse(runif(n) < third, 3, sample(2, n, replace = TRUE))
  means <- cbind(x[, 4], x[, 5], 2 * group)
  y <- means[cbind(1:n, arm)] + rnorm(n)
  fits <- cross_fit_jointly_cpp(x, 1:5, y, arm, rep(1, n), integer(), rep_len(1:5, n), TRUE, 1)
  expect_length(fits, 3)
  for (k in 1:3) {
    score <- function(mean, chance) mean + (arm == k) * (y - mean) / chance
    error <- score(fits[[k]]$outcome, fits[[k]]$propensity) - score(means[, k], chances[, k])
    expect_lt(abs(mean(error)), 0.08) # The third arm's mean outcome is 0.54 too high.
  }
})
