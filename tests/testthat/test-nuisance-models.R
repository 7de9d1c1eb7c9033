regressions <- c("additive", "linear")

least_squares <- function(x, y, weights) {
  slopes <- lm.wfit(cbind(1, x), y, weights)$coefficients
  function(x) cbind(1, x) %*% slopes
}

test_that("strong effects are those of weighted lm() and glm()", {
  set.seed(1)
  x <- normal_matrix(5000, 4)
  x[, 2] <- x[, 2] + x[, 1]
  link <- drop(x %*% c(1, -0.7, 0.5, 0.8))
  weights <- sample(3, 5000, TRUE)
  y <- link + rnorm(5000)
  event <- rbinom(5000, 1, plogis(link - 1))
  expect_equal(
    fit_and_predict("linear", x, y, weights = weights),
    unname(fitted(lm(y ~ x, weights = weights))), tolerance = 0.003
  )
  peer <- glm(event ~ x, binomial, weights = weights)
  model <- fit_nuisance("linear", x, 3 + 2 * event, weights)
  expect_equal(predict_nuisance(model, x, "link"), unname(predict(peer)), tolerance = 0.025)
  expect_equal(predict_nuisance(model, x), 3 + 2 * plogis(predict_nuisance(model, x, "link")))
})

test_that("additive curves are about as accurate as mgcv's", {
  skip_if_not_installed("mgcv")
  set.seed(2)
  truth <- function(x) sin(2 * x[, 1]) + abs(x[, 2]) + x[, 3] / 2
  new <- normal_matrix(2000, 4)
  for (family in list(gaussian(), binomial())) {
    errors <- replicate(3, {
      x <- normal_matrix(1500, 4)
      mean <- family$linkinv(truth(x))
      y <- if (family$family == "binomial") rbinom(1500, 1, mean) else rnorm(1500, mean)
      peer <- mgcv::bam(y ~ s(X1) + s(X2) + s(X3) + s(X4), family, data.frame(x), discrete = TRUE)
      ours <- fit_and_predict("additive", x, y, new)
      fits <- cbind(ours, predict(peer, data.frame(new), "response"))
      colMeans((fits - family$linkinv(truth(new)))^2)
    })
    expect_lt(mean(errors[1, ]), 1.25 * mean(errors[2, ]))
  }
})

test_that("interactions are found, with or without main effects", {
  set.seed(3)
  x <- normal_matrix(4000, 8)
  new <- normal_matrix(2000, 8)
  truths <- list(curved_mean, function(x) x[, 7] * x[, 8], function(x) x[, 2] * abs(x[, 6]))
  for (truth in truths) {
    fitted <- fit_and_predict("additive", x, truth(x) + rnorm(4000), new)
    expect_lt(mean((fitted - truth(new))^2), 0.05 * var(truth(new)))
  }
})

test_that("sharp steps and corners are followed closely", {
  set.seed(13)
  x <- cbind(normal_matrix(3000, 3), rbinom(3000, 1, 0.4))
  truths <- list(
    function(x) x[, 1] + 2 * (x[, 1] > 0.7), function(x) 2 * (x[, 1] > 0.4) * (x[, 3] < -0.2),
    function(x) 2 * (x[, 2] < 0.5) * x[, 4]
  )
  for (truth in truths) {
    fitted <- cross_predict("additive", x, rnorm(3000, truth(x)), NULL, rep(1:5, 600))
    expect_lt(mean((fitted - truth(x))^2), 0.03)
  }
})

test_that("small samples shrink noise away and keep a strong effect", {
  set.seed(4)
  new <- normal_matrix(200, 20)
  errors <- replicate(200, {
    x <- normal_matrix(24, 20)
    noise <- rnorm(24)
    c(
      none = mean(fit_and_predict("additive", x, noise, new)^2),
      chance = mean((fit_and_predict("additive", x, rep(0:1, 12), new) - 0.5)^2),
      strong = mean((fit_and_predict("additive", x, 2 * x[, 1] + noise, new) - 2 * new[, 1])^2)
    )
  })
  # The mean alone costs 1 / 24, and least squares on the one true covariate about 2 / 24.
  expect_lt(mean(errors["none", ]), 2 / 24)
  expect_lt(mean(errors["chance", ]), 0.01)
  expect_lt(mean(errors["strong", ]), 4 / 24)
})

