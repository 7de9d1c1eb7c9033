test_that("a report leaves out rules that no row meets, and rounds no share to none or all", {
  study <- hand_study(data.frame(x = sqrt(1:4000)))
  rule <- branch(cut_condition("x", 1), leaf(to_treated), branch(
    cut_condition("x", 99), leaf(to_control), leaf(abstain)
  ))
  fit <- hand_policy(rule, study)
  report <- paste(capture.output(print(fit)), collapse = "\n")
  expect_match(report, "<0.1%  x <= 1\n.*>99.9%  1 < x <= 99\n.*1 more rule,")
  expect_false(grepl("Abstain|0\\.0%", report))
  expect_identical(tidy(fit)$rule[3], "x > 99")
})

test_that("a report names the one of a list of rules that was chosen", {
  rules <- finite_rules(none = ~FALSE, low = ~ x1 < 0, high = function(d) d$x1 > 0)
  fit <- unserialize(serialize(welfare_policy(toy_study(), rules), NULL))
  expect_output(print(fit), "rule named \"high\"")
  expect_output(print(summary(welfare_policy(toy_study(cost = 9), rules))), "rule named \"none\"")
})

test_that("a long list of cells is cut short", {
  study <- hand_study(data.frame(x = rep(1:40, 2)))
  rules <- tidy(hand_policy(treat_if(cells_condition(list(x = 30:1))), study))$rule
  expect_identical(rules[1], "(x) in {(1), (2), (3), (4), (5), (6), (7), (8), ... 22 more}")
})

test_that("a 0/1 covariate reads as yes or no, and a cut has the decimals that were recorded", {
  study <- hand_study(data.frame(smoker = c(0, 1, 1, 0), dose = c(1.1, 1.2, 1.3, 1.2), n = 0:11))
  labels <- function(test) tidy(hand_policy(treat_if(test), study))$rule
  expect_identical(labels(cut_condition("smoker", 0)), c("smoker is no", "smoker is yes"))
  expect_identical(
    labels(cut_condition("smoker", 1, strict = TRUE)), c("smoker is no", "smoker is yes")
  )
  expect_identical(labels(cut_condition("smoker", 5))[1], "smoker <= 5")
  expect_identical(labels(cut_condition("n", 0))[1], "n <= 0")
  expect_identical(labels(cut_condition("dose", 1.25)), c("dose <= 1.2", "dose > 1.2"))
  expect_identical(labels(cut_condition("dose", 1.25, strict = TRUE))[1], "dose < 1.25")
})

test_that("a learned cut is the shortest that parts the rows which reach it, and a user's stays", {
  data <- data.frame(g = rep(c("a", "b"), each = 6), x = c(11, 1873, 2140, 2065, 2066, 2067))
  data$x[4:6] <- c(5, 7, 3000)
  study <- hand_study(data)
  rule <- branch(
    levels_condition("g", "a", "b"), treat_if(cut_condition("x", 2066)), leaf(to_control)
  )
  fit <- hand_policy(rule, study)
  expect_identical(tidy(fit)$rule[1], "g is a and x <= 2000")
  expect_identical(chance(fit, data), as.double(data$g == "a" & data$x <= 2066))
  own <- welfare_policy(study, finite_rules(mine = ~ x <= 1066))
  expect_identical(tidy(own)$rule[1], "x <= 1066")
})

test_that("arms with names are called by them", {
  names_of <- function(arms) {
    data <- data.frame(x = sqrt(1:20), y = sin(1:20), given = arms)
    study <- policy_study(y ~ x, data, "given", arms[2], propensity = 0.5)
    vapply(arm_decision(0:1), decision_name, character(1), hand_policy(leaf(to_treated), study))
  }
  expect_identical(names_of(c("ZDV", "ddI")), c("Assign to ZDV", "Assign to ddI"))
  expect_identical(names_of(c(1, 3)), c("Assign to given = 1", "Assign to given = 3"))
  expect_identical(names_of(c("No", "Yes")), c("Do not treat (given = No)", "Treat (given = Yes)"))
})
