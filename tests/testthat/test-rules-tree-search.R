few_valued <- c("few", "binary", "ordered", "factor")
any_kind <- c("continuous", "continuous", "lumpy", "levels", few_valued)

test_that("depths 0 and 1 equal an exhaustive search", {
  expect_optimal_trees(10, depth = 0, sizes = 2:30, columns = 2, any_kind)
  expect_optimal_trees(80, depth = 1, sizes = 2:80, columns = 3, any_kind)
})

test_that("depth 2 equals an exhaustive search", {
  expect_optimal_trees(100, depth = 2, sizes = 4:40, columns = 3, any_kind)
  expect_optimal_trees(15, depth = 2, sizes = 100:150, columns = 2, c("continuous", "lumpy"))
  expect_optimal_trees(40, depth = 2, sizes = 20:300, columns = 6, few_valued)
})

test_that("depth 3 equals an exhaustive search", {
  expect_optimal_trees(25, depth = 3, sizes = 10:24, columns = 2, c("continuous", few_valued))
  expect_optimal_trees(15, depth = 3, sizes = 40:120, columns = 3, few_valued)
})

test_that("depth 4 equals an exhaustive search", {
  expect_optimal_trees(8, depth = 4, sizes = 40:80, columns = 4, c("binary", "binary", "ordered"))
  expect_optimal_trees(4, depth = 4, sizes = 9:11, columns = 2, "continuous")
})
