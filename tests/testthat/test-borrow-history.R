test_that("scale() keeps the study's centre, and other outcomes of many rows are refused", {
  set.seed(1)
  case <- borrow_case(shift = function(data) 3)
  fit <- function(formula) borrow_ate(borrow_study(case$data, formula), case$historical)
  shift <- glance(fit(y ~ age))$shift
  expect_equal(glance(fit(scale(y) ~ age))$shift, shift / sd(case$data$y), tolerance = 1e-4)
  formulas <- c(
    y > median(y) ~ age, rank(y) ~ age, y / max(y) ~ age, -scale(y) ~ age,
    pmin(y, quantile(y, 0.95)) ~ age
  )
  for (formula in formulas) expect_error(fit(formula), "depends on the other rows")
  expect_equal(glance(fit(y - dose + dose ~ age))$shift, shift)
})

test_that("the outcome's labels must be the study's, wherever that matters", {
  set.seed(2)
  case <- borrow_case()
  label <- function(data, labels) transform(data, status = labels[1 + (y > 5)])
  report <- function(labels, formula = status == "died" ~ age) {
    study <- borrow_study(label(case$data, c("alive", "died")), formula)
    tidy(borrow_ate(study, label(case$historical, labels)))
  }
  plain <- report(c("alive", "died"))
  for (labels in list(c("alive", "Died"), factor(c("alive", "died ")), c("A", "D"), 0:1)) {
    expect_error(report(labels), "same labels")
  }
  expect_equal(report(c("ALIVE", "DIED"), tolower(status) == "died" ~ age), plain)
  expect_warning(report(c("alive", "dead")), "0 in every historical row")
  rare <- data.frame(treat = 0:1, y = c(1, 1, rep(0, 98)))
  expect_no_warning(borrow_ate(borrow_study(rare, y ~ 1), data.frame(y = rep(0, 200))))
})

test_that("the experiment's own rows are refused in either arm, but chance matches are not", {
  set.seed(3)
  case <- borrow_case()
  own <- split(case$data, case$data$treat)
  attempt <- function(...) borrow_ate(case$study, subset(rbind(...), select = -treat))
  expect_error(attempt(own[["0"]][-1, ]), "59 rows of the arm \"0\"")
  expect_error(attempt(case$historical, own[["0"]][1:10, ]), "10 rows of the arm \"0\"")
  expect_error(attempt(case$historical, own[["1"]]), "60 rows of the arm \"1\"")
  expect_error(attempt(case$data), "count twice")
  for (spread in c(1, 30, 300, 3000)) {
    for (old in c(60, 3000)) {
      counts <- function(n) data.frame(treat = 0:1, y = round(rnorm(n, sd = spread)))
      expect_no_error(borrow_ate(borrow_study(counts(120), y ~ 1), counts(old)["y"]))
    }
  }
})

test_that("clusters and weights given as vectors are found in the history", {
  set.seed(4)
  case <- borrow_case()
  widen <- function(data) transform(data, w = exp(dose), id = seq_along(y) %/% 5)
  data <- widen(case$data)
  report <- function(...) tidy(borrow_ate(borrow_study(data, ...), widen(case$historical), "mve"))
  expect_equal(report(weights = data$w, cluster = data$id), report(weights = "w", cluster = "id"))
  expect_warning(report(cluster = factor(data$id)), "`cluster` matches no single column")
})

test_that("no method ignores an argument", {
  set.seed(5)
  case <- borrow_case()
  fit <- borrow_ate(case$study, case$historical)
  bounded <- borrow_ate(case$study, case$historical, max_bias = 0)
  expect_equal(tidy(fit, max_bias = 0, conf.int = TRUE), tidy(bounded))
  for (method in c(coef, vcov, glance, summary, print, plot)) {
    expect_error(method(fit, max_bias = 0), "`max_bias` cannot be used", class = "safepolicy_error")
  }
  expect_refusal(confint(fit, 0.9), "`parm` must be")
  for (parm in list(1, "ate")) expect_identical(confint(fit, parm), confint(fit))
  expect_error(tidy(fit, level = 0.9), "`level` cannot be used")
  expect_error(simulate_borrowing(list, 0, foo = 1), "`foo`", class = "safepolicy_error")
})
