x <- cbind(age = c(1, 2, 3, 4))
y <- c(0, 1, 0, 1)

test_that("a user's learner gets named columns, the outcome and the positive weights", {
  learner <- function(x, y, weights) {
    mean <- weighted.mean(y, weights)
    rows <- nrow(x)
    function(x) cbind(mean * x[, "age"] / rows)
  }
  model <- fit_nuisance(learner, x, y, c(1, 2, 0, 1))
  expect_equal(predict_nuisance(model, x), 1:4 / 4)
  expect_equal(predict_nuisance(model, x, "link"), qlogis(c(1:3 / 4, 1 - 1e-6)))
  expect_identical(predict_nuisance(model, x[0, , drop = FALSE]), numeric())
})

test_that("a learner that breaks its contract is told how", {
  giving <- function(value) function(...) function(x) value
  expect_error(check_learner(function(x, y) NULL), "three arguments, but it takes 2")
  expect_no_error(check_learner(giving(1)))
  expect_error(fit_nuisance(function(...) 3, x, y), "must return a function, not 3")
  expect_error(fit_nuisance(function(...) stop("{oops}"), x, y), "fitting on 4 rows.*oops")
  expect_error(fit_and_predict(function(...) function(x) stop("no"), x, y), "while predicting")
  expect_error(fit_and_predict(giving(1), x, y), "For 4 rows it gave 1")
  expect_error(fit_and_predict(giving(factor(y)), x, y), "gave a factor")
  expect_error(fit_and_predict(giving(c(1, NA, Inf, -1e200)), x, y), "3 missing, infinite")
})
