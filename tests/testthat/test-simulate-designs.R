test_that("each design's stated effect is the effect in its data", {
  set.seed(1)
  designs <- c(
    lapply(c("constant", "logistic"), simulate_improvement, n = 40000, noise = 0.3),
    lapply(c("linear", "nonlinear", "complex"), simulate_abstention, n = 40000, noise = 0.3)
  )
  for (data in designs) {
    scores <- with(data, (y - 0.5) * (treatment - propensity) / (propensity * (1 - propensity)))
    line <- unname(coef(lm(scores ~ attr(data, "effect")(data))))
    expect_lt(max(abs(line - 0:1)), 0.07)
    expect_true(all(data$propensity >= 0.1 & data$propensity <= 0.9))
  }
})

test_that("abstention outcomes lie in 0 to 1, and `.` finds only the covariates", {
  set.seed(2)
  data <- simulate_abstention(500, noise = 2, dimension = 3)
  expect_true(all(data$y >= 0 & data$y <= 1))
  study <- policy_study(y ~ ., data, "treatment", propensity = "propensity")
  expect_named(study$x$specs, c("x1", "x2", "x3"))
  expect_error(simulate_abstention(10, "cubic"), "regime")
  expect_error(simulate_improvement(10, noise = -1), "noise")
})
