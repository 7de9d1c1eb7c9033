test_that("a report leaves out rules that no row meets, and rounds no share to none or all", {
  study <- hand_study(data.frame(x = sqrt(1:4000)))
  rule <- branch(test_cut("x", 1), leaf(1), branch(test_cut("x", 99), leaf(0), leaf(abstain)))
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
  rules <- tidy(hand_policy(treat_if(test_cells(list(x = 30:1))), study))$rule
  expect_identical(rules[1], "(x) in {(1), (2), (3), (4), (5), (6), (7), (8), ... 22 more}")
})
