skip_if_not_installed("ranger")

test_that("a forest learns a step, and little from noise", {
  set.seed(1)
  x <- normal_matrix(1000, 4)
  new <- normal_matrix(500, 4)
  truth <- function(x) 2 * (x[, 1] > 0) * (x[, 2] > 0)
  expect_lt(mean((fit_and_predict("forest", x, rnorm(1000, truth(x)), new) - truth(new))^2), 0.15)
  expect_lt(sd(fit_and_predict("forest", x, rep(0:1, 500), new)), 0.04)
})

test_that("a forest depends on R's seed, not on threads, units or the order of rows", {
  set.seed(2)
  x <- normal_matrix(300, 5)
  y <- rnorm(300, curved_mean(x))
  grow <- function(y, rows = 1:300, threads = 1, seed = 1) {
    withr::local_options(safepolicy.threads = threads)
    withr::with_seed(seed, fit_and_predict("forest", x[rows, ], y[rows], x))
  }
  expect_identical(grow(y, threads = 2), grow(y))
  expect_equal(grow(y, rows = 300:1), grow(y))
  expect_equal(grow(y * 1e9) / 1e9, grow(y))
  expect_false(identical(grow(y, seed = 2), grow(y)))
})

test_that("a forest keeps nothing by row, and predicts without random numbers", {
  set.seed(3)
  x <- normal_matrix(777, 2)
  model <- fit_nuisance("forest", x, rnorm(777, x[, 1]))
  expect_false(any(rapply(model, function(part) NROW(part) == 777 || is.language(part))))
  stream <- .Random.seed
  expect_length(predict_nuisance(model, x[1, , drop = FALSE]), 1)
  expect_identical(.Random.seed, stream)
})

test_that("a forest copes with two rows, constant columns and uneven weights", {
  set.seed(4)
  expect_true(all(is.finite(fit_and_predict("forest", diag(2), 0:1))))
  expect_equal(fit_and_predict("forest", matrix(1, 20, 2), 1:20), rep(10.5, 20), tolerance = 0.05)
  fitted <- fit_and_predict("forest", normal_matrix(30, 2), 1:30, weights = c(1e9, rep(1, 29)))
  expect_equal(fitted, rep(1, 30), tolerance = 1e-3)
})
