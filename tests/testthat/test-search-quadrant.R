test_that("quadrant searches equal a listing of the class", {
  set.seed(1)
  expect_exact_searches(repeat_cases(150, function() {
    data <- random_covariates(sample(8:40, 1), sample(3, 1))
    compare_with_listing(quadrant_rules(), data, all_quadrants(data))
  }))
})

test_that("large quadrant searches equal cumulative sums over a grid", {
  set.seed(2)
  n <- 3000
  data <- data.frame(a = sample(200, n, TRUE), b = sample(150, n, TRUE))
  scores <- rnorm(n) + 0.05
  corners <- function(values) {
    grid <- tapply(values, data, sum, default = 0)
    flips <- list(grid, grid[200:1, ], grid[, 150:1], grid[200:1, 150:1])
    spans <- lapply(list(rowSums(grid), colSums(grid)), function(sums) intervals(cumsum(sums)))
    unlist(c(spans, lapply(flips, function(cells) apply(apply(cells, 2, cumsum), 1, cumsum))))
  }
  intervals <- function(sums) outer(sums, sums, "-")[lower.tri(diag(length(sums)))]
  values <- corners(scores)
  x <- frame_of(data)
  expect_equal(best_rule(quadrant_rules(), x, scores)$value, max(values))
  capped <- best_constrained_rule(quadrant_rules(), x, scores, budget_of(0.2, n), leaf(to_control))
  expect_true(capped$exact && capped$binding)
  expect_equal(capped$value, max(values[corners(rep(1, n)) <= 600]))
})

test_that("one factor may have many levels, and two are refused by name", {
  set.seed(3)
  site <- factor(sample(paste0("site_", 1:25), 200, TRUE))
  data <- data.frame(site, ward = sample(site), flag = rep(c(TRUE, FALSE), 100))
  scores <- rnorm(200)
  sums <- tapply(scores, data[c("site", "flag")], sum, default = 0)
  rules <- quadrant_rules(~ site + flag)
  found <- best_rule(rules, frame_of(data), scores)
  expect_equal(found$value, max(colSums(pmax(cbind(sums, rowSums(sums)), 0))))
  capped <- best_constrained_rule(
    rules, frame_of(data), scores, budget_of(0.1, 200), leaf(to_control)
  )
  expect_lte(sum(rule_probabilities(capped$rule, frame_of(data))), 20)
  expect_gte(capped$bound, capped$value)
  expect_error(best_rule(quadrant_rules(), frame_of(data), scores), "`site` and `ward`")
})

test_that("the bounds on pairs of covariates hide no quadrant among many rows", {
  set.seed(5)
  cases <- repeat_cases(20, function() {
    data <- cbind(random_covariates(120, 2), x3 = random_column(120, "real"))
    scores <- random_scores(120) + 3 * (rank(data$x3) > 60 & rank(data$x1) > 50) - 1
    single <- all_thresholds(data)
    found <- best_rule(quadrant_rules(), frame_of(data), scores)
    data.frame(value = found$value, best = max(crossprod(single, scores * single)))
  })
  expect_equal(cases$value, cases$best)
})
