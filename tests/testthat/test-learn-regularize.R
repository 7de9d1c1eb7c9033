default_learners <- list(
  welfare = welfare_policy, abstaining = abstaining_policy,
  margin = function(study, rules) margin_policy(study, rules, 0.2),
  robust = function(study, rules) robust_policy(study, rules, 0.1),
  safe = function(study, rules) safe_policy(study, 0, rules)
)

test_that("where one arm is clearly better for all, every learner and class gives that arm", {
  classes <- rule_classes()[names(rule_classes()) != "finite"]
  is_one_arm <- vapply(1:3, function(seed) {
    data <- transform(toy_trial(600, seed), y = rnorm(600) + 0.5 * arm)
    fits <- fit_all_pairs(toy_study(data), default_learners, classes)
    vapply(fits, function(fit) identical(fit$rule, leaf(to_treated)), logical(1))
  }, logical(25))
  expect_gte(mean(is_one_arm), 0.95)
})

test_that("the default tree has under half the regret of the plain one on a step", {
  effect <- function(data) ifelse(data$x1 > 0.3, 0.35, -0.25)
  population <- toy_trial(4000, seed = 0)
  regrets <- vapply(1:20, function(seed) {
    data <- transform(toy_trial(2000, seed), y = rnorm(2000))
    study <- toy_study(transform(data, y = y + arm * effect(data)))
    vapply(c(TRUE, FALSE), function(regularize) {
      treated <- chance(welfare_policy(study, regularize = regularize), population)
      mean(pmax(effect(population), 0) - treated * effect(population))
    }, numeric(1))
  }, numeric(2))
  expect_lt(mean(regrets[1, ]), 0.5 * mean(regrets[2, ]))
})

test_that("a linear rule keeps only the covariates that matter", {
  set.seed(1)
  x <- data.frame(normal_matrix(3000, 6))
  fit <- welfare_policy(scored_study(x, x$X2 - x$X5 + rnorm(3000, sd = 2)), linear_rules())
  expect_setequal(names(fit$specs), c("X2", "X5"))
})

test_that("a penalised threshold or quadrant is the best of all, less its conditions", {
  set.seed(2)
  sizes <- replicate(40, {
    data <- random_covariates(14, 2)
    scores <- rnorm(14)
    penalty <- runif(1, 0, 2)
    best <- function(labellings) max(crossprod(labellings, scores))
    options <- c(max(0, sum(scores)), best(all_thresholds(data)), best(all_quadrants(data)))
    for (most in 1:2) {
      rules <- list(threshold_rules(), quadrant_rules())[[most]]
      found <- best_penalised_rule(rules, frame_of(data), scores, penalty)
      expect_equal(penalised_value(found, penalty), max((options - penalty * 0:2)[1 + 0:most]))
    }
    rule_size(found$rule)
  })
  expect_setequal(sizes, 0:2)
})

test_that("under defaults, neither the seed nor the order of the rows changes an answer", {
  data <- transform(toy_trial(500, seed = 3), id = rep(1:250, 2))
  answers <- function(seed, ...) {
    set.seed(seed)
    study <- toy_study(data[sample(500), ], ...)
    fits <- lapply(default_learners, function(learner) learner(study, tree_rules()))
    fits$budget <- welfare_policy(study, budget = 0.3)
    list(
      lapply(fits, glance), lapply(fits, chance, data), policy_value(fits$welfare, study, 0),
      predict(effect_model(study), data), bonus_path(study, bonuses = 0.1)$estimate
    )
  }
  expect_equal(answers(1), answers(2))
  expect_equal(answers(1, propensity = NULL), answers(2, propensity = NULL))
  expect_equal(answers(1, cluster = "id"), answers(2, cluster = "id"))
})

test_that("glance() has the same columns for every fit of a learner", {
  study <- toy_study()
  same_columns <- function(a, b) expect_identical(names(glance(a)), names(glance(b)))
  same_columns(welfare_policy(study), welfare_policy(study, budget = 0.2, regularize = FALSE))
  same_columns(abstaining_policy(study), abstaining_policy(study, method = "two_stage"))
  same_columns(margin_policy(study, margin = 1), margin_policy(study, margin = 1, delta = 0.1))
  same_columns(safe_policy(study, 0), safe_policy(study, 1, method = "ewm"))
})

test_that("a tree that no single term of the model describes is found whole", {
  set.seed(1)
  found <- replicate(10, {
    x <- data.frame(normal_matrix(2000, 5))
    effect <- 0.45 * ifelse(x$X1 > 0, sign(x$X2 - 0.3), sign(x$X3))
    fit <- welfare_policy(scored_study(x, effect + rnorm(2000, sd = 2)))
    mean(chance(fit, x) == (effect > 0))
  })
  expect_gt(mean(found), 0.93)
})

test_that("a small group that is badly harmed is spared, and no one else is", {
  set.seed(3)
  for (harm in c(5, 20, 1000)) {
    x <- data.frame(a = runif(2000), site = sample(letters[1:6], 2000, TRUE, c(1, rep(12, 5))))
    for (harmed in list(x$a > 0.98, x$site == "a")) {
      data <- transform(x, arm = 0:1, y = rnorm(2000) + 0:1 * ifelse(harmed, -harm, 0.5))
      study <- toy_study(data, y ~ a + site)
      treated <- chance(welfare_policy(study), x)
      expect_lt(mean(treated[harmed]), 0.1)
      expect_gt(mean(treated[!harmed]), 0.98)
      model <- effect_model(study)
      expect_equal(mean(predict(model, x)[harmed]), -harm, tolerance = 0.25)
      expect_equal(tidy(model)$std.dev[1], sd(predict(model, x)), tolerance = 0.05)
    }
  }
})
