test_that("the best tree of a study's rows equals an exhaustive search", {
  for (seed in 1:20) {
    withr::local_seed(seed)
    data <- random_tree_problem(60, 3, c("continuous", "binary", "ordered", "factor"))$x
    rows <- sample(60, 36)
    x <- frame_rows(table_frame(data), rows)
    scores <- rnorm(36)
    found <- best_rule(tree_rules(), x, scores)
    expect_equal(found$value, exhaustive_value(data[rows, ], cbind(0, scores), 2, min_leaf = 3))
    expect_equal(found$value, sum(scores * rule_probabilities(found$rule, x)))
    expect_true(found$exact)
  }
})

test_that("the class keeps to its covariates, depth and leaf size", {
  x <- table_frame(data.frame(a = 1:20, b = rep(1:2, 10)))
  scores <- c(rep(-1, 18), 1, 1)
  expect_equal(best_rule(tree_rules(min_leaf = 2), x, scores)$value, 2)
  expect_equal(best_rule(tree_rules(min_leaf = 3, depth = 1), x, scores)$value, 1)
  expect_identical(best_rule(tree_rules(~b), x, scores)$rule, leaf(to_control))
  expect_identical(best_rule(tree_rules(depth = 0), x, -scores)$rule, leaf(to_treated))
  expect_identical(best_rule(tree_rules(min_leaf = 50), x, -scores)$rule, leaf(to_treated))
  expect_identical(best_rule(tree_rules(), x, numeric(20))$rule, leaf(to_control))
  expect_false(best_rule(tree_rules(depth = 3, time_limit = 1e-9), x, scores)$exact)
})

test_that("levels and missing values that a node never saw go with its larger side", {
  x <- table_frame(data.frame(site = c("a", "b", "b", "c", NA)))
  rule <- best_rule(tree_rules(min_leaf = 1), frame_rows(x, 1:3), c(-1, 1, 1))$rule
  expect_identical(rule_probabilities(rule, x), c(0, 1, 1, 1, 1))
})

test_that("the dimension bounds the number of rows that trees can shatter", {
  line <- table_frame(data.frame(a = 1:8))
  dimensions <- vapply(0:3, function(depth) rule_dimension(tree_rules(depth = depth), line), 1)
  expect_equal(dimensions[1], 1)
  # One row past the bound, some labelling is out of every tree's reach.
  for (depth in 1:2) {
    rows <- dimensions[depth + 1] + 1
    expect_lt(ncol(all_trees(data.frame(a = seq_len(rows)), depth, min_leaf = 1)), 2^rows)
  }
  # On one covariate, a tree shatters as many rows as it has leaves.
  expect_true(all(dimensions <= 6 * 2^(0:3)))
  expect_gte(rule_dimension(tree_rules(depth = 1), table_frame(data.frame(f = letters[1:9]))), 9)
})

test_that("the class describes itself and checks its arguments", {
  expect_identical(format(tree_rules()), "trees of depth 2")
  expect_match(format(tree_rules(depth = 3, min_leaf = 20)), "depth 3 .* 20 or more rows")
  expect_error(tree_rules(depth = 1.5), "depth", class = "safepolicy_error")
  expect_error(tree_rules(min_leaf = 0), "min_leaf", class = "safepolicy_error")
  expect_error(tree_rules("age"), "covariates", class = "safepolicy_error")
})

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

test_that("with a penalty on splits, the search equals an exhaustive one", {
  penalties <- c(1e-9, 0.05, 0.3, 0.5, 1, 1.5, 2, 4, 10, 1e300)
  expect_optimal_trees(50, depth = 1, sizes = 2:80, columns = 3, any_kind, penalties)
  expect_optimal_trees(80, depth = 2, sizes = 4:40, columns = 3, any_kind, penalties)
  expect_optimal_trees(10, 2, sizes = 100:150, columns = 2, c("continuous", "lumpy"), penalties)
  expect_optimal_trees(30, depth = 2, sizes = 20:300, columns = 6, few_valued, penalties)
  expect_optimal_trees(20, 3, sizes = 10:24, columns = 2, c("continuous", few_valued), penalties)
  expect_optimal_trees(10, depth = 3, sizes = 40:120, columns = 3, few_valued, penalties)
})

test_that("levels that share a subtree share the penalty on its splits", {
  withr::local_seed(1)
  faults <- function(depth, size, levels, kinds) {
    problem <- random_tree_problem(size, 1, kinds)
    problem$x$site <- factor(sample(c(letters[2:levels], NA), size, replace = TRUE))
    tree_faults(problem, depth, penalty = sample(c(0.2, 0.5, 1, 2), 1))
  }
  expect_length(unlist(replicate(30, faults(2, 50, 9, any_kind))), 0)
  expect_length(unlist(replicate(4, faults(3, 40, 7, c("binary", "ordered")))), 0)
})

