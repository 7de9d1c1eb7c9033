path_study <- function(n = 400, ...) {
  data <- data.frame(x = runif(n, -1, 1), z = rnorm(n), arm = 0:1, w = runif(n, 0.5, 2))
  data$y <- data$arm * 2 * data$x + rnorm(n, sd = 0.5)
  policy_study(y ~ x + z, data, "arm", propensity = 0.5, weights = "w", ...)
}

interval_columns <- c("estimate", "std.error", "conf.low", "conf.high")

test_that("each point of a budget path is the cross-validated welfare policy", {
  set.seed(1)
  for (maximize in c(TRUE, FALSE)) {
    study <- path_study(learner = "linear", cost = 0.2, maximize = maximize)
    path <- budget_path(study, quadrant_rules(), c(0.9, 0, 0.2, 1))
    expect_identical(path$budget, c(0, 0.2, 0.9, 1))
    for (point in 1:4) {
      fit <- welfare_policy(study, quadrant_rules(), path$budget[point])
      alone <- policy_value(fit, study, baseline = 0)
      expect_equal(unlist(path[point, interval_columns]), unlist(alone[interval_columns]))
      expect_identical(c(path$exact[point], path$gap[point]), c(fit$exact, glance(fit)$gap))
    }
    expect_equal(path$at_random, path$share_treated * policy_value(1, study, baseline = 0)$estimate)
  }
})

test_that("each point of a direct bonus path is the cross-validated abstaining policy", {
  set.seed(2)
  study <- path_study(learner = "linear", maximize = FALSE)
  path <- bonus_path(study, threshold_rules(), c(0.1, 0.4), method = "direct", baseline = ~ z > 0)
  for (point in 1:2) {
    fit <- abstaining_policy(study, threshold_rules(), path$bonus[point], method = "direct")
    alone <- policy_value(fit, study, baseline = ~ z > 0, by_rule = TRUE)
    expect_equal(unlist(path[point, interval_columns]), unlist(alone[1, interval_columns]))
    expect_equal(path$share_abstain[point], sum(alone$share[alone$action %in% "abstain"]))
  }
  expect_gt(path$share_abstain[2], 0)
  expect_equal(path$with_bonus, path$estimate - path$bonus * path$share_abstain)
})

test_that("a two-stage path uses one split for all folds and bonuses", {
  set.seed(3)
  study <- path_study(scores = "ipw")
  split <- sample(2, 400, TRUE)
  path <- bonus_path(study, threshold_rules(), c(0.2, 0.5), split = split, constant = 0.1)
  for (point in 1:2) {
    actions <- numeric(400)
    for (fold in 1:5) {
      train <- study$fold != fold
      fit <- abstaining_policy(
        study_rows(study, train), threshold_rules(), path$bonus[point],
        constant = 0.1, split = split[train]
      )
      actions[!train] <- predict(fit, study$x$data[!train, ], type = "probability")
    }
    followed <- ifelse(study$treated == 1, actions, 1 - actions)
    expect_equal(path$estimate[point], mean(study$weights * followed * study$y / 0.5))
  }
})

test_that("the default bonuses run from no abstention to most rows, on any scale", {
  set.seed(4)
  study <- path_study(learner = "linear")
  study$y <- study$y * 1e-6
  path <- bonus_path(study, threshold_rules(), method = "direct")
  expect_identical(path$share_abstain[1], 0)
  expect_gt(path$share_abstain[nrow(path)], 0.5)
})

test_that("a longer grid fits no more nuisance models", {
  counter <- new.env()
  counting <- function(x, y, weights) {
    counter$fits <- counter$fits + 1
    function(x) numeric(nrow(x))
  }
  fits <- function(path, grid) {
    counter$fits <- 0
    path(path_study(100, learner = counting), threshold_rules(), grid)
    counter$fits
  }
  set.seed(5)
  for (path in c(bonus_path, budget_path)) {
    expect_gt(fits(path, 0.5), 0)
    expect_identical(fits(path, 1:4 / 4), fits(path, 0.5))
  }
})

test_that("bad grids are refused, and paths plot what they hold", {
  set.seed(6)
  study <- path_study(100, scores = "ipw")
  expect_error(budget_path(study, threshold_rules(), c(10, 40)), "`budgets` must be .* from 0 to 1")
  expect_error(bonus_path(study, threshold_rules(), c(1, NA)), "`bonuses` must be")
  expect_error(bonus_path(study, threshold_rules(), method = "direct", split = 1), "no `split`")
  for (path in list(bonus_path(study, threshold_rules()), budget_path(study, threshold_rules()))) {
    layers <- ggplot2::ggplot_build(plot(path))$data
    band <- Find(function(layer) "ymin" %in% names(layer), layers)
    expect_equal(band$ymin, path$conf.low)
    expect_error(plot(path[1:2]), "must have the columns")
  }
})
