random_tree_case <- function(depth, n) {
  data <- random_covariates(n, 2)
  min_leaf <- sample(3, 1)
  rules <- tree_rules(depth = depth, min_leaf = min_leaf)
  compare_with_listing(rules, data, all_trees(data, depth, min_leaf))
}

test_that("constrained trees up to depth 2 equal a listing of the class", {
  set.seed(1)
  expect_exact_searches(repeat_cases(30, function() random_tree_case(sample(0:1, 1), 20)))
  expect_exact_searches(repeat_cases(70, function() random_tree_case(2, sample(10:20, 1))))
})

test_that("at depth 3 the listed optimum lies between the value and the bound", {
  set.seed(2)
  cases <- repeat_cases(20, function() random_tree_case(3, 9))
  expect_gt(mean(cases$binding), 0.3)
  expect_true(all(cases$valid))
  expect_true(all(cases$value <= cases$best + 1e-9 & cases$best <= cases$bound + 1e-9))
  expect_true(any(cases$exact & cases$binding))
  expect_equal(cases$value[cases$exact], cases$best[cases$exact])
})

test_that("a repair fills the budget and keeps the leaf minimum", {
  set.seed(3)
  x <- frame_of(data.frame(a = runif(400), b = runif(400)))
  rules <- tree_rules(depth = 3, min_leaf = 25)
  found <- best_constrained_rule(rules, x, 5 + rnorm(400), budget_of(0.4, 400), leaf(to_control))
  expect_equal(sum(rule_probabilities(found$rule, x)), 160)
  expect_gte(min(table(rule_leaves(found$rule, x))), 25)
  expect_lte(length(leaf_decisions(found$rule)), 8)
})

# Under a budget, each side of a root needs only its best stump for each number of rows treated.
best_value_in_budget <- function(data, scores, most, min_leaf) {
  splits <- all_thresholds(data)
  by_count <- function(rows) {
    counts <- drop(crossprod(splits, rows))
    allowed <- counts %in% c(0, sum(rows)) | pmin(counts, sum(rows) - counts) >= min_leaf
    values <- drop(crossprod(splits, rows * scores))[allowed]
    best <- rep(-Inf, length(rows) + 1)
    best[counts[allowed][order(values)] + 1] <- sort(values)
    best[0:most + 1]
  }
  max(apply(cbind(splits, 1), 2, function(left) {
    if (sum(left) < min_leaf || sum(1 - left) %in% seq_len(min_leaf - 1)) return(-Inf)
    max(by_count(left) + rev(cummax(by_count(1 - left))))
  }))
}

test_that("budgeted trees on many rows equal a count of every pair of stumps", {
  set.seed(4)
  cases <- repeat_cases(25, function() {
    data <- cbind(random_covariates(90, 2), x3 = random_column(90, "real"))
    scores <- random_scores(90) + 0.5
    rules <- tree_rules(min_leaf = sample(c(1, 4, 10), 1))
    most <- sample(10:40, 1)
    found <- best_constrained_rule(
      rules, frame_of(data), scores, budget_of(most / 90, 90), leaf(to_control)
    )
    best <- best_value_in_budget(data, scores, most, rules$min_leaf)
    data.frame(found[c("value", "exact", "binding")], best)
  })
  expect_true(all(cases$exact & cases$binding))
  expect_equal(cases$value, cases$best)
})
