skip_if_not_installed("RSQLite")

test_that("a single leaf is a valid expression", {
  study <- hand_study(data.frame(x = sqrt(1:30)))
  expect_identical(sql_predictions(hand_policy(leaf(1), study), data.frame(z = 1:2)), c("1", "1"))
})

test_that("cuts between close numbers put every row on R's side", {
  set.seed(1)
  lows <- c(1000002, 0.1, 0.3, -1 / 3, 2^53, 1 - 2^-53, 1e-30, 1e40, rnorm(25) * 10^(-12:12))
  for (low in lows) {
    step <- if (low == 1000002) 1 else 2^(floor(log2(abs(low)) - 1e-15) - 52)
    data <- data.frame(x = rep(low + step * (-2:3), 2))
    study <- hand_study(data)
    test <- split_test(study$x, "x", low, min(data$x[data$x > low]), NULL, TRUE)
    found <- sql_predictions(hand_policy(treat_if(test), study), data)
    expect_identical(found == "1", data$x <= low)
  }
})

test_that("awkward names and levels stay text", {
  levels <- c("O'Neil", "a\"b", "x -- y", "back\\", "Z\u00fcrich", "50%s", "NULL", "'); --", "?")
  data <- data.frame(rep(levels, 4), sqrt(1:36))
  for (names in list(c("it's \"a\" -- b", "%s `t`"), c("select", "\u00e2ge\\"))) {
    names(data) <- names
    rule <- branch(
      test_levels(names[1], levels[1:5], levels[6:9]), treat_if(test_cut(names[2], 3)), leaf(0)
    )
    fit <- hand_policy(rule, hand_study(data))
    fit$study$labels <- c("don't", "-- go\\")
    expect_setequal(expect_same_in_sql(fit, data), fit$study$labels)
  }
})

test_that("undecided rows follow the fallback, and are NULL without one", {
  study <- hand_study(data.frame(g = rep(c("a", "b", "c"), 10), x = sqrt(1:30), z = sqrt(30:1)))
  rule <- branch(test_cut("x", 3), treat_if(test_levels("g", "a", c("b", "c"))), leaf(0))
  new <- expand.grid(g = c("a", "b", "new", "A", "", " ", NA), x = c(1, 5, NA), z = c(1, 5, NA))
  baseline <- treat_if(test_cut("z", 3))
  fallbacks <- list(NULL, baseline, leaf(abstain), c(baseline, list(fallback = leaf(abstain))))
  stops <- vapply(fallbacks, function(fallback) {
    anyNA(expect_same_in_sql(hand_policy(rule, study, fallback), new))
  }, logical(1))
  expect_identical(stops, c(TRUE, TRUE, FALSE, FALSE))
})

test_that("missing values and blanks go where training sent them", {
  data <- expand.grid(g = c("a", "b", "", "  ", NA), x = c(1.5, 5, NA), stringsAsFactors = FALSE)
  study <- hand_study(data)
  for (side in c(TRUE, FALSE)) {
    observed <- test_cut("x", Inf, FALSE)
    for (test in list(test_levels("g", "a", "b", side), test_cut("x", 2, side), observed)) {
      expect_false(anyNA(expect_same_in_sql(hand_policy(treat_if(test), study), data)))
    }
  }
})

test_that("infinite numbers and text in place of numbers get NULL", {
  study <- hand_study(data.frame(x = sqrt(1:30), flag = c(TRUE, FALSE, TRUE)))
  as_text <- data.frame(x = c("0.5", "", "12 kg"), flag = c("TRUE", "yes", ""))
  fit <- hand_policy(treat_if(test_cut("x", 3)), study, leaf(abstain))
  expect_same_in_sql(fit, data.frame(x = c(1, Inf, -Inf, NA, 4)))
  expect_identical(sql_predictions(fit, as_text), rep(NA_character_, 3))
  fit <- hand_policy(treat_if(test_cut("flag", 0)), study)
  expect_identical(sql_predictions(fit, as_text), rep(NA_character_, 3))
})

test_that("logicals, and codes read as factors, work however they are stored", {
  data <- data.frame(flag = c(TRUE, FALSE, NA), code = factor(c(1, 2, 10, 1e5)[c(1:4, 1:2)]))
  data$answer <- factor(data$flag)
  study <- hand_study(data[rep(1:6, 3), ])
  as_numbers <- transform(data, code = as.double(as.character(code)), answer = flag)
  tests <- list(
    test_cut("flag", 0, TRUE), test_levels("code", c("1", "1e+05"), c("2", "10")),
    test_levels("answer", "TRUE", "FALSE", FALSE)
  )
  for (test in tests) {
    for (stored in list(data, as_numbers)) {
      expect_setequal(expect_same_in_sql(hand_policy(treat_if(test), study), stored), c("0", "1"))
    }
  }
})

test_that("dates and times work in SQLite as numbers and as text", {
  data <- data.frame(day = as.Date("2020-02-25") + c(0:10, NA))
  data$time <- as.POSIXct("2020-02-29 23:59:55", tz = "UTC") + c(0:10, NA)
  study <- hand_study(data)
  as_text <- data.frame(day = format(data$day), time = format(data$time, "%F %T"))
  for (name in names(data)) {
    fit <- hand_policy(treat_if(test_cut(name, as.double(data[[name]][5]), TRUE)), study)
    expect_identical(sql_predictions(fit, as_text), expect_same_in_sql(fit, data, FALSE))
    expect_identical(sql_predictions(fit, data.frame(day = "soon", time = "soon")), NA_character_)
  }
  fit <- hand_policy(treat_if(test_cut("day", 18321)), study)
  expect_match(as_sql(fit), "\"day\" <= DATE '2020-02-29'", fixed = TRUE)
})

test_that("thousands of cells are written, with missing values as cells", {
  data <- expand.grid(a = c(1:60 / 7, NA), g = c(letters, LETTERS, NA))
  study <- hand_study(data, y ~ a + g + log(a))
  for (names in list(c("a", "g"), c("log(a)", "g"))) {
    cells <- test_cells(lapply(frame_columns(study$x, names), `[`, c(TRUE, FALSE)))
    found <- sql_predictions(hand_policy(treat_if(cells), study), data)
    expect_identical(found, rep_len(c("1", "0"), nrow(data)))
  }
})

test_that("what cannot be written is refused by name", {
  study <- hand_study(data.frame(x = sqrt(1:30)))
  rule <- as_rule(function(data) data$x > 2, study$x, study$labels, "guideline")
  expect_error(as_sql(hand_policy(rule, study)), "guideline.*R function")
  expect_error(as_sql(study), "`fit` must be a fitted policy")
  expect_error(as_sql(hand_policy(leaf(1), study), "sqlite"), "`con` must be a DBI connection")
})
