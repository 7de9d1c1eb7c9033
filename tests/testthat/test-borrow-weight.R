random_sample <- function(n, k, clustered) {
  weight <- prop.table(runif(n))
  effect <- weight * rnorm(n)
  list(
    features = matrix(rnorm(n * k), n, k), weight = weight, effect = effect - sum(effect) * weight,
    gap = weight * rnorm(n, 0.2) - effect / 2,
    cluster = if (clustered) rep_len(1:9, n) else integer()
  )
}

# The objective as the paper writes it.
literal_objective <- function(samples, criterion, theta) {
  parts <- sapply(samples, function(sample) {
    borrowed <- sample$gap * plogis(drop(cbind(1, sample$features) %*% theta))
    group <- if (length(sample$cluster) > 0) sample$cluster else seq_along(borrowed)
    n <- max(group)
    scores <- function(terms) n * tapply(terms - sum(terms) * sample$weight, group, sum)
    z <- scores(sample$effect + borrowed)
    margin <- criterion$variance_quantile * sd(z^2) / sqrt(n - 1)
    c(sum(borrowed), var(scores(borrowed)) / n, (var(z) + margin) / n)
  })
  total <- rowSums(parts)
  criterion$counts_bias * (abs(total[1]) + criterion$bias_quantile * sqrt(total[2]))^2 + total[3] +
    criterion$ridge * sum(theta[-1]^2)
}

test_that("the objective is the paper's, and its gradient matches finite differences", {
  set.seed(1)
  for (case in 1:24) {
    k <- case %% 4
    samples <- list(random_sample(40, k, case %% 2 == 0), random_sample(70, k, case %% 3 == 0))
    criterion <- new_criterion(case %% 5 != 0, sample(c(0, 1.645), 2, TRUE), 0.001)
    theta <- rnorm(k + 1)
    value <- function(at) borrow_objective_cpp(samples, criterion, at)$value
    steps <- apply(diag(1e-6, k + 1), 1, function(h) value(theta + h) - value(theta - h))
    gradient <- borrow_objective_cpp(samples, criterion, theta)$gradient
    expect_equal(gradient, steps / 2e-6, tolerance = 1e-5)
    # |bias| is rounded off near zero.
    expect_equal(value(theta) / literal_objective(samples, criterion, theta), 1, tolerance = 2e-3)
  }
})

test_that("the optimiser is as good as a grid, and borrows nothing where borrowing hurts", {
  set.seed(2)
  criterion <- new_criterion(TRUE, c(1.645, 1.645), 1e-6)
  grid <- as.matrix(expand.grid(seq(-6, 3, 0.5), seq(-4, 4, 0.5)))
  for (case in 1:5) {
    samples <- list(random_sample(60, 1, FALSE), random_sample(200, 1, FALSE))
    value <- function(theta) literal_objective(samples, criterion, theta)
    on_grid <- apply(grid, 1, function(theta) borrow_objective_cpp(samples, criterion, theta)$value)
    found <- borrow_optimum_cpp(samples, criterion, tilt_starts(0.1, 1))
    expect_lte(value(found), 1.005 * min(on_grid))
  }
  harmful <- lapply(samples, function(sample) replace(sample, "gap", list(sample$effect)))
  expect_identical(borrow_optimum_cpp(harmful, criterion, tilt_starts(0.1, 1)), c(-Inf, 0))
})

test_that("the optimiser gives up where the objective overflows", {
  set.seed(8)
  samples <- list(random_sample(60, 1, FALSE), random_sample(200, 1, FALSE))
  samples[[1]]$features[1] <- 1e300
  samples[[1]]$gap <- 1e10 * samples[[1]]$gap
  criterion <- new_criterion(TRUE, c(1.645, 1.645))
  at_start <- borrow_objective_cpp(samples, criterion, c(0, 0))
  expect_true(is.finite(at_start$value) && is.infinite(at_start$gradient[2]))
  expect_identical(borrow_optimum_cpp(samples, criterion, cbind(c(0, 0))), c(-Inf, 0))
})

