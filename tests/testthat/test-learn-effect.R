test_that("the model finds lines, steps, corners and sets of levels through noise", {
  shapes <- list(
    function(d) d$x1, function(d) 2 * (d$x2 > 0.7), function(d) 2 * (d$x1 > 0 & d$x2 < 0.5),
    function(d) 1.5 * (d$site %in% c("a", "d")), toy_effect
  )
  fresh <- toy_trial(2000, seed = 0)
  for (shape in shapes) {
    data <- transform(toy_trial(3000), y = rnorm(3000))
    data$y <- data$y + data$arm * shape(data)
    error <- predict(effect_model(toy_study(data)), fresh) - shape(fresh)
    expect_lt(sd(error), 0.3 * sd(shape(fresh)))
    expect_lt(abs(mean(error)), 0.12)
  }
})

test_that("a line with little noise is a line, to the width of a bin", {
  set.seed(1)
  x <- data.frame(dose = seq(-1, 1, length.out = 1024), other = sin(1:1024))
  model <- effect_model(scored_study(x, x$dose + rnorm(1024, sd = 0.05)))
  expect_lt(max(abs(predict(model, x) - x$dose)), 2 / 32)
  expect_identical(tidy(model)$term[1], "dose")
})

test_that("under a constant effect the model stays near the difference in means", {
  spread <- vapply(1:20, function(seed) {
    data <- transform(toy_trial(1000, seed), y = rnorm(1000) + arm)
    fitted <- predict(effect_model(toy_study(data)), data)
    expect_equal(mean(fitted), diff(tapply(data$y, data$arm, mean))[[1]], tolerance = 0.03)
    sd(fitted)
  }, numeric(1))
  expect_lt(mean(spread), 2 / sqrt(1000)) # the standard error of the average effect
})

test_that("effects keep the outcome's sign and scale, and are net of cost", {
  data <- toy_trial(1000)
  effect <- function(data, ...) predict(effect_model(toy_study(data, ...)), data)
  expect_equal(effect(transform(data, y = -1e6 * y), maximize = FALSE), -1e6 * effect(data))
  expect_equal(effect(data, cost = 0.3), effect(data) - 0.3)
})

test_that("weights choose the population, and copies within a cluster add no evidence", {
  set.seed(1)
  x <- data.frame(x = rnorm(4000))
  heavy <- rep(c(TRUE, TRUE, FALSE, FALSE), 1000)
  study <- scored_study(x, ifelse(heavy, 1, -1) * x$x + rnorm(4000), weights = 1 + 8 * heavy)
  slope <- coef(lm(predict(effect_model(study), x) ~ x$x))[[2]]
  expect_equal(slope, 0.8, tolerance = 0.1)

  id <- rep(1:200, each = 20)
  x <- data.frame(x = rnorm(200)[id])
  noise <- rnorm(200)[id]
  expect_gt(sd(predict(effect_model(scored_study(x, noise)), x)), 0.2)
  expect_lt(sd(predict(effect_model(scored_study(x, noise, cluster = id)), x)), 0.1)
})

test_that("a missing value is a value, and one that the study never had is refused", {
  set.seed(2)
  x <- data.frame(x = replace(rnorm(600), 1:150, NA), site = rep(c("a", "b", "c"), each = 2))
  model <- effect_model(scored_study(x, 2 * is.na(x$x) + (x$site == "b") + rnorm(600, sd = 0.3)))
  new <- data.frame(x = c(NA, 0, 0), site = c("a", "a", "b"))
  expect_lt(max(abs(predict(model, new) - c(2, 0, 1))), 0.15)
  expect_refusal(predict(model, transform(new, site = "z")), "`site`.*never had")
  expect_refusal(predict(model), "newdata")
  expect_output(print(model), "varies with the covariates")
})
