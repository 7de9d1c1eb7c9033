test_that("the report gives the verdict, the bound and whom the rule moves", {
  set.seed(1)
  data <- transform(simulate_improvement(1000, noise = 0.3), y = -y)
  study <- improvement_study(data, maximize = FALSE)
  fit <- safe_policy(study, ~ x1 > 0.9, finite_rules(wider = ~ x1 > 0.5))
  bound <- format_bound(glance(fit)$lower_bound)
  expect_match(printed(fit), paste("Adopt this targeted rule.*at least", bound))
  expect_match(printed(fit), "is lower by")
  expect_equal(fit$changes$rule, "0.5 < x1 <= 0.9")
  expect_match(printed(summary(fit)), "from \"Do not treat.* to \"Treat.*0.5 < x1 <= 0.9")
  expect_match(printed(safe_policy(study, 0, test = "normal")), "assumes normal means")

  kept <- safe_policy(study, ~ x1 + x2 > 1)
  expect_match(printed(summary(kept)), "Keep the baseline.*not evidence that no better rule exists")
  expect_match(printed(safe_policy(study, welfare_policy(study))), "learned from these same rows")
})

test_that("a printed bound is never above the bound proved", {
  bounds <- c(0.12399, 1999.9, -0.12301, 0)
  expect_equal(vapply(bounds, format_bound, ""), c("0.123", "1,990", "-0.124", "0"))
})

test_that("the plot shows each candidate's bound", {
  set.seed(2)
  study <- improvement_study(simulate_improvement(600, noise = 0.3))
  for (baseline in list(0, ~ x1 + x2 > 1)) {
    fit <- safe_policy(study, baseline)
    drawn <- ggplot2::layer_data(plot(fit, type = "safety"), 2)
    expect_equal(drawn$xmin, fit$candidates$lower_bound)
    expect_equal(drawn$xmax, fit$candidates$estimate)
  }
})
