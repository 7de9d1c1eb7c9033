sites <- data.frame(site = rep(c("a", "b", "c", "d"), 50), dose = rep(1:50, each = 4))
by_site <- ifelse(sites$site %in% c("a", "c"), 1, -1)

test_that("sets of levels are found, printed and matched by label", {
  fit <- welfare_policy(scored_study(sites, by_site))
  expect_setequal(tidy(fit)$rule, c("site in {a, c}", "site in {b, d}"))
  new <- data.frame(extra = 1, site = factor(c("d", "a"), c("d", "z", "a")))
  expect_identical(predict(fit, new), factor(c("0", "1"), c("0", "1", "abstain")))
  expect_identical(chance(fit, new[0, ]), numeric())
  expect_identical(chance(fit, new[2, ]), 1)
})

test_that("ordered factors split in order", {
  ordered <- transform(sites, site = ordered(site, c("d", "a", "b", "c")))
  study <- scored_study(ordered[1], by_site + (sites$site == "b") / 2)
  fit <- welfare_policy(study, threshold_rules())
  expect_setequal(tidy(fit)$rule, c("site is d", "site in {a, b, c}"))
})

test_that("missing values go where training sends them, and the rules say so", {
  sites$dose[1:40] <- NA
  fit <- welfare_policy(scored_study(sites, ifelse(is.na(sites$dose) | sites$dose > 30, 1, -1)))
  expect_setequal(tidy(fit)$rule, c("dose <= 30", "dose > 30 or missing"))
  expect_identical(chance(fit, data.frame(dose = NA)), 1)
})

test_that("what training never saw is an error or an abstention, never a guess", {
  study <- scored_study(sites, by_site)
  new <- data.frame(site = c("a", "e", NA))
  expect_refusal(predict(welfare_policy(study), new), "`site`.*\"e\".*row 2")
  expect_refusal(predict(welfare_policy(study), new[-2, , drop = FALSE]), "never saw it missing")
  expect_identical(chance(abstaining_policy(study, bonus = 0.1), new), c(1, 0.5, 0.5))
})

test_that("an absent column is an error even if the workspace has that name", {
  dose <- 1:3
  rules <- list(threshold_rules(), finite_rules(f = function(d) with(d, dose > 20)))
  for (class in rules) {
    fit <- welfare_policy(scored_study(sites, sites$dose - 20.5), class)
    expect_refusal(predict(fit, data.frame(site = rep("a", 3))), "dose")
  }
  fit <- welfare_policy(scored_study(sites, sites$dose - 20.5))
  expect_refusal(predict(fit, data.frame(dose = "12")), "`dose`.*numeric")
  expect_error(predict(fit, sites, kind = "probability"), "kind")
})

test_that("users' rules see new columns as they were stored in training", {
  data <- transform(sites, site = ordered(site, c("d", "c", "b", "a")))
  data$wait <- as.difftime(data$dose, units = "mins")
  study <- scored_study(data, rep(1, 200))
  new <- data.frame(site = c("a", "d"), dose = "7", wait = as.difftime(1:0, units = "hours"))
  rules <- list(~ site >= "b", ~ as.integer(site) > 2, function(d) d$site >= "b", ~ wait > 30)
  for (rule in rules) {
    expect_identical(chance(welfare_policy(study, finite_rules(rule = rule)), new), c(1, 0))
  }
  fit <- welfare_policy(study, finite_rules(rule = ~ dose < 60 & dose > 2))
  expect_refusal(predict(fit, new), "`dose`.*numeric")
})

test_that("a covariate that the rules exclude is never used", {
  study <- toy_study(formula = y ~ exp(x1) + I(x1 > 0) + x2)
  picked <- function(covariates) rule_names(tree_rules(covariates), study$x)
  expect_identical(picked(~ . - x1), "x2")
  expect_identical(picked(~ . - exp(x1)), c("I(x1 > 0)", "x2"))
  expect_identical(picked(~1), character())
  expect_refusal(picked(~ . - X1), "removes `X1`")
})

test_that("awkward names, dates and transformed terms keep the user's spelling", {
  data <- data.frame(1:200 + 0.25, as.Date("2020-01-01") + 200:1 %% 20, 0:1, sin(1:200))
  names(data) <- c("\u00e2ge `a` b", "seen on", "arm", "y")
  fit_to <- function(formula, effect) {
    welfare_policy(policy_study(formula, data, "arm", propensity = 0.5, scores = cbind(0, effect)))
  }
  expect_match(tidy(fit_to(y ~ . - `seen on`, 1:200 - 50.5))$rule, "\u00e2ge `a` b [<=>]+ 51")
  dated <- fit_to(y ~ `seen on`, ifelse(data[[2]] > as.Date("2020-01-10"), 1, -1))
  expect_match(tidy(dated)$rule, "seen on [<=>]+ 2020-01-10")
  names(data)[1] <- "age"
  for (formula in list(y ~ log(age), y ~ scale(age))) {
    fit <- fit_to(formula, 1:200 - 50.5)
    expect_match(tidy(fit)$rule, deparse(formula[[3]]), fixed = TRUE)
    expect_identical(chance(fit, data.frame(age = 50:51 + 0.25)), c(0, 1))
  }
})

test_that("abstentions can be resolved by a baseline or a coin", {
  fit <- abstaining_policy(scored_study(sites, sites$dose - 25.5), bonus = 5, regularize = FALSE)
  expect_identical(chance(fit, sites), c(0, 0.5, 1)[cut(sites$dose, c(0, 15, 35, 50))])
  open <- chance(fit, sites) == 0.5
  resolved <- function(how) predict(fit, sites, "probability", resolve = how)
  expect_identical(resolved(~ site == "a")[open], as.numeric(sites$site[open] == "a"))
  expect_identical(resolved(0), floor(chance(fit, sites)))
  set.seed(1)
  coin <- resolved("coin")
  expect_setequal(coin[open], 0:1)
  expect_identical(coin[!open], chance(fit, sites)[!open])
})