test_that("a few effects are found among a thousand columns", {
  set.seed(5)
  x <- normal_matrix(400, 1000)
  truth <- x[, 10] - x[, 900]
  fitted <- fit_and_predict("additive", x[1:200, ], truth[1:200] + rnorm(200), x[-(1:200), ])
  expect_lt(mean((fitted - truth[-(1:200)])^2), 0.3)
})

test_that("awkward data give finite predictions near the outcomes, however far the new rows", {
  set.seed(6)
  columns <- list(
    rnorm, function(n) rep(3, n), function(n) rbinom(n, 1, 0.03), rcauchy, seq_len,
    function(n) c(1e12, rnorm(n))[seq_len(n)], function(n) rbinom(n, 1, 0.02) * rlnorm(n),
    function(n) 1e-200 * rnorm(n), function(n) 1e200 * rnorm(n),
    function(n) 1e9 + sample(3, n, TRUE)
  )
  outcomes <- list(
    function(x) rep(7, length(x)), function(x) as.double(x > median(x)), rank,
    function(x) rcauchy(length(x)), function(x) rbinom(length(x), 1, 0.02) * rlnorm(length(x), 3),
    function(x) rbinom(length(x), 1, 0.01), function(x) x
  )
  sound <- replicate(600, {
    n <- sample(c(1:5, 10, 30, 128, 129, 500), 1)
    x <- do.call(cbind, lapply(sample(columns, sample(12, 1), TRUE), function(draw) draw(n)))
    x <- cbind(x, -2 * x[, 1])
    y <- sample(outcomes, 1)[[1]](x[, 1])
    weights <- if (runif(1) < 0.5) rlnorm(n, sd = 3)
    fitted <- fit_and_predict(sample(regressions, 1), x, y, rbind(x, 1e300, -1e300), weights)
    all(abs(fitted - mean(range(y))) <= 10 * diff(range(y)))
  })
  expect_true(all(sound))
})

test_that("with no columns or a constant outcome, every learner gives the mean", {
  for (learner in list("additive", "linear", "forest", least_squares)) {
    expect_equal(fit_and_predict(learner, matrix(0, 5, 0), 1:5, weights = 5:1), rep(7 / 3, 5))
    expect_equal(fit_and_predict(learner, matrix(0, 5, 0), c(1, 0, 0, 0, 0)), rep(0.2, 5))
    expect_identical(fit_and_predict(learner, diag(5), rep(0.1, 5)), rep(0.1, 5))
  }
})

test_that("one wild covariate value does not hide the covariate's effect", {
  set.seed(7)
  x <- normal_matrix(200, 2)
  y <- x[, 1] + rnorm(200, sd = 0.5)
  wild <- replace(x, 1, 1e9)
  expect_lt(mean((fit_and_predict("additive", wild, y, x) - x[, 1])^2), 0.1)
})

test_that("units and the order of rows and columns do not matter", {
  set.seed(8)
  for (n in rep(c(30, 300, 5000), 2)) {
    x <- cbind(normal_matrix(n, 5), sample(10, n, TRUE), rbinom(n, 1, 0.2), rlnorm(n))
    mean <- curved_mean(x) + sqrt(x[, 6]) * x[, 7] + x[, 1] * abs(x[, 5]) + 2 * (x[, 2] > 0.3)
    weights <- runif(n)
    for (y in list(rnorm(n, mean), rbinom(n, 1, plogis(mean)))) {
      fitted <- fit_and_predict("additive", x, y, weights = weights)
      same <- function(other) expect_equal(other, fitted, tolerance = 1e-5)
      rows <- sample(n)
      same(fit_and_predict("additive", x, y * 1e9, weights = weights * 1e-9) / 1e9)
      same(fit_and_predict("additive", x, y + 1e9, weights = weights) - 1e9)
      same(-fit_and_predict("additive", x, -y, weights = weights))
      same(fit_and_predict("additive", t((t(x) + 100) * 10^(-3:4 * 5)), y, weights = weights))
      same(fit_and_predict("additive", x[, sample(8)], y, weights = weights))
      same(fit_and_predict("additive", x[rows, ], y[rows], x, weights[rows]))
      same(fit_and_predict("additive", rbind(x, 50), c(y, 99), x, c(weights, 0)))
    }
  }
})

