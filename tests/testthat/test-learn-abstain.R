# Algorithms 1 and 4, step by step as the paper states them. `class` has a 0/1 column for each rule.
literal_two_stage <- function(class, data, arms, split, bonus, constant, dimension, ipw) {
  first <- split == 1
  scaled <- arms / diff(range(data$y))
  worth <- function(rule, scores) rule * scores[, 2] + (1 - rule) * scores[, 1]
  values <- apply(class, 2, function(rule) mean(worth(rule, scaled)[first]))
  h <- class[, which.max(values)]
  kappa <- 0.5
  alpha <- sqrt((dimension * max(1, log(nrow(data) / dimension)) + log(1 / 0.05)) / nrow(data))
  distance <- apply(class, 2, function(rule) {
    mean((if (ipw) kappa * abs(worth(h, scaled) - worth(rule, scaled)) else rule != h)[first])
  })
  near <- max(values) - values <= constant / kappa * (alpha^2 + alpha * sqrt(distance))
  projected <- ifelse(class[, near, drop = FALSE] == h, h, 0.5)
  abstaining_value <- function(rule) mean((worth(rule, arms) + bonus * (rule == 0.5))[!first])
  list(best = max(apply(projected, 2, abstaining_value)), value_of = abstaining_value)
}

grid_trial <- function(seed, n = 240) {
  set.seed(seed)
  data <- data.frame(u = sample(6, n, TRUE), v = sample(6, n, TRUE), arm = rep_len(0:1, n))
  data$y <- data$arm * (data$u - data$v) / 8 + rnorm(n)
  data
}

all_thresholds <- function(data) {
  below <- cbind(outer(data$u, 0:6, "<="), outer(data$v, 1:5, "<="))
  1 * cbind(below, !below)
}

expect_literal <- function(data, rules, class, scores, constant) {
  study <- policy_study(y ~ u + v, data, "arm", propensity = 0.5, scores = scores)
  split <- rep(1:2, each = nrow(data) / 2)
  fit <- abstaining_policy(study, rules, bonus = 0.1, constant = constant, split = split)
  arms <- study_scores(study)$value
  dimension <- rule_dimension(fit$arguments$rules, study$x)
  literal <- literal_two_stage(class, data, arms, split, 0.1, constant, dimension, scores == "ipw")
  found <- literal$value_of(chance(fit, data))
  expect_lte(found, literal$best + 1e-10)
  expect_gte(found + glance(fit)$gap, literal$best - 1e-10)
  glance(fit)
}

test_that("Algorithms 1 and 4 equal a literal enumeration on finite and threshold classes", {
  listed <- lapply(1:5, function(k) list(~ u > k, ~ v <= k, ~ u - v > k - 3))
  listed <- stats::setNames(unlist(listed), paste0("rule", 1:15))
  cases <- expand.grid(seed = 1:6, scores = c("ipw", "dr"), constant = c(1, 0.02, 0.002))
  fits <- do.call(rbind, Map(function(seed, scores, constant) {
    data <- grid_trial(seed)
    members <- 1 * vapply(listed, function(f) eval(f[[2]], data, environment(f)), logical(240))
    rbind(
      expect_literal(data, finite_rules(!!!listed), members, scores, constant),
      expect_literal(data, threshold_rules(), all_thresholds(data), scores, constant)
    )
  }, cases$seed, as.character(cases$scores), cases$constant))
  expect_true(all(fits$exact & fits$gap == 0))
  expect_gt(sum(fits$binding), 20)
})

test_that("on small tree problems the enumerated optimum lies between the answer and its bound", {
  binding <- vapply(1:12, function(seed) {
    data <- transform(grid_trial(seed, 400), u = (u + 1) %/% 2, v = (v + 1) %/% 2)
    stumps <- unique(all_thresholds(data), MARGIN = 2)
    parts <- expand.grid(rep(list(seq_len(ncol(stumps))), 3))
    root <- stumps[, parts[[1]]]
    trees <- unique(root * stumps[, parts[[2]]] + (1 - root) * stumps[, parts[[3]]], MARGIN = 2)
    scores <- c("ipw", "dr")[seed %% 2 + 1]
    expect_literal(data, tree_rules(min_leaf = 1), trees, scores, 0.005)$binding
  }, logical(1))
  expect_gt(sum(binding), 5)
})

