random_lattice <- function(n, size) data.frame(a = sample(size, n, TRUE), b = sample(size, n, TRUE))

test_that("half-plane searches equal a listing, with ties, duplicates and collinear points", {
  set.seed(1)
  # In other units the same points are collinear only to within rounding.
  units <- list(identity, function(v) v / 10, function(v) v / 3 + 1000, function(v) 1e9 + v * 1e5)
  expect_exact_searches(repeat_cases(150, function() {
    lattice <- random_lattice(sample(6:25, 1), sample(c(3, 6, 1000), 1))
    if (runif(1) < 0.1) lattice$b <- 3 * lattice$a
    data <- as.data.frame(lapply(lattice, function(values) sample(units, 1)[[1]](values)))
    compare_with_listing(linear_rules(), data, all_half_planes(lattice$a, lattice$b))
  }))
})

test_that("a large half-plane search equals a sweep over directions, on any number of threads", {
  set.seed(2)
  data <- random_lattice(5000, 30)
  scores <- sample(-1:1, 5000, TRUE)
  cells <- stats::aggregate(list(score = scores), data, sum)
  # Each direction falls between two neighbouring ones in which lattice points line up.
  slopes <- sort(unique(c(outer(-29:29, 1:29, "/"), -100, 100)))
  sums <- vapply(slopes[-1] - diff(slopes) / 2, function(slope) {
    running <- c(0, cumsum(cells$score[order(cells$b - slope * cells$a)]))
    max(running, sum(scores) - running)
  }, numeric(1))
  found <- lapply(1:2, function(threads) {
    withr::local_options(safepolicy.threads = threads)
    best_rule(linear_rules(), frame_of(data), scores)
  })
  expect_equal(found[[1]]$value, max(sums))
  expect_identical(found[[1]], found[[2]])
})

test_that("on skewed real values the half-plane search equals a sweep round each point", {
  set.seed(7)
  data <- data.frame(a = exp(2 * rnorm(1200)), b = rnorm(1200))
  scores <- rnorm(1200)
  sums <- vapply(seq_along(scores), function(pivot) {
    right <- data$a[-pivot] - data$a[pivot]
    others <- scores[-pivot]
    turning <- order((data$b[-pivot] - data$b[pivot]) / right)
    running <- sum(others[right > 0]) - cumsum((sign(right) * others)[turning])
    max(running, sum(others) - running) + max(0, scores[pivot])
  }, numeric(1))
  expect_equal(best_rule(linear_rules(), frame_of(data), scores)$value, max(sums))
})

test_that("outliers and near twins do not upset the half-plane search", {
  set.seed(3)
  expect_exact_searches(repeat_cases(40, function() {
    data <- random_lattice(16, 20)
    data[1:4, ] <- data[1:4, ] + sample(c(-1e5, 0, 1e5), 8, TRUE)
    compare_with_listing(linear_rules(), data, all_half_planes(data$a + 0, data$b + 0))
  }))
})

test_that("the local search finds a planted half-space and says that it is unproven", {
  set.seed(4)
  data <- as.data.frame(matrix(rnorm(2000), 400))
  truth <- drop(as.matrix(data) %*% c(1, -2, 0.5, 0, 1)) > 0.7
  scores <- ifelse(truth, 1, -1) * rexp(400)
  found <- best_rule(linear_rules(), frame_of(data), scores)
  expect_false(found$exact)
  expect_gt(found$value, 0.99 * sum(scores[truth]))
})

test_that("the local search ignores column order, scale and threads, and beats thresholds", {
  set.seed(5)
  for (case in 1:8) {
    data <- random_covariates(80, 4)
    scores <- rnorm(80)
    found <- best_rule(linear_rules(), frame_of(data), scores)
    again <- withr::with_options(
      list(safepolicy.threads = 1), best_rule(linear_rules(), frame_of(rev(data)), scores * 1e9)
    )
    expect_identical(again$rule, found$rule)
    expect_gte(found$value, max(crossprod(all_thresholds(data), scores)) - 1e-9)
  }
})

test_that("a budget on a local search holds, is used, and has no bound", {
  set.seed(6)
  data <- as.data.frame(matrix(rnorm(900), 300))
  scores <- rowSums(data) + 3
  found <- best_constrained_rule(
    linear_rules(), frame_of(data), scores, budget_of(0.4, 300), leaf(to_control)
  )
  expect_equal(sum(rule_probabilities(found$rule, frame_of(data))), 120)
  expect_gt(found$value, 0.995 * sum(sort(scores, decreasing = TRUE)[1:120]))
  expect_identical(found[c("bound", "exact")], list(bound = NA_real_, exact = FALSE))
})

test_that("the dimension counts the terms, and too many are refused", {
  x <- frame_of(data.frame(a = c(1, 2, NA), g = c("u", "v", "w")))
  expect_equal(rule_dimension(linear_rules(), x), 5)
  expect_error(check_linear_size(1e6, 200), "1000000 rows of 200 terms")
  expect_error(check_linear_size(2000, 1001), "1,000 terms")
  huge <- frame_of(data.frame(a = 1:3, b = c(1, 1e200, 2)))
  expect_error(best_rule(linear_rules(), huge, c(1, -1, 1)), "`b` must be on a scale")
})
