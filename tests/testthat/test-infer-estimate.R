test_that("an estimate is the weighted mean of a contrast of hand-made doubly robust scores", {
  set.seed(1)
  data <- data.frame(arm = rbinom(300, 1, 0.7), y = rnorm(300), fold = 1:3, w = runif(300, 1, 2))
  study <- toy_study(data, y ~ 1, 0.7, folds = "fold", weights = "w", cost = 0.2, maximize = FALSE)
  by_hand <- vapply(0:1, function(arm) {
    fitted <- vapply(data$fold, function(fold) {
      weighted.mean(data$y, data$w * (data$fold != fold & data$arm == arm))
    }, numeric(1))
    -(fitted + (data$arm == arm) * (data$y - fitted) / c(0.3, 0.7)[arm + 1]) - 0.2 * arm
  }, numeric(300))
  scores <- study_scores(study)
  expect_equal(scores$value, by_hand)
  contrast <- decision_matrix(sample(all_decisions, 300, replace = TRUE))
  values <- rowSums(contrast * by_hand)
  expect_equal(estimate(study, scores, contrast)$estimate, weighted.mean(values, data$w))
})

test_that("a value, a certificate and a borrowed effect share one estimate", {
  study <- toy_study(transform(toy_trial(), y = exp(y)))
  value <- policy_value(1, study, baseline = 0)
  certificate <- glance(safe_policy(study, 0, finite_rules(all = ~TRUE)))
  own <- borrow_ate(study, method = "edo")
  expect_equal(c(certificate$estimate, coef(own)[[1]]), rep(value$estimate, 2))
  expect_equal(c(confint(own)), c(value$conf.low, value$conf.high))
})

test_that("a gain is positive for the better rule, whichever way the outcome runs", {
  study <- toy_study(transform(toy_trial(), y = rnorm(400) - arm), maximize = FALSE)
  change <- policy_value(1, study, baseline = 0)
  expect_identical(change$estimand, "change")
  expect_lt(change$conf.high, 0)
  expect_equal(glance(safe_policy(study, 0))$estimate, -change$estimate)
})

test_that("a decision is a set of arms, among which abstention draws evenly", {
  expect_equal(
    decision_matrix(c(arm_decision(2), bitwOr(arm_decision(0), arm_decision(1))), arms = 3),
    rbind(c(0, 0, 1), c(0.5, 0.5, 0))
  )
  expect_error(new_policy(leaf(0.5), list()), "all_decisions")
})

test_that("cross-validation is the same on any plan, and leaves the random stream alone", {
  study <- toy_study()
  fit <- welfare_policy(study)
  stream <- .Random.seed
  value <- policy_value(fit, study)
  expect_identical(.Random.seed, stream)
  old <- future::plan("multisession", workers = 2)
  withr::defer(future::plan(old))
  expect_identical(policy_value(fit, study), value)
})
