test_that("a finite class is enumerated", {
  set.seed(1)
  expect_exact_searches(repeat_cases(40, function() {
    data <- data.frame(a = runif(30), b = runif(30))
    rules <- finite_rules(
      none = ~FALSE, low = ~ a < 0.3, high = ~ b > 0.6, sum = ~ a + b > 1, all = ~TRUE
    )
    labellings <- with(data, cbind(0, a < 0.3, b > 0.6, a + b > 1, 1))
    compare_with_listing(bind_rules(rules, hand_study(data)), data, labellings)
  }))
})

test_that("a budget of 40% allows 400 of 1,000 rows and not one more", {
  x <- frame_of(data.frame(a = 1:1000, b = sqrt(1:1000)))
  for (rules in list(threshold_rules(), quadrant_rules(), linear_rules())) {
    treated <- function(share) {
      best_constrained_rule(rules, x, rep(1, 1000), budget_of(share, 1000), leaf(to_control))$value
    }
    expect_equal(vapply(c(0.4, 0.4 - 1e-9, 0.007, 0, 1), treated, 0), c(400, 399, 7, 0, 1000))
  }
})

test_that("a class with no constrained search of its own stays within itself", {
  rules <- new_rules("halves_rules", NULL)
  half <- branch(cut_condition("a", 50), leaf(to_treated), leaf(to_control))
  registerS3method("best_rule", "halves_rules", function(rules, x, scores) {
    value <- sum(scores[1:50])
    list(rule = if (value > 0) half else leaf(to_control), value = max(value, 0), exact = TRUE)
  }, envir = asNamespace("safepolicy"))
  x <- frame_of(data.frame(a = 1:100))
  found <- best_constrained_rule(rules, x, rep(1, 100), budget_of(0.3, 100), leaf(to_control))
  expect_identical(found$rule, leaf(to_control))
  expect_equal(found$bound, 30)
})
