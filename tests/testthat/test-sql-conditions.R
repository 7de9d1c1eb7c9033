mixed_rows <- function(n) {
  data <- data.frame(
    x = rnorm(n), count = rpois(n, 3) + 1L, flag = runif(n) < 0.4,
    site = sample(c("O'Neil", "a -- b", "Z\u00fcrich", "c\\"), n, TRUE),
    stage = ordered(sample(c("I", "II", "III"), n, TRUE)),
    code = factor(sample(c(1, 2, 10), n, TRUE)),
    day = as.Date("2021-01-01") + sample(60, n, TRUE)
  )
  for (name in sample(names(data), 3)) data[[name]][runif(n) < 0.1] <- NA
  data
}

# The effect is large, and changes sign with each of the covariates `names`.
mixed_study <- function(names) {
  data <- mixed_rows(600)
  formula <- y ~ x + log(count) + flag + site + stage + code + day
  columns <- hand_study(data, formula)$x$columns[names]
  effect <- Reduce(`+`, lapply(columns, function(column) scale(rank(column, ties = "min"))[, 1]))
  data$arm <- rep(0:1, 300)
  data$y <- data$arm * effect + rnorm(600, sd = 0.5)
  policy_study(formula, data, "arm", propensity = 0.5, learner = "linear")
}

test_databases("SQL gives what predict() gives, for every learner and class", function(con) {
  set.seed(1)
  covariates <- c("x", "log(count)", "flag", "site", "stage", "code", "day")
  classes <- list(tree_rules, threshold_rules, quadrant_rules, linear_rules)
  learners <- list(
    welfare_policy,
    function(study, rules) abstaining_policy(study, rules, bonus = 0.3),
    function(study, rules) abstaining_policy(study, rules, bonus = 0.3, method = "direct"),
    function(study, rules) safe_policy(study, ~ count %in% 5:20 | stage %in% "III", rules),
    function(study, rules) margin_policy(study, rules, margin = 1),
    function(study, rules) {
      rules$covariates <- quote(flag + site + stage)
      margin_policy(study, rules, margin = 1, refine = "cells")
    }
  )
  met <- character()
  for (class in classes) {
    for (learner in learners) {
      names <- sample(covariates, 2)
      study <- mixed_study(names)
      fit <- learner(study, class(reformulate(names)))
      new <- mixed_rows(40)
      new$site[1:2] <- c("elsewhere", " ")
      new$code <- replace(as.double(as.character(new$code)), 3, 7)
      expect_same_in_sql(con, fit, study$x$data)
      expect_same_in_sql(con, fit, new)
      met <- union(met, unlist(lapply(rule_conditions(fit$rule), base::class)))
    }
  }
  expect_true(all(paste0(c("cut", "levels", "linear", "cells", "effect"), "_condition") %in% met))
})
