skip_if_not_installed("haven")

coded <- function(labels, codes) haven::labelled(unname(codes[labels]), codes)

survey <- function() {
  set.seed(1)
  data <- data.frame(sex = sample(c("male", "female"), 300, TRUE), arm = rbinom(300, 1, 0.5))
  data$y <- data$arm * ifelse(data$sex == "female", 2, -2) + rnorm(300)
  data
}

labelled_survey <- function(codes = c(male = 1, female = 2)) {
  transform(survey(), sex = coded(sex, codes))
}

test_that("labels name categories, however new rows store them", {
  for (codes in list(c(male = 1, female = 2), c(male = "M", female = "F"))) {
    fit <- welfare_policy(toy_study(labelled_survey(codes), y ~ sex))
    expect_setequal(tidy(fit)$rule, c("sex is male", "sex is female"))
    both <- c("female", "male")
    swapped <- coded(both, stats::setNames(rev(codes), names(codes)))
    stored <- list(both, factor(both), unname(codes[both]), coded(both, codes), swapped)
    for (sex in stored) expect_identical(chance(fit, list2DF(list(sex = sex))), c(1, 0))
    expect_refusal(chance(fit, data.frame(sex = c("male", "other"))), "never saw it take \"other\"")
  }
  from_text <- welfare_policy(toy_study(survey(), y ~ sex))
  expect_identical(chance(from_text, labelled_survey()), as.double(survey()$sex == "female"))
})

test_that("rules can ask for a code or a label", {
  study <- toy_study(labelled_survey(), y ~ sex)
  as_factor <- haven::as_factor
  rules <- list(
    ~ sex == 2, ~ sex == "female", ~ sex %in% c("female"), ~ as_factor(sex) != "male", ~ sex > 1,
    ~ haven::as_factor(sex) == "female", function(d) haven::as_factor(d$sex) == "female"
  )
  women <- as.double(survey()$sex == "female")
  for (rule in rules) {
    fit <- welfare_policy(study, finite_rules(rule = rule))
    for (data in list(labelled_survey(), survey(), labelled_survey(c(female = 1, male = 2)))) {
      expect_identical(chance(fit, data), women)
    }
    expect_identical(chance(fit, data.frame(sex = 2:1)), c(1, 0))
  }
  expect_refusal(chance(fit, data.frame(sex = coded("f", c(f = 1)))), "no code in `sex` for \"f\"")
  for (rule in list(~ sex == "Female", function(d) d$sex == "female")) {
    expect_refusal(policy_value(rule, study), "labels of `sex` are \"male\" and \"female\"")
  }
})

test_that("a scale with some labels stays a number, even in a batch that has only those", {
  pain <- haven::labelled(rep(0:10, 20), c(none = 0, worst = 10))
  fit <- welfare_policy(scored_study(data.frame(pain), rep(0:10, 20) - 4.5))
  expect_setequal(tidy(fit)$rule, c("pain <= 4", "pain > 4"))
  expect_identical(chance(fit, data.frame(pain = pain[c(1, 11)])), c(0, 1))
  tree <- search_tree(data.frame(pain), cbind(0, rep(0:10, 20) - 4.5), depth = 1)
  expect_equal(predict(tree, data.frame(pain = pain[c(1, 11)])), 1:2)
})

test_that("labels name the arms, which still answer to their codes", {
  data <- survey()
  expected <- policy_value(~ sex == "female", toy_study(data, y ~ sex), 0)
  names <- c("placebo", "drug")[data$arm + 1]
  for (codes in list(c(placebo = 0, drug = 1), c(placebo = 2, drug = 1))) {
    data$arm <- coded(names, codes)
    for (treated in list(1, "drug")) {
      study <- toy_study(data, y ~ sex, treated = treated)
      expect_equal(policy_value(~ sex == "female", study, "placebo"), expected)
      expect_equal(policy_value(~ sex == "female", study, codes[["placebo"]]), expected)
    }
    control <- codes[["placebo"]]
    expect_equal(policy_value(~ ifelse(sex == "female", 1, control), study, "placebo"), expected)
    expect_identical(levels(predict(welfare_policy(study), data)), c("placebo", "drug", "abstain"))
    old <- data.frame(sex = c("male", "female"), y = rnorm(100))
    estimate <- function(arm) coef(borrow_ate(study, cbind(old, arm = rep(arm, 100))))
    expect_identical(estimate(coded("placebo", codes)), estimate(control))
    expect_refusal(estimate(coded("drug", c(drug = control))), "only controls")
    expect_refusal(estimate(1), "only controls")
  }
})

test_that("an outcome labelled yes and no is 1 for yes, and declared codes are missing", {
  data <- survey()
  answer <- ifelse(data$y > 0, 1, 2)
  data$y <- haven::labelled_spss(replace(answer, 1, 9), c(Yes = 1, No = 2, Refused = 9), 9)
  study <- toy_study(data, y ~ sex, drop_missing = TRUE)
  expect_identical(complete_rows(study)$y, 2 - answer[-1])
  old <- data.frame(sex = "male", y = c(rep(1:2, 20), 7))
  expect_refusal(borrow_ate(study, old), "\"7\" in row 41")
})

test_that("labels that read as other codes are not taken for them", {
  codes <- c("1" = 0, "2" = 1)
  data <- data.frame(stage = haven::labelled(rep(0:1, each = 50), codes))
  study <- scored_study(data, rep(c(-1, 1), each = 50))
  for (rules in list(threshold_rules(), finite_rules(late = ~ stage == 1))) {
    fit <- welfare_policy(study, rules)
    for (stage in list(0:1, c("1", "2"))) expect_identical(chance(fit, data.frame(stage)), c(0, 1))
  }
})

test_databases("SQL reads the codes of a labelled column", function(con) {
  for (codes in list(c(male = 1, female = 2), c(male = "M", female = "F"))) {
    study <- toy_study(labelled_survey(codes), y ~ sex)
    new <- data.frame(sex = c(unname(codes), NA, if (is.numeric(codes)) 3 else "X"))
    for (rules in list(tree_rules(), linear_rules(), finite_rules(women = ~ sex == "female"))) {
      found <- expect_same_in_sql(con, welfare_policy(study, rules), new)
      expect_identical(found[1:2], c("0", "1"))
    }
  }
})

test_that("a map names the labels, and a policy learned on bare codes keeps its arms", {
  data <- labelled_survey()
  fit <- welfare_policy(toy_study(data, y ~ sex, treated = 0))
  expect_identical(map_axis(view_of_data(fit, data), "sex")$labels, c("male", "female"))
  data$arm <- haven::labelled(data$arm, c(placebo = 0, drug = 1))
  expect_refusal(policy_value(fit, toy_study(data, y ~ sex)), "other way round")
})