test_that("constant weights match their closed forms", {
  set.seed(3)
  case <- borrow_case(formula = y ~ 1, scores = "ipw", shift = function(data) 0.4)
  treated <- with(case$data, 2 * treat * y)
  control <- with(case$data, 2 * (1 - treat) * y)
  old <- case$historical$y
  gap <- mean(control) - mean(old)
  gap_variance <- var(control) / 120 + var(old) / 600
  saving <- -cov(treated - control, control) / 120
  bounds <- c(mve = 0, nonpessimistic = abs(gap), cwe = abs(gap) + qnorm(0.95) * sqrt(gap_variance))
  shares <- c(edo = 0, hdb = 1, pmin(saving / (gap_variance + bounds^2), 1))
  for (method in names(shares)) {
    fit <- borrow_ate(case$study, case$historical, method)
    expect_equal(predict(fit, case$data[1, ]), 1 - shares[[method]])
    expect_equal(coef(fit)[[1]], mean(treated - control) + shares[[method]] * gap)
  }
  terms <- history_terms(
    experiment_terms(case$study), read_history(case$study, case$historical, borrow_settings()),
    borrow_settings()
  )
  criterion <- new_criterion(TRUE, c(qnorm(0.95), 0))
  samples <- search_samples(new_direction(terms, "whole"))
  found <- best_tilt(samples, criterion, integer(), cbind(0))
  expect_equal(found$peak, shares[["cwe"]], tolerance = 0.01)
})

test_that("the weight avoids a shifted region, using only the covariates allowed", {
  set.seed(4)
  case <- borrow_case(600, 3000, function(data) 5 * (data$age > 50))
  rows <- data.frame(age = c(38, 62), dose = 0.5, site = "west")
  fit <- borrow_ate(case$study, case$historical)
  expect_lt(predict(fit, rows)[1], 0.95)
  expect_gt(predict(fit, rows)[2], 0.99)
  expect_equal(mean(1 - predict(fit, case$data)), glance(fit)$borrowed)
  expect_match(printed_text(summary(fit)), "varies with age")
  flat <- borrow_ate(case$study, case$historical, covariates = ~dose)
  expect_equal(diff(predict(flat, rows)), 0)
  expect_error(borrow_ate(case$study, case$historical, covariates = ~height), "height")
})

test_that("minimum variance borrows most where the experiment's controls are noisy", {
  set.seed(5)
  data <- borrow_rows(2000, 0:1, noise = 0)
  data$y <- data$y + rnorm(2000) * ifelse(data$dose > 0.5, 3, 0.3)
  fit <- borrow_ate(borrow_study(data), borrow_rows(2000, 0, noise = 2), "mve")
  weights <- predict(fit, data.frame(age = 50, dose = c(0.1, 0.9), site = "west"))
  expect_gt(weights[1] - weights[2], 0.5)
})

test_that("simultaneous bounds are wider than pointwise ones", {
  set.seed(6)
  case <- borrow_case()
  borrowed <- function(...) glance(borrow_ate(case$study, case$historical, ...))$borrowed
  expect_lt(borrowed(bounds = "simultaneous"), borrowed())
  # One constant weight has the two-sided normal quantile.
  expect_equal(
    borrowed("cwe", bounds = "simultaneous") / borrowed("cwe", pessimism = 0.975), 1,
    tolerance = 0.15
  )
})

test_that("a thinned history keeps the bias and the variance that the search sees", {
  set.seed(7)
  for (cluster in list(NULL, rep(1:10000, each = 2))) {
    sample <- sample_terms(list(weights = runif(20000), cluster = cluster))
    sample$gap <- sample$weight * rnorm(20000, 0.1)
    sample$features <- list(design = matrix(0, 20000, 0))
    thin <- thin_history(sample, lowest_lots(runif(length(sample$inflation)), 4000))
    variance <- function(rows) sum(cluster_sums(centred_gap(rows), rows$cluster)^2)
    expect_equal(sum(thin$gap), sum(sample$gap))
    expect_equal(variance(thin) / variance(sample), 1, tolerance = 0.1)
  }
})
