test_that("the best tree of a study's rows equals an exhaustive search", {
  for (seed in 1:20) {
    withr::local_seed(seed)
    data <- random_tree_problem(60, 3, c("continuous", "binary", "ordered", "factor"))$x
    rows <- sample(60, 36)
    x <- frame_rows(table_frame(data), rows)
    scores <- rnorm(36)
    found <- best_rule(tree_rules(), x, scores)
    expect_equal(found$value, exhaustive_value(data[rows, ], cbind(0, scores), 2, min_leaf = 3))
    expect_equal(found$value, sum(scores * rule_actions(found$rule, x)))
    expect_true(found$exact)
  }
})

test_that("the class keeps to its covariates, depth and leaf size", {
  x <- table_frame(data.frame(a = 1:20, b = rep(1:2, 10)))
  scores <- c(rep(-1, 18), 1, 1)
  expect_equal(best_rule(tree_rules(min_leaf = 2), x, scores)$value, 2)
  expect_equal(best_rule(tree_rules(min_leaf = 3, depth = 1), x, scores)$value, 1)
  expect_identical(best_rule(tree_rules(~b), x, scores)$rule, leaf(0))
  expect_identical(best_rule(tree_rules(depth = 0), x, -scores)$rule, leaf(1))
  expect_identical(best_rule(tree_rules(min_leaf = 50), x, -scores)$rule, leaf(1))
  expect_identical(best_rule(tree_rules(), x, numeric(20))$rule, leaf(0))
  expect_false(best_rule(tree_rules(depth = 3, time_limit = 1e-9), x, scores)$exact)
})

test_that("levels and missing values that a node never saw go with its larger side", {
  x <- table_frame(data.frame(site = c("a", "b", "b", "c", NA)))
  rule <- best_rule(tree_rules(min_leaf = 1), frame_rows(x, 1:3), c(-1, 1, 1))$rule
  expect_identical(rule_actions(rule, x), c(0, 1, 1, 1, 1))
})

test_that("the dimension bounds the number of rows that trees can shatter", {
  line <- table_frame(data.frame(a = 1:8))
  dimensions <- vapply(0:3, function(depth) rule_dimension(tree_rules(depth = depth), line), 1)
  expect_equal(dimensions[1], 1)
  expect_true(all(dimensions >= 2^(0:3)))
  expect_gte(rule_dimension(tree_rules(depth = 1), table_frame(data.frame(f = letters[1:9]))), 9)
})

test_that("the class describes itself and checks its arguments", {
  expect_identical(format(tree_rules()), "trees of depth 2")
  expect_match(format(tree_rules(depth = 3, min_leaf = 20)), "depth 3 .* 20 or more rows")
  expect_error(tree_rules(depth = 1.5), "depth", class = "safepolicy_error")
  expect_error(tree_rules(min_leaf = 0), "min_leaf", class = "safepolicy_error")
  expect_error(tree_rules("age"), "covariates", class = "safepolicy_error")
})
