revenue_trial <- function(n) {
  data <- data.frame(before = rlnorm(n, 2, 1.5), arm = rbinom(n, 1, 0.5))
  data$y <- data$before * rlnorm(n, -0.02, 0.2) + rexp(n, 1 / 3) + 0.5 * data$arm
  data
}

trial_effects <- function(data, ...) {
  effect_scores(study_scores(policy_study(y ~ before, data, "arm", propensity = 0.5, ...)))
}

test_that("an outcome linear in a long-tailed covariate is adjusted for as well as by lm()", {
  set.seed(1)
  errors <- replicate(100, {
    data <- revenue_trial(10000)
    c(mean(trial_effects(data)), coef(lm(y ~ arm + before, data))[["arm"]]) - 0.5
  })
  expect_lt(mean(errors[1, ]^2), 1.2 * mean(errors[2, ]^2))
})

test_that("a line is followed far beyond the training rows, in either tail", {
  set.seed(2)
  for (learner in c("additive", "linear")) {
    for (side in c(-1, 1)) {
      x <- matrix(side * c(1e4, rlnorm(999, 0, 1.5)))
      fitted <- cross_predict(learner, x, 3 * x[, 1] + rnorm(1000), NULL, rep(1:5, 200))
      expect_equal(fitted[1], 3 * x[1], tolerance = 0.02)
    }
  }
})

test_that("a line is not followed into a tail where the outcome levels off", {
  set.seed(3)
  x <- matrix(c(1e4, rlnorm(1999, 0, 1.5)))
  fitted <- cross_predict("additive", x, pmin(x[, 1], 5) + rnorm(2000), NULL, rep(1:5, 400))
  expect_lt(abs(fitted[1] - 5), 3)
})

test_that("one wrong value of a covariate moves an estimate little, however far it is", {
  set.seed(4)
  data <- data.frame(before = rnorm(2000), arm = 0:1, fold = rep(1:5, each = 400))
  data$y <- 2 * data$before + rnorm(2000)
  clean <- trial_effects(data, folds = "fold")
  for (value in c(8, 30, 999999, -1e300)) {
    data$before[1] <- value
    shift <- mean(trial_effects(data, folds = "fold") - clean)
    expect_lt(abs(shift), sd(clean) / sqrt(2000) / 2)
  }
})

test_that("no cross-fitted prediction is over twice as far from the mean as the outcomes are", {
  set.seed(5)
  x <- normal_matrix(500, 2)
  y <- 10 * x[, 1] * x[, 2] + 5 * x[, 1] + rnorm(500)
  x[1, ] <- 7
  fold <- rep(1:5, 100)
  centre <- mean(y[fold != 1])
  fitted <- cross_predict("additive", x, y, NULL, fold)
  expect_lte(abs(fitted[1] - centre), 2 * max(abs(y - centre)))
})

test_that("a confirmed tail depends on neither units nor the order of rows", {
  set.seed(6)
  data <- transform(revenue_trial(1000), fold = 1:5)
  reference <- trial_effects(data, folds = "fold")
  shuffled <- sample(1000)
  other <- transform(data, before = 3 - before / 1000, y = 7 * y + 100)[shuffled, ]
  expect_equal(trial_effects(other, folds = "fold"), 7 * reference[shuffled], tolerance = 1e-5)
})
