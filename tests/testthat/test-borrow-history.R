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
  expect_equal(report(weights = ~w, cluster = ~id), report(weights = "w", cluster = "id"))
  expect_refusal(report(cluster = factor(data$id)), "`cluster` matches no single column")
})

test_that("a history without the study's clusters or weights must be said to have none", {
  set.seed(6)
  case <- borrow_case()
  data <- transform(case$data, w = exp(dose), id = seq_along(y) %/% 5)
  study <- borrow_study(data, weights = "w", cluster = "id")
  old <- case$historical
  report <- function(...) tidy(borrow_ate(study, ..., method = "mve"))
  expect_refusal(report(old, cluster = FALSE), "lacks `w`.*weights = FALSE")
  expect_refusal(report(old, weights = FALSE), "lacks `id`.*cluster = FALSE")
  spelt_out <- transform(old, w = 1, id = seq_along(y))
  expect_equal(report(old, weights = FALSE, cluster = FALSE), report(spelt_out), tolerance = 0.02)
  expect_equal(report(spelt_out, cluster = ~site), report(spelt_out, cluster = old$site))
  two <- tryCatch(report(transform(spelt_out, id = 1:2)), error = conditionMessage)
  expect_match(two, "600 rows are in 2 clusters")
  expect_no_match(two, "10 rows")
})

test_that("a bound on the shift cannot exceed the range of a yes/no outcome", {
  set.seed(7)
  case <- borrow_case(formula = y > 5 ~ age)
  attempt <- function(bound) borrow_ate(case$study, case$historical, max_bias = bound)
  expect_refusal(attempt(5), "`max_bias` is 5.*0.05")
  fit <- attempt(0.05)
  expect_refusal(confint(fit, max_bias = 5), "`max_bias` is 5")
  expect_refusal(tidy(fit, max_bias = 5), "`max_bias` is 5")
  expect_identical(confint(fit, max_bias = Inf), confint(attempt(Inf)))
  design <- function() list(study = case$study, historical = case$historical, effect = 0)
  expect_refusal(simulate_borrowing(design, 0, max_bias = c(0.1, 5), runs = 2), "`max_bias` is 5")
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

test_that("the rows that stand for a large history do not depend on its order", {
  set.seed(1)
  data <- borrow_rows(200, rep(0:1, 100))
  historical <- transform(borrow_rows(210000, 0), y = y + (age > 55), home = rep(1:70000, 3))
  study <- borrow_study(data, y ~ age, learner = "linear")
  for (cluster in list(NULL, "home")) {
    borrow <- function(rows) tidy(borrow_ate(study, historical[rows, ], cluster = cluster))
    expect_equal(borrow(sample(210000)), borrow(1:210000), tolerance = 1e-6)
  }
})
