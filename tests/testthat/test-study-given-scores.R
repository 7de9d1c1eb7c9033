scored_trial <- function(n = 1000, chance = 0.5, level = 0) {
  data <- data.frame(x = rnorm(n))
  data$e <- if (is.function(chance)) chance(data$x) else chance
  data$arm <- rbinom(n, 1, data$e)
  data$mean <- level + 2 * data$x
  data$y <- data$mean + data$arm + rnorm(n)
  data$h <- (data$arm - data$e) / (data$e * (1 - data$e))
  data$g <- 1 + data$h * (data$y - data$mean - data$arm)
  data
}

test_that("scores of the wrong form, sign, rows or scale are refused", {
  set.seed(1)
  data <- scored_trial()
  g <- data$g
  arms <- with(data, cbind(mean + 2 * (1 - arm) * (y - mean), mean + 2 * arm * (y - mean)))
  for (propensity in list(0.5, NULL)) {
    attempt <- function(scores) toy_study(data, y ~ x, propensity, scores = scores)
    expect_refusal(attempt(cbind(control = -g, treated = g)), "every gain would double")
    for (scores in list(-g, arms[, 2:1], cbind(0, -g))) {
      expect_refusal(attempt(scores), "wrong sign")
    }
    for (scores in list(rev(g), g[c(2:1000, 1)], arms[order(data$x), ])) {
      expect_refusal(attempt(scores), "unrelated to the outcomes")
    }
  }
  for (scores in list(3 * g, g - 1)) {
    expect_refusal(toy_study(data, y ~ x, scores = scores), "own scale and before cost")
  }
})

test_that("right scores pass, from good, poor and no outcome models", {
  set.seed(2)
  for (chance in list(0.5, 0.1, function(x) plogis(1.5 * x))) {
    for (n in c(100, 3000)) {
      data <- scored_trial(n, chance, level = 100)
      poor <- data$g + 3 * data$h * sin(3 * data$x)
      for (scores in list(data$g, poor, data$h * data$y)) {
        for (propensity in list("e", NULL)) {
          study <- toy_study(data, y ~ x, propensity, scores = scores)
          expect_equal(study$given_scores[, 1], scores)
        }
      }
    }
  }
})

test_that("a forest's weights and clusters are the study's, unless it is given others", {
  skip_if_not_installed("grf")
  set.seed(3)
  data <- transform(toy_trial(), id = sample(60, 400, TRUE, (1:60)^2))
  grow <- function(...) {
    grf::causal_forest(
      data[1:2], data$y, data$arm, W.hat = 0.5, num.trees = 100, num.threads = 1, ...
    )
  }
  forests <- list(
    grow(sample.weights = exp(data$x1)), grow(clusters = data$id, equalize.cluster.weights = TRUE),
    grow(clusters = data$id)
  )
  for (forest in forests) {
    found <- policy_value(1, toy_study(data, scores = forest), 0)
    expected <- grf::average_treatment_effect(forest)
    expect_equal(found$estimate, expected[["estimate"]])
    expect_equal(found$std.error, expected[["std.err"]], tolerance = 0.05)
  }
  expect_identical(count_units(toy_study(data, scores = forest)), length(unique(data$id)))
  equal <- rep(1, 400)
  expect_identical(toy_study(data, scores = forests[[1]], weights = equal)$weights, equal)
})