test_that("splits must gain more than their penalty, together if not alone", {
  x <- expand.grid(a = 0:1, b = 0:1, copy = 1:3)[1:2]
  rewards <- cbind(0, ifelse(x$a == x$b, 1, -1))
  for (scale in c(1e-300, 1, 1e300)) {
    value <- function(penalty) search_tree(x, rewards * scale, penalty = penalty * scale)$value
    expect_equal(c(value(1.999), value(2)) / scale, c(6, 0))
  }
})

test_that("a penalty stays exact beside the huge losses of forbidden actions", {
  withr::local_seed(1)
  x <- data.frame(a = rep(1:5, 8), b = rnorm(40), c = sample(3, 40, replace = TRUE))
  rewards <- cbind(ifelse(x$a == 1, -1e300, 0), ifelse(x$a == 5, -1e300, rnorm(40)))
  for (penalty in c(0.1, 1, 3, 1e4)) {
    problem <- list(x = x, rewards = rewards, min_leaf = 1)
    expect_identical(tree_faults(problem, depth = 2, penalty), character())
  }
})

test_that("a search is not refused for depths that its penalty rules out", {
  withr::local_seed(1)
  x <- matrix(rnorm(20000), 2000)
  rewards <- cbind(0, 3 * sign(x[, 1]) + rnorm(2000))
  for (case in list(c(penalty = 2000, leaves = 2), c(penalty = 4000, leaves = 1))) {
    tree <- search_tree(x, rewards, depth = 10, time_limit = 1e-9, penalty = case[["penalty"]])
    expect_true(tree$exact)
    expect_length(leaf_decisions(tree$rule), case[["leaves"]])
  }
})

test_that("a factor with many levels is searched exactly under a leaf minimum", {
  for (seed in 1:30) {
    withr::local_seed(seed)
    x <- data.frame(site = factor(sample(letters[1:10], 60, replace = TRUE, prob = (1:10)^2)))
    problem <- list(x = x, rewards = cbind(0, rnorm(60, 0.3)), min_leaf = sample(10:29, 1))
    expect_identical(tree_faults(problem, depth = 1), character())
  }
})

test_that("a root with many levels equals an exhaustive search", {
  withr::local_seed(1)
  faults <- function(depth, size, levels, kinds) {
    problem <- random_tree_problem(size, 1, kinds)
    problem$x$site <- factor(sample(c(letters[2:levels], NA), size, replace = TRUE))
    tree_faults(problem, depth)
  }
  expect_length(unlist(replicate(40, faults(2, 50, 9, any_kind))), 0)
  expect_length(unlist(replicate(4, faults(3, 30, 7, c("binary", "ordered")))), 0)
})

test_that("sets of levels beyond the first batch are searched", {
  withr::local_seed(1)
  x <- expand.grid(site = letters[1:14], job = LETTERS[1:14])
  for (trial in 1:5) {
    chosen <- lapply(x, function(values) values %in% sample(levels(values), 7))
    effect <- ifelse(chosen$site == chosen$job, 1, -1)
    expect_equal(search_tree(x, cbind(0, effect))$value, sum(effect > 0))
  }
})

test_that("the search equals policytree", {
  skip_if_not_installed("policytree")
  gap <- function(seed, size, depth) {
    withr::local_seed(seed)
    x <- matrix(round(rnorm(size * 3), sample(c(0, 1, 8), 1)), size)
    rewards <- matrix(rnorm(size * sample(c(2, 2, 3, 6), 1)), size)
    rewards[, 2] <- rewards[, 2] + sample(0:1, 1) + sample(0:2, 1) * sign(x[, 1])
    if (seed %% 3 == 0) rewards <- round(rewards)
    theirs <- predict(policytree::policy_tree(x, rewards, depth = depth), x)
    search_tree(x, rewards, depth)$value - sum(rewards[cbind(seq_len(size), theirs)])
  }
  expect_equal(vapply(1:200, gap, numeric(1), size = 150, depth = 2), numeric(200))
  expect_equal(vapply(1:12, gap, numeric(1), size = 1200, depth = 2), numeric(12))
  expect_equal(vapply(1:20, gap, numeric(1), size = 50, depth = 3), numeric(20))
})

