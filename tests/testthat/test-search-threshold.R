test_that("threshold searches equal a listing of the class", {
  set.seed(1)
  expect_exact_searches(repeat_cases(150, function() {
    data <- random_covariates(sample(8:40, 1), sample(3, 1))
    compare_with_listing(threshold_rules(), data, all_thresholds(data))
  }))
})

test_that("a factor with many levels is split exactly, and bounded under a budget", {
  set.seed(2)
  data <- data.frame(site = factor(rep(paste0("site_", 1:30), 4)))
  scores <- rnorm(120)
  sums <- sort(tapply(scores, data$site, sum), decreasing = TRUE)
  free <- best_rule(threshold_rules(), frame_of(data), scores)
  expect_true(free$exact)
  expect_equal(free$value, sum(pmax(sums, 0)))
  budget <- budget_of(0.21, 120)
  capped <- best_constrained_rule(
    threshold_rules(), frame_of(data), scores, budget, leaf(to_control)
  )
  expect_equal(capped$value, sum(sums[1:6]))
  expect_gt(capped$bound, capped$value)
  expect_false(capped$exact)
})

test_that("values that the search did not see follow the larger side", {
  x <- frame_of(data.frame(g = c("a", "b", "b", "b", "c", NA)))
  rule <- best_rule(threshold_rules(), frame_rows(x, 1:4), c(-1, 1, 1, 1))$rule
  expect_equal(rule_probabilities(rule, x), c(0, 1, 1, 1, 1, 1))
})

test_that("a constant wins ties, and needs no covariate", {
  x <- frame_of(data.frame(a = 1:4, b = 4:1))
  for (rules in list(threshold_rules(), quadrant_rules(), linear_rules())) {
    expect_equal(best_rule(rules, x, numeric(4))$rule, leaf(to_control))
    expect_equal(best_rule(rules, x, c(0, 1, 1, 0))$rule, leaf(to_treated))
    expect_equal(
      best_rule(rules, frame_of(data.frame(row.names = 1:2)), c(-1, 2))$rule, leaf(to_treated)
    )
  }
})

test_that("the dimension counts the labellings", {
  expect_equal(rule_dimension(threshold_rules(), frame_of(data.frame(a = 1:9))), 2)
  expect_equal(rule_dimension(threshold_rules(), frame_of(data.frame(g = letters[1:5]))), 5)
  expect_gte(rule_dimension(quadrant_rules(), frame_of(data.frame(a = 1:9, b = 1:9))), 4)
})
