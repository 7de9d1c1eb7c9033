test_that("with no covariates the end points are differences in means", {
  set.seed(1)
  case <- borrow_case(n = 200, formula = y ~ 1)
  means <- tapply(case$data$y, case$data$treat, mean)
  edo <- borrow_ate(case$study, method = "edo")
  welch <- t.test(y ~ I(1 - treat), case$data)
  expect_equal(coef(edo)[[1]], means[["1"]] - means[["0"]])
  expect_equal(c(confint(edo)), c(welch$conf.int), tolerance = 0.03)
  hdb <- borrow_ate(case$study, case$historical, "hdb")
  expect_equal(coef(hdb)[[1]], means[["1"]] - mean(case$historical$y))
})

test_that("the estimate follows the outcome's units, sign and cost", {
  set.seed(2)
  case <- borrow_case()
  report <- function(scale = 1, add = 0, ...) {
    move <- function(data) transform(data, y = scale * y + add)
    unlist(tidy(borrow_ate(borrow_study(move(case$data), ...), move(case$historical)))[-1])
  }
  plain <- report()
  expect_equal(report(maximize = FALSE), plain)
  expect_equal(report(scale = 1e9) / 1e9, plain, tolerance = 1e-4)
  expect_equal(report(add = 1e9), plain, tolerance = 1e-4)
  expect_equal(report(cost = 0.3), plain - 0.3 * c(1, 0, 1, 1))
  expect_equal(report(cost = 0.3, maximize = FALSE), plain + 0.3 * c(1, 0, 1, 1))
})

test_that("prognostic adjustment shortens the interval under any shift", {
  set.seed(3)
  curve <- function(data) transform(data, y = y + 8 * sin(age / 3) + 8 * cos(9 * dose))
  study <- borrow_study(curve(borrow_rows(80, 0:1)))
  historical <- transform(curve(borrow_rows(3000, 0)), y = y + 100)
  width <- function(...) diff(c(confint(borrow_ate(study, historical, ...))))
  expect_lt(width(), 0.6 * width(prognostic = FALSE))
})

test_that("a huge experiment skips prognostic adjustment, unless its clusters are few", {
  set.seed(11)
  data <- transform(borrow_rows(200002, 0:1), id = seq_along(y) %% 40)
  methods <- function(...) {
    study <- borrow_study(data, y ~ age, learner = "linear", ...)
    summary(borrow_ate(study, borrow_rows(100, 0), cluster = FALSE))$estimates$method
  }
  expect_identical(setdiff(methods(cluster = "id"), methods()), "adjusted")
})

test_that("scores made elsewhere and other learners are used", {
  set.seed(4)
  case <- borrow_case()
  scores <- with(case$data, cbind(2 * (1 - treat) * y, 2 * treat * y))
  given <- borrow_study(case$data, scores = scores)
  expect_equal(coef(borrow_ate(given, method = "edo"))[[1]], mean(scores[, 2] - scores[, 1]))
  expect_gt(glance(borrow_ate(given, case$historical))$borrowed, 0)
  centred <- borrow_study(case$data, scores = scores - scores[, 1])
  expect_error(borrow_ate(centred, case$historical), "uncentred")
  average <- function(x, y, weights) function(x) rep(mean(y), nrow(x))
  fit <- borrow_ate(borrow_study(case$data, learner = average), case$historical)
  expect_false(any(rapply(unclass(fit), is.function)))
})

test_that("treated rows, absent columns and missing outcomes in the history are refused", {
  set.seed(5)
  case <- borrow_case()
  old <- case$historical
  attempt <- function(data, ...) borrow_ate(case$study, data, ...)
  expect_error(attempt(transform(old, treat = seq_along(y) == 7)), "only controls.*row 7")
  expect_error(attempt(old[c("y", "age")]), "lacks the columns.*dose.*site")
  expect_error(attempt(old[0, ]), "no rows")
  expect_error(attempt(old[1:5, ]), "at least 10")
  expect_error(attempt(as.matrix(old)), "historical.*data frame")
  expect_error(attempt(transform(old, age = as.character(age))), "age")
  expect_error(attempt(transform(old, y = replace(y, 3, Inf))), "row 3")
  expect_error(attempt(transform(old, y = replace(y, 3, NA))), "drop_missing")
  expect_error(borrow_ate(case$study), "historical")
  expect_error(attempt(old, max_bias = -1), "max_bias")
  expect_error(attempt(old, method = "best"), "pessimistic")
})

test_that("the history's storage, level order and idle rows do not matter", {
  set.seed(6)
  case <- borrow_case()
  old <- case$historical
  report <- function(data, ...) tidy(borrow_ate(case$study, data, ...))
  plain <- report(old)
  reordered <- c("west", "east", "south", "north")
  expect_equal(report(transform(old, site = factor(site, reordered))), plain)
  expect_equal(report(rev(old[names(old) != "treat"])), plain)
  expect_equal(report(rbind(old, NA)), plain)
  expect_equal(report(rbind(old, transform(old[1:9, ], y = NA)), drop_missing = TRUE), plain)
  expect_equal(report(rbind(old, transform(old, y = 99)), weights = rep(1:0, each = 600)), plain)
  expect_equal(report(rbind(old, transform(old, site = "east", y = 99))), plain)
})

