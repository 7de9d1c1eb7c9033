clinic <- function() {
  x <- expand.grid(age = c(20, 30, 60, 70, NA), site = c("a", "b", "c", "d"), copy = 1:3)
  helped <- x$site %in% c("a", "c") & (x$age > 45 | is.na(x$age))
  list(x = x, rewards = cbind(wait = 0, treat = ifelse(helped, 1, -1)), best = 1L + helped)
}

test_that("a tree prints in the data's names, with sets of levels and missing values", {
  data <- clinic()
  tree <- search_tree(data$x, data$rewards)
  expect_identical(predict(tree, data$x), data$best)
  expect_output(print(tree), "or missing\\) and site in \\{a, c\\}: action 2 \\(treat\\)")
  expect_output(print(search_tree(data$x, unname(data$rewards), depth = 0)), "everyone: action 1$")
})

test_that("every way of storing the covariates gives the same predictions", {
  numbers <- cbind(a = rep(0:1, 6), b = rep(0:1, each = 6))
  rewards <- cbind(0, ifelse(numbers[, "a"] & !numbers[, "b"], 1, -1))
  dated <- data.frame(a = .Date(numbers[, "a"]), b = c("no", "yes")[numbers[, "b"] + 1])
  for (x in list(numbers, unname(numbers), numbers + 0, numbers > 0, data.frame(numbers), dated)) {
    expect_identical(predict(search_tree(x, rewards), x), 1L + (rewards[, 2] > 0))
  }
  expect_identical(search_tree(numbers[, 0], data.frame(rewards))$rule, leaf(1L))
})

test_that("new data is matched by name, and never guessed at", {
  data <- clinic()
  tree <- search_tree(data$x, data$rewards)
  expect_identical(predict(tree, data$x[c("site", "age")]), data$best)
  expect_identical(predict(tree, data$x[0, ]), integer())
  expect_identical(predict(tree, data.frame(age = 80, site = "c")), 2L)
  expect_error(predict(tree, data$x["site"]), "age", class = "safepolicy_error")
  expect_error(predict(tree, data.frame(age = 80, site = "z")), "never saw")
  expect_error(predict(tree, data.frame(age = 80, site = NA)), "never saw it missing")
  expect_error(predict(tree), "newdata", class = "safepolicy_error")
  unnamed <- search_tree(cbind(1:4, 0), cbind(0, c(-1, -1, 1, 1)))
  expect_identical(predict(unnamed, data.frame(u = c(0, 9), v = 0)), 1:2)
  expect_error(predict(unnamed, cbind(1)), "2 columns")
})

test_that("bad input is refused by name", {
  x <- cbind(a = 1:4, b = c(0, 1, 0, 1))
  rewards <- cbind(0, c(-1, 1, -1, 1))
  refused <- function(call, text) expect_error(call, text, class = "safepolicy_error")
  refused(search_tree(1:4, rewards), "`x` must be a numeric matrix")
  refused(search_tree(x[0, ], rewards[0, ]), "at least one row")
  refused(search_tree(replace(x, 6, Inf), rewards), "`b` must be finite.*row 2")
  refused(search_tree(data.frame(a = c(1, NaN, 3, 4)), rewards), "`a` must be finite.*row 2")
  refused(search_tree(cbind(a = 1:4, a = 4:1), rewards), "name of its own")
  refused(search_tree(x, rewards[, 2]), "two or more actions")
  refused(search_tree(x, rewards[-1, ]), "4 rows")
  refused(search_tree(x, replace(rewards, 7, NA)), "row 3")
  refused(search_tree(x, rewards, depth = 11), "depth")
  refused(search_tree(x, rewards, min_leaf = 5), "min_leaf")
  refused(search_tree(x, rewards, threads = 0), "threads")
  refused(search_tree(x, rewards, time_limit = 0), "time_limit")
  for (penalty in list(-1, Inf, NA, "1", 1:2)) {
    refused(search_tree(x, rewards, penalty = penalty), "penalty")
  }
})

test_that("64-bit integers are read as numbers, not as their bits", {
  skip_if_not_installed("bit64")
  as_big <- function(m) structure(bit64::as.integer64(m), dim = dim(m), dimnames = dimnames(m))
  x <- cbind(a = c(-2, -1, 1, 5e9))
  rewards <- cbind(wait = 0, treat = c(-1, -5e9, 2, 5e9))
  tree <- search_tree(x, rewards)
  columns <- data.frame(wait = 0, treat = bit64::as.integer64(rewards[, 2]))
  expect_identical(search_tree(x, as_big(rewards)), tree)
  expect_identical(search_tree(x, columns), tree)
  expect_identical(predict(search_tree(as_big(x), rewards), as_big(x)), c(1L, 1L, 2L, 2L))
  expect_error(search_tree(x, as_big(replace(rewards, 7, NA))), "row 3", class = "safepolicy_error")
})

test_that("a tree keeps no rows and leaves the random stream alone", {
  withr::local_seed(1)
  x <- matrix(rnorm(30000), 10000)
  rewards <- cbind(0, x[, 1] + rnorm(10000))
  stream <- .Random.seed
  tree <- search_tree(x, rewards)
  predict(tree, x)
  expect_identical(.Random.seed, stream)
  expect_lt(length(serialize(tree, NULL)), 5000)
})

test_that("a huge penalty on each action somewhere leaves the rest of the tree exact", {
  set.seed(1)
  x <- data.frame(a = runif(400), b = runif(400))
  rewards <- cbind(0, sign(x$b - 0.5) + rnorm(400))
  forbidding <- function(penalty) {
    rewards[x$a < 0.2, 1] <- -penalty
    rewards[x$a > 0.8, 2] <- -penalty
    search_tree(x, rewards, depth = 3)$value
  }
  for (penalty in c(1e9, 1e12, 1e300)) expect_equal(forbidding(penalty), forbidding(1e3))
})

test_that("a deep search is not refused when a shallow tree is perfect", {
  set.seed(1)
  x <- matrix(rnorm(2e4), 2000)
  tree <- search_tree(x, cbind(0, sign(x[, 1])), depth = 5)
  expect_true(tree$exact)
  expect_equal(tree$value, sum(x[, 1] > 0))
})

test_that("renaming a data.table's columns leaves its tree alone", {
  skip_if_not_installed("data.table")
  x <- data.table::data.table(age = 1:20, dose = rep(1:2, 10))
  rewards <- data.table::data.table(wait = 0, treat = 1:20 - 10.5)
  tree <- search_tree(x, rewards, depth = 1)
  before <- unserialize(serialize(tree, NULL))
  data.table::setnames(x, c("age", "dose"), c("dose", "age"))
  data.table::setnames(rewards, "treat", "other")
  expect_identical(tree, before)
})