test_that("copies of a row within its cluster count once", {
  set.seed(9)
  x <- normal_matrix(60, 10)
  rows <- rep(1:60, 8)
  for (y in list(x[, 1] + rnorm(60), rbinom(60, 1, 0.5))) {
    once <- fit_and_predict("additive", x, y)
    distance <- function(fitted) sqrt(mean((fitted - once)^2)) / sd(y)
    expect_lt(distance(fit_and_predict("additive", x[rows, ], y[rows], x, cluster = rows)), 0.02)
    # Counting every copy would leave the slopes almost unshrunk.
    expect_gt(distance(fitted(lm(y ~ x))), 0.2)
  }
})

test_that("cross_predict() is a fit to the other folds, blind to every other outcome", {
  set.seed(10)
  x <- normal_matrix(600, 5)
  fold <- sample(c(2, 5, 9), 600, TRUE)
  use <- runif(600) < 0.7
  weights <- runif(600)
  cluster <- fold * 1000 + sample(100, 600, TRUE)
  held <- fold == 5
  seen <- use & !held
  learners <- c(regressions, least_squares, if (rlang::is_installed("ranger")) "forest")
  for (learner in learners) {
    for (y in list(rnorm(600, curved_mean(x)), rbinom(600, 1, plogis(curved_mean(x))))) {
      crossed <- function(y) {
        withr::with_seed(1, cross_predict(learner, x, y, weights, fold, use, cluster)[held])
      }
      expect_identical(crossed(ifelse(seen, y, 1e6 * x[, 1])), crossed(y))
      if (identical(learner, "forest")) next
      model <- fit_nuisance(learner, x[seen, ], y[seen], weights[seen], cluster[seen])
      expect_equal(crossed(y), predict_nuisance(model, x[held, ]))
    }
  }
  expect_error(cross_predict("linear", x, x[, 1], NULL, fold, held), "no rows to learn from")
})

test_that("threads change nothing, and a model is small and draws no random numbers", {
  set.seed(11)
  x <- normal_matrix(30000, 5)
  y <- rbinom(30000, 1, plogis(curved_mean(x)))
  stream <- .Random.seed
  results <- lapply(1:2, function(threads) {
    withr::local_options(safepolicy.threads = threads)
    list(fit_nuisance("additive", x, y), cross_predict("additive", x, y, NULL, rep(1:3, 10000)))
  })
  expect_identical(results[[1]], results[[2]])
  expect_identical(.Random.seed, stream)
  expect_lt(length(unlist(results[[1]][[1]])), 600)
})

test_that("doubly robust intervals hold under non-linear confounding", {
  set.seed(12)
  found <- coverage(300, 1, function() {
    x <- normal_matrix(1000, 5)
    arm <- rbinom(1000, 1, plogis(0.7 * sin(2 * x[, 1]) + 0.6 * abs(x[, 2]) - 0.5))
    data <- data.frame(x, arm, y = curved_mean(x) + arm + rnorm(1000))
    effects <- effect_scores(study_scores(policy_study(y ~ ., data, "arm")))
    mean(effects) + qnorm(c(0.025, 0.975)) * sd(effects) / sqrt(1000)
  })
  # The true models give a length of 0.26.
  expect_coverage(found, 0.95 - 3 * sqrt(0.95 * 0.05 / 300), 0.32)
})

test_that("an unknown learner is refused", {
  expect_error(check_learner("lasso"), "`learner` must be .*not \"lasso\"")
  expect_error(check_learner(NULL), "not NULL")
})

test_that("a logistic fit that a line separates gains no further terms", {
  set.seed(21)
  x <- matrix(rnorm(6000), 1000)
  x[, 1] <- x[, 1] + 3 * sign(x[, 1])
  fit <- fit_nuisance("additive", x, as.double(x[, 1] > 0))$fit
  expect_length(c(fit$curves, fit$products), 0)
})

test_that("a logistic fit to a rare group with long-tailed columns converges", {
  set.seed(22)
  deviances <- replicate(10, {
    z <- matrix(rnorm(4000 * 4), 4000)
    y <- rbinom(4000, 1, plogis(rowSums(z) * 1.5 - 8))
    x <- cbind(z, z^3, z * z[, c(2:4, 1)]^2, z > 2, rowSums(z) > 5)
    link <- predict_nuisance(fit_nuisance("linear", x, y), x, "link")
    deviance <- function(link) -2 * sum(plogis((2 * y - 1) * link, log.p = TRUE))
    deviance(link) / deviance(rowSums(z) * 1.5 - 8)
  })
  expect_lt(max(deviances), 1.3)
})