test_that("the direct method abstains exactly where the effect is within twice the bonus", {
  x <- data.frame(dose = seq(-0.995, 0.995, by = 0.01))
  fit <- abstaining_policy(scored_study(x, x$dose), threshold_rules(), 0.1, regularize = FALSE)
  expect_identical(chance(fit, x), ifelse(abs(x$dose) < 0.2, 0.5, x$dose > 0))
  expect_output(print(summary(fit)), "Abstain: 20.0% of the study.*-0.2 < dose <= 0.2")
})

test_that("abstaining beats EWM on the true abstaining value", {
  population <- toy_trial(4000, seed = 0)
  true_value <- function(fit) {
    actions <- chance(fit, population)
    mean(actions * toy_effect(population) + 0.2 * (actions == 0.5))
  }
  for (propensity in list(0.5, NULL)) {
    gains <- vapply(1:30, function(seed) {
      study <- toy_study(toy_trial(1000, seed), y ~ x1 + x2, propensity = propensity)
      true_value(abstaining_policy(study, threshold_rules(), bonus = 0.2)) -
        true_value(welfare_policy(study, threshold_rules()))
    }, numeric(1))
    expect_gt(t.test(gains)$conf.int[1], 0)
  }
})

test_that("the default bonus is the average effect's standard error, so a rare effect shows", {
  set.seed(1)
  data <- data.frame(x = runif(40000), arm = 0:1)
  data$y <- rbinom(40000, 1, 0.005 + 0.005 * data$arm)
  fit <- abstaining_policy(toy_study(data, y ~ x))
  expect_equal(glance(fit)$bonus, t.test(y ~ arm, data)$stderr, tolerance = 0.01)
  expect_identical(glance(fit)$share_treated, 1)
})

test_that("the default abstaining tree keeps its depth and its leaf minimum", {
  for (seed in 1:5) {
    fit <- abstaining_policy(toy_study(toy_trial(1000, seed)), tree_rules(min_leaf = 120), 0.25)
    expect_true(nrow(tidy(fit)) %in% 2:4)
    expect_gte(1000 * min(tidy(fit)$share), 120)
  }
})

test_that("an abstention is called about equal only if its interval shows that", {
  reason <- function(n) {
    study <- toy_study(transform(toy_trial(n), y = rnorm(n)))
    abstaining_policy(study, bonus = 0.1)$abstentions$reason
  }
  expect_identical(c(reason(200), reason(5000)), c("not known", "about equal"))
})

test_that("the settings of the two-stage method select it", {
  study <- toy_study()
  method <- function(...) glance(abstaining_policy(study, ...))$method
  expect_identical(method(), "direct")
  expect_identical(c(method(delta = 0.1), method(split = rep(1:2, 200))), rep("two_stage", 2))
})

test_that("a robust policy abstains at half the radius and reports its worst case", {
  x <- data.frame(dose = rep(c(-2, 0, 2), 100))
  for (sign in c(1, -1)) {
    study <- scored_study(x, sign * x$dose, maximize = sign > 0)
    fit <- robust_policy(study, radius = 1, method = "direct")
    expect_identical(chance(fit, x), rep(c(0, 0.5, 1), 100))
    expect_equal(glance(fit)$worst_case, sign * mean(c(0 - 1, 0 - 0.5, 2 - 1)))
  }
})

test_that("a margin policy repairs a class that lacks the best rule", {
  set.seed(1)
  x <- data.frame(a = sample(4, 3000, TRUE), b = sample(4, 3000, TRUE))
  effect <- ifelse(x$a + x$b > 5, 1, -1)
  study <- scored_study(x, effect + rnorm(3000))
  regret <- function(fit) mean(abs(chance(fit, x) - (effect > 0)))
  in_class <- regret(welfare_policy(study, threshold_rules()))
  for (refine in c("cate", "cells")) {
    fit <- margin_policy(study, threshold_rules(), margin = 1, refine = refine)
    expect_lt(regret(fit), in_class)
    expect_equal(glance(fit)$share_abstain, 0)
  }
  settled_as <- function(value) {
    learner <- function(x, y, weights) function(x) rep(value, nrow(x))
    glance(margin_policy(study, threshold_rules(), 1, split = rep(1:3, 1000), learner = learner))
  }
  yes <- settled_as(1)
  expect_gt(yes$share_refined, 0)
  expect_equal(yes$share_treated - settled_as(-1)$share_treated, yes$share_refined)
  expect_refusal(margin_policy(toy_study(), margin = 1, refine = "cells"), "400 cells")
})
