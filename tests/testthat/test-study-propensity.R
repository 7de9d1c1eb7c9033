test_that("the chance of a count is close to the binomial's, even for a rare arm", {
  for (case in list(c(1000, 0.5, 580), c(2000, 0.002, 17), c(2000, 0.01, 2), c(40, 0.5, 37))) {
    n <- case[1]
    study <- list(treated = 1 * (1:n <= case[3]), propensity = rep(case[2], n), weights = rep(1, n))
    tails <- c(pbinom(case[3], n, case[2]), pbinom(case[3] - 1, n, case[2], lower.tail = FALSE))
    expect_lt(abs(count_log_chance(study, TRUE) - log(2 * min(tails))), log(3))
  }
})

test_that("counts or covariates that contradict a known propensity are named", {
  set.seed(1)
  data <- data.frame(day = rep(1:20, each = 200), site = sample(letters[1:8], 4000, TRUE))
  data$y <- rnorm(4000)
  attempt <- function(chance, formula = y ~ ., ...) {
    toy_study(cbind(data, arm = rbinom(4000, 1, chance)), formula, ...)
  }
  ramp <- 0.1 + 0.8 * (data$day - 1) / 19
  expect_refusal(attempt(ramp), "Where `day` is")
  expect_identical(attempt(ramp, propensity = ramp)$propensity, ramp)
  expect_refusal(attempt(ramp, propensity = 1 - ramp), "other arm's")
  expect_refusal(attempt(ramp, y ~ 1, propensity = sample(ramp)), "Where `propensity` is")
  expect_refusal(attempt(ifelse(data$site == "c", 0.7, 0.48)), "Where `site` is \"c\"")
  data$day[1:100] <- NA
  expect_refusal(attempt(ifelse(is.na(data$day), 0.1, 0.5)), "Where `day` is missing")
  uneven <- data.frame(y = rnorm(1e5), arm = rep(1:0, c(49000, 51000)))
  found <- tryCatch(toy_study(uneven, y ~ 1), error = conditionMessage)
  expect_match(found, "49,000 of 100,000")
  expect_no_match(found, "other arm")
})

test_that("right propensities pass, with clusters, rare arms, weights and many groups", {
  set.seed(2)
  for (run in 1:20) {
    id <- rep(1:60, pmax(1, round(rlnorm(60, 2, 1.3))))
    chance <- c(0.1, 0.5)[run %% 2 + 1]
    data <- data.frame(
      id, size = tabulate(id)[id], ward = factor(id), z = rlnorm(length(id)), y = rnorm(length(id)),
      arm = sample(60)[id] <= 60 * chance
    )
    make <- function(...) toy_study(data, y ~ size + ward + z, chance, weights = "z", ...)
    expect_identical(make(cluster = "id")$propensity[1], chance)
  }
  expect_refusal(make(), "give them as `cluster`")
})

test_that("dropout is not blamed on the propensity, and does not bias the effect", {
  set.seed(3)
  data <- data.frame(x = rnorm(4000), arm = rbinom(4000, 1, 0.5))
  data$y <- 2 * data$x + data$arm + rnorm(4000)
  data$y[data$arm == 1 & runif(4000) < plogis(data$x - 0.5)] <- NA
  make <- function(...) toy_study(data, y ~ x, drop_missing = TRUE, scores = "ipw", ...)
  study <- expect_silent(make())
  effect <- policy_value(1, study, 0)
  expect_lt(abs(effect$estimate - 1), min(0.15, 3 * effect$std.error))
  expect_refusal(make(propensity = 0.3), "of 4,000 rows")
})
