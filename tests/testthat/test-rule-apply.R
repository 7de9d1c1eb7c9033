# One row at a time, in plain R.
follow_rule <- function(rule, row) {
  if (is_leaf(rule)) return(1L)
  test <- rule$condition
  value <- row[[covariates_of(test)[1]]]
  holds <- if (inherits(test, "cells_condition")) {
    value %in% test$cells[[1]]
  } else if (is.na(value)) {
    test$missing
  } else if (inherits(test, "cut_condition")) {
    if (test$strict) value < test$cut else value <= test$cut
  } else if (value %in% c(test$levels, test$others)) {
    value %in% test$levels
  }
  if (isTRUE(holds)) return(follow_rule(rule$yes, row))
  if (isFALSE(holds)) length(leaf_decisions(rule$yes)) + follow_rule(rule$no, row) else NA_integer_
}

mixed_rule <- function(depth) {
  if (depth == 0 || runif(1) < 0.1) return(leaf(to_treated))
  missing <- sample(c(TRUE, FALSE, NA), 1)
  test <- switch(sample(3, 1),
    cut_condition("u", sample(c(-1:2, Inf), 1), missing, strict = runif(1) < 0.5),
    levels_condition("f", c("a", "c"), sample(c("b", "d"), sample(2, 1)), missing),
    cells_condition(list(u = sample(-1:2, 2)))
  )
  branch(test, mixed_rule(depth - 1), mixed_rule(depth - 1))
}

test_that("rows reach the leaves that following the rule by hand gives", {
  set.seed(1)
  data <- expand.grid(u = c(-2:4 / 2, NA), f = c(letters[1:4], NA), stringsAsFactors = FALSE)
  x <- frame_of(data)
  rows <- sample(nrow(data), 2500, replace = TRUE) # more than two blocks
  each_row <- lapply(seq_len(nrow(data)), function(row) lapply(data, `[`, row))
  for (case in 1:40) {
    rule <- mixed_rule(4)
    expected <- vapply(each_row, follow_rule, integer(1), rule = rule)
    expect_identical(rule_leaves(rule, x), expected)
    expect_identical(rule_leaves(rule, frame_rows(x, rows)), expected[rows])
  }
})

test_that("an error names the user's rows, whatever the study dropped", {
  data <- toy_trial()
  data$arm[1:10] <- NA
  data$x2[50] <- NA
  data$late <- replace(data$x1, 60, Inf)
  study <- toy_study(data, drop_missing = TRUE)
  expect_refusal(policy_value(~ x2 > 0.5, study), "`x2`.*row 50")
  expect_refusal(policy_value(~ x2 > 0.5 | x1 > 9, study), "row 50")
  expect_refusal(toy_study(data, y ~ late, drop_missing = TRUE), "row 60")
})
