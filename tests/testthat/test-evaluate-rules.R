step_trial <- function(n = 1000, seed = 1) {
  transform(toy_trial(n, seed), y = 2 * arm * sign(x1) + rnorm(n))
}

test_that("on new rows, each rule has the effect and the counts of the rows that meet it", {
  data <- step_trial(seed = 2)
  fit <- hand_policy(treat_if(cut_condition("x1", 0.3)), toy_study())
  values <- policy_value(fit, toy_study(data, scores = "ipw"), by_rule = TRUE)[-1, ]
  side <- data$x1 > 0.3
  expect_equal(cbind(values$n_control, values$n_treated), unclass(table(side, data$arm)),
    ignore_attr = TRUE
  )
  expect_equal(values$effect, as.vector(tapply((4 * data$arm - 2) * data$y, side, mean)))
  expect_identical(values$match, c(1, 1))
})

test_that("on the training study, real effects are found beside the fit's own rules", {
  study <- toy_study(step_trial())
  fit <- welfare_policy(study, threshold_rules())
  evidence <- summary(fit, study)$evidence
  rules <- evidence$rules[-1, ]
  truth <- ifelse(rules$action == "1", 2, -2)
  expect_identical(rules$rule, tidy(fit)$rule)
  expect_lt(max(abs(c(rules$effect.conf.low, rules$effect.conf.high) - truth)), 0.45)
  expect_gt(min(rules$match), 0.97)
  expect_identical(sum(rules$n_control, rules$n_treated), 1000L)
  expect_lt(max(abs(unlist(evidence$gain[c("conf.low", "conf.high")]) - 1)), 0.35)
})

test_that("on pure noise, neither a rule's effect nor the gain over the best arm is flattered", {
  found <- lapply(1:40, function(seed) {
    study <- toy_study(transform(toy_trial(300, seed), y = rnorm(300)), scores = "ipw")
    summary(welfare_policy(study, regularize = FALSE), study)$evidence
  })
  rules <- do.call(rbind, lapply(found, function(evidence) evidence$rules[-1, ]))
  rules <- rules[rules$share > 0, ]
  towards <- ifelse(rules$action == "1", 1, -1)
  expect_gt(nrow(rules), 120)
  expect_lt(mean(towards * rules$effect), 0.08) # the rows that chose the rules give about 0.6
  expect_lte(mean(rules$effect.conf.low > 0 | rules$effect.conf.high < 0), 0.05)
  gains <- do.call(rbind, lapply(found, `[[`, "gain"))
  expect_lte(sum(gains$conf.low > 0), 1)
  expect_lt(mean(gains$conf.high - gains$conf.low), 0.6)
})

test_that("the best single arm is the better of the two, in either direction", {
  data <- transform(step_trial(seed = 2), y = y + 0.5 * arm)
  fit <- hand_policy(treat_if(cut_condition("x1", 0)), toy_study())
  for (maximize in c(TRUE, FALSE)) {
    study <- toy_study(data, maximize = maximize)
    gain <- summary(fit, study)$evidence$gain
    expect_identical(gain$arm, if (maximize) "1" else "0")
    expect_equal(gain[2:5], policy_value(fit, study, baseline = gain$arm)[1:4])
    verdict <- if (maximize) "alone does better than" else "better than either arm"
    expect_match(describe_gain_over_arm(summary(fit, study)$evidence, fit), verdict)
  }
})

test_that("a rule that no refit makes, and a decision that only refits make, are both reported", {
  study <- toy_study(step_trial())
  fit <- welfare_policy(study, threshold_rules())
  fit$rule <- branch(fit$rule$condition, leaf(abstain), leaf(to_treated))
  values <- policy_value(fit, study, by_rule = TRUE)
  expect_identical(as.character(values$action[-1]), c("abstain", "1", "0"))
  expect_identical(is.na(values$effect), c(FALSE, TRUE, FALSE, FALSE))
  expect_equal(sum(values$share[-1]), 1)
  expect_output(print(summary(fit, study)), "not stable: no estimate.*chosen only in refits")
  withr::local_pdf(NULL)
  expect_silent(print(plot(values)))
  expect_silent(print(plot(fit, study = study)))
})

test_that("the plots draw the table's numbers", {
  study <- toy_study(step_trial())
  fit <- welfare_policy(study, threshold_rules())
  values <- policy_value(fit, study, by_rule = TRUE)
  lines <- ggplot2::layer_data(plot(values), 2)
  expect_equal(c(lines$xmin, lines$xmax), c(values$effect.conf.low, values$effect.conf.high))
  tree <- plot(fit, study = study)
  shown <- sub(" .*", "", utils::tail(ggplot2::layer_data(tree, 2)$label, 2))
  expect_equal(as.double(shown), round(values$effect[-1], 2))
  expect_match(gsub("\n", " ", tree$labels$caption), "better than either arm")
  expect_refusal(plot(fit, "map", study = study), "are for")
  expect_refusal(summary(fit, step_trial()), "policy_study")
})

test_that("the evidence for a policy with no split is the average effect", {
  study <- toy_study(transform(toy_trial(), y = rnorm(400) + arm))
  evidence <- summary(welfare_policy(study), study)$evidence
  expect_equal(evidence$rules$effect, rep(policy_value(1, study, 0)$estimate, 2))
  expect_identical(evidence$gain[1:2], data.frame(arm = "1", estimate = 0))
})

test_that("a rule that the refits do not find is shown with no estimate", {
  study <- toy_study(transform(toy_trial(), y = rnorm(400)))
  report <- summary(welfare_policy(study, regularize = FALSE), study)
  rules <- report$evidence$rules[-1, ]
  expect_true(any(rules$match < 0.5))
  shown <- gregexpr("not stable: no estimate", printed(report))[[1]]
  expect_length(shown, sum(rules$match < 0.5 & rules$rule != unmatched_label))
})

test_that("evidence from another study is introduced as such", {
  data <- step_trial()
  fit <- welfare_policy(toy_study(data))
  expect_false(grepl("another study", printed(summary(fit, toy_study(data)))))
  expect_match(printed(summary(fit, toy_study(data, cost = 0.3))), "another study.*costs 0.3")
  expect_refusal(policy_value(fit, toy_study(data, y ~ x1)), "needs `site` and `x2`")
})
