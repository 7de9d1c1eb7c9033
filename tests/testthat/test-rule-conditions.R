# Reads a printed rule as R code.
follow_label <- function(label, data) {
  code <- gsub("\\[(\\w+) is missing\\]", "is.na(\\1)", label)
  code <- gsub("\\[(\\w+) is (\\w+)\\]", "(\\1 %in% '\\2')", code)
  code <- gsub("\\((\\w+), 0 if missing\\)", "ifelse(is.na(\\1), 0, \\1)", code)
  eval(str2lang(code), data)
}

test_that("the printed rule decides every row as the rule does", {
  set.seed(1)
  for (case in 1:15) {
    data <- cbind(random_covariates(60, sample(3, 1)), u = rnorm(60), v = 1e6 + rnorm(60))
    x <- frame_of(data)
    test <- best_rule(linear_rules(), frame_rows(x, 1:40), rnorm(40))$rule$condition
    expect_s3_class(test, "linear_condition")
    expect_identical(follow_label(condition_label(test, x$specs), data), condition_holds(test, x))
    expect_identical(
      follow_label(condition_label(test, x$specs, FALSE), data), !condition_holds(test, x)
    )
  }
})

test_that("coefficients are short", {
  data <- expand.grid(a = 1:8, b = 1:8)
  rule <- best_rule(linear_rules(), frame_of(data), data$a - data$b - 0.5)$rule
  expect_match(condition_label(rule$condition, frame_of(data)$specs), "^a - b > 0\\.\\d$")
})

test_that("a value that training never saw decides nothing", {
  data <- expand.grid(a = 1:6, g = c("u", "v"))
  x <- frame_of(data)
  rule <- best_rule(linear_rules(), x, data$a + 2 * (data$g == "v") - 4.5)$rule
  new <- prediction_frame(x$specs, data.frame(a = c(3, 3, NA, 3, 3), g = c("v", "u", "u", "w", NA)))
  expect_identical(condition_holds(rule$condition, new), c(TRUE, FALSE, NA, NA, NA))
  expect_identical(covariates_of(rule$condition), c("a", "g"))
})