test_that("the tree is the same on any number of threads, even with ties", {
  withr::local_seed(1)
  for (shape in list(c(8000, 8, 2, 500), c(400, 4, 3, 500), c(300, 8, 4, 2))) {
    x <- matrix(sample(shape[4], shape[1] * shape[2], replace = TRUE), shape[1])
    x[, 2] <- x[, 1]
    rewards <- matrix(rbinom(2 * shape[1], 1, 0.3), shape[1])
    for (penalty in c(0, 2)) {
      search <- function(threads) search_tree(x, rewards, shape[3], 1, threads, penalty = penalty)
      expect_identical(search(1), search(2))
    }
  }
})

test_that("the tree does not depend on the scale of the rewards", {
  withr::local_seed(1)
  x <- matrix(rnorm(900), 300)
  rewards <- cbind(0, sample(c(-2, -1, 1, 3), 300, replace = TRUE))
  tree <- search_tree(x, rewards)$rule
  for (scale in c(1e-200, 0.1, 1e9, 1e300)) {
    expect_identical(search_tree(x, rewards * scale)$rule, tree)
  }
  expect_identical(search_tree(x, rewards + 1e9)$rule, tree)
})

test_that("a very low reward for an action does not blur the other rewards", {
  withr::local_seed(1)
  x <- matrix(rnorm(400), 200)
  rewards <- cbind(0, rnorm(200))
  forbid <- function(penalty) search_tree(x, replace(rewards, cbind(1:3, 2), penalty))$value
  expect_equal(forbid(-1e300), forbid(-1000))
})

test_that("the smallest of the best trees wins", {
  x <- cbind(a = 1:40, b = rep(1:4, 10))
  leaves <- function(effect) {
    length(leaf_decisions(search_tree(x, cbind(0, effect), depth = 3)$rule))
  }
  expect_identical(leaves(rep(1, 40)), 1L)
  expect_identical(leaves(rep(0, 40)), 1L)
  expect_identical(leaves(ifelse(x[, "b"] > 2, 1, -1)), 2L)
  expect_identical(leaves(ifelse(x[, "b"] > 2 & x[, "a"] > 20, 1, -1)), 3L)
})

test_that("values are ranked exactly, however close or spread out", {
  values <- c(-1e300, -1, -5e-324, 0, 5e-324, 1 + (0:50) * 2^-52, 1e300)
  for (cut in c(2, 3, 4, 20)) {
    effect <- ifelse(seq_along(values) > cut, 1, -1)
    tree <- search_tree(cbind(rev(values)), cbind(0, rev(effect)), depth = 1)
    expect_identical(predict(tree, cbind(values, deparse.level = 0)), 1L + (effect > 0))
  }
  expect_true(is_leaf(search_tree(cbind(c(-0, 0)), cbind(0, c(-1, 1)))$rule))
})

test_that("a search that is out of reach is refused, or stopped by its time limit", {
  withr::local_seed(1)
  x <- matrix(rnorm(20000), 2000)
  rewards <- cbind(0, rnorm(2000))
  expect_error(search_tree(x, rewards, depth = 6), "time_limit", class = "safepolicy_error")
  for (limit in c(1e-9, 0.2)) {
    tree <- search_tree(x, rewards, depth = 6, min_leaf = 10, time_limit = limit)
    expect_false(tree$exact)
    expect_gte(tree$value, search_tree(x, rewards, depth = 1, min_leaf = 10)$value)
    expect_equal(tree$value, sum(rewards[predict(tree, x) == 2, 2]))
    expect_gte(min(table(predict(tree, x, type = "leaf"))), 10)
  }
  expect_output(print(tree), "not proven")
  expect_true(search_tree(x, rewards, time_limit = 600)$exact)
})

test_that("a factor with fifty levels works up to depth 2, and is refused by name below that", {
  withr::local_seed(1)
  x <- data.frame(state = factor(rep(state.name, 20)), dose = rnorm(1000))
  long <- nchar(as.character(x$state)) > 8
  expect_equal(search_tree(x, cbind(0, 2 * long - 1), depth = 1)$value, sum(long))
  effect <- ifelse(ifelse(long, x$dose > 0.5, x$dose < -0.2), 1, -1)
  expect_equal(search_tree(x, cbind(0, effect), min_leaf = 30)$value, sum(effect > 0))
  expect_error(search_tree(x, cbind(0, effect), 3), "`state` has 50", class = "safepolicy_error")
})

test_that("only an interactive session gets a progress bar", {
  withr::local_options(cli.progress_show_after = 0, cli.progress_handlers_only = "logger")
  report <- function() search_progress()(0.5)
  expect_silent(rlang::with_interactive(report(), FALSE))
  expect_output(rlang::with_interactive(report(), TRUE), "500/1000")
})