test_that("historical weights and clusters are respected, under the study's names", {
  set.seed(7)
  case <- borrow_case(formula = y ~ 1)
  old <- transform(case$historical, w = exp(age / 20), id = seq_along(y))
  data <- transform(case$data, w = 1, id = seq_along(y))
  study <- borrow_study(data, y ~ 1, weights = "w", cluster = "id")
  fit <- borrow_ate(study, old, "hdb")
  treated_mean <- with(case$data, mean(y[treat == 1]))
  expect_equal(coef(fit)[[1]], treated_mean - weighted.mean(old$y, old$w), tolerance = 0.01)
  copied <- borrow_ate(study, old[rep(1:600, 5), ], "hdb")
  expect_equal(vcov(copied)[[1]] / vcov(fit)[[1]], 1, tolerance = 0.02)
  expect_match(printed_text(borrow_ate(study, old, cluster = "site")), "in 3 clusters")
  expect_error(borrow_ate(study, old, cluster = old$age > 50), "3 clusters or more")
  unclustered <- borrow_ate(study, case$historical, weights = FALSE, cluster = FALSE)
  expect_match(printed_text(unclustered), "taken as independent")
})

test_that("nothing is borrowed where the history has no counterpart", {
  set.seed(8)
  case <- borrow_case(n = 300, old = 2000)
  case$data$dose[1:20] <- NA
  study <- borrow_study(case$data)
  old <- subset(case$historical, site != "west" & age < 55)
  fit <- borrow_ate(study, old, "mve")
  absent <- with(case$data, site == "west" | age > 57 | is.na(dose))
  expect_true(all(predict(fit, case$data)[absent] == 1))
  expect_lt(mean(predict(fit, case$data)[!absent]), 0.5)
  expect_match(printed_text(borrow_ate(study, old, "hdb")), "extrapolates")

  apart <- transform(old, age = age + 500)
  expect_warning(fit <- borrow_ate(study, apart), "differ most in `age`")
  expect_equal(tidy(fit), tidy(borrow_ate(study, method = "edo")))
  expect_match(printed_text(summary(fit)), "Shift: unknown")
  expect_error(borrow_ate(study, apart, "hdb"), "too few to borrow")
})

test_that("calibration balances the covariates exactly", {
  set.seed(9)
  x <- matrix(rnorm(600), 200)
  target_x <- matrix(rnorm(150, 0.5), 50)
  features <- lapply(list(x, target_x), new_features, new_scaler(target_x))
  mass <- calibrate(runif(200), features[[1]], rep(0.01, 50), features[[2]])
  expect_equal(c(sum(mass), colSums(mass * x)), 0.5 * c(1, colMeans(target_x)), tolerance = 1e-3)
})

test_that("degenerate covariates and outcomes give finite reports", {
  set.seed(10)
  widen <- function(data) {
    cbind(data, one = 1, twin = 2 * data$age, z = matrix(rnorm(nrow(data) * 30), nrow(data)))
  }
  case <- borrow_case(n = 24, old = 25)
  exact <- function(data) transform(data, y = age + treat)
  fits <- list(
    borrow_ate(borrow_study(widen(case$data), y ~ .), widen(case$historical)),
    suppressWarnings(borrow_ate(case$study, transform(case$historical, y = 3))),
    borrow_ate(borrow_study(exact(case$data), learner = "linear"), exact(case$historical))
  )
  for (fit in fits) {
    expect_true(all(is.finite(as.matrix(summary(fit)$estimates[3:6]))))
    expect_false(grepl("NaN|NA", printed_text(summary(fit))))
  }
})

test_that("the NSW estimate stays with the experiment, far from the naive comparison", {
  skip_if_not_installed("causaldata")
  nsw <- policy_study(re78 ~ age + educ + black + hisp + marr + nodegree + re74 + re75,
    data = causaldata::nsw_mixtape, treatment = "treat", propensity = 185 / 445
  )
  report <- summary(borrow_ate(nsw, causaldata::cps_mixtape))
  expect_lt(abs(coef(report$fit) - 1794), 300)
  expect_gt(max(abs(report$balance$before)), 2)
  expect_lt(max(abs(report$balance$after)), 0.25)
})

test_that("a far code in a covariate hides no difference between the samples", {
  set.seed(11)
  rows <- function(n, centre) {
    x <- replace(rnorm(n, centre), seq_len(n / 10), 999999)
    data.frame(x = x, treat = 0:1, y = 3 * x * (x < 100) + rnorm(n, sd = 0.3))
  }
  data <- rows(600, 0)
  history <- rows(3000, 0.7)[c("x", "y")]
  fit <- borrow_ate(policy_study(y ~ x, data, "treat", propensity = 0.5), history, max_bias = 0)
  expect_lt(max(abs(confint(fit))), 0.1)
  balance <- summary(fit)$balance
  expect_identical(balance$covariate, "x")
  expect_equal(c(balance$experiment, balance$historical), c(mean(data$x), mean(history$x)))
})
