test_databases("a single leaf is a valid expression", function(con) {
  study <- hand_study(data.frame(x = sqrt(1:30)))
  fit <- hand_policy(leaf(to_treated), study)
  expect_identical(sql_predictions(con, fit, data.frame(z = 1:2)), c("1", "1"))
})

test_databases("cuts between close numbers put every row on R's side", function(con) {
  set.seed(1)
  lows <- c(1000002, 0.1, 0.3, -1 / 3, 2^53, 1 - 2^-53, 1e-30, 1e40, rnorm(25) * 10^(-12:12))
  for (low in lows) {
    step <- if (low == 1000002) 1 else 2^(floor(log2(abs(low)) - 1e-15) - 52)
    data <- data.frame(x = rep(low + step * (-2:3), 2))
    study <- hand_study(data)
    test <- split_condition(study$x, "x", low, min(data$x[data$x > low]), NULL, TRUE)
    found <- sql_predictions(con, hand_policy(treat_if(test), study), data)
    expect_identical(found == "1", data$x <= low)
  }
})

test_databases("awkward names and levels stay text", function(con) {
  levels <- c("O'Neil", "a\"b", "x -- y", "back\\", "Z\u00fcrich", "50%s", "NULL", "'); --", "?")
  data <- data.frame(rep(levels, 4), sqrt(1:36))
  for (names in list(c("it's \"a\" -- b", "%s `t`"), c("select", "\u00e2ge\\"))) {
    names(data) <- names
    rule <- branch(
      levels_condition(names[1], levels[1:5], levels[6:9]), treat_if(cut_condition(names[2], 3)),
      leaf(to_control)
    )
    fit <- hand_policy(rule, hand_study(data))
    fit$study$labels <- c("don't", "-- go\\")
    expect_setequal(expect_same_in_sql(con, fit, data), fit$study$labels)
  }
})

test_databases("undecided rows follow the fallback, and are NULL without one", function(con) {
  study <- hand_study(data.frame(g = rep(c("a", "b", "c"), 10), x = sqrt(1:30), z = sqrt(30:1)))
  rule <- branch(
    cut_condition("x", 3), treat_if(levels_condition("g", "a", c("b", "c"))), leaf(to_control)
  )
  new <- expand.grid(g = c("a", "b", "new", "A", "", " ", NA), x = c(1, 5, NA), z = c(1, 5, NA))
  baseline <- treat_if(cut_condition("z", 3))
  fallbacks <- list(NULL, baseline, leaf(abstain), c(baseline, list(fallback = leaf(abstain))))
  stops <- vapply(fallbacks, function(fallback) {
    anyNA(expect_same_in_sql(con, hand_policy(rule, study, fallback), new))
  }, logical(1))
  expect_identical(stops, c(TRUE, TRUE, FALSE, FALSE))
})

test_databases("missing values and blanks go where training sent them", function(con) {
  data <- expand.grid(g = c("a", "b", "", "  ", NA), x = c(1.5, 5, NA), stringsAsFactors = FALSE)
  study <- hand_study(data)
  for (side in c(TRUE, FALSE)) {
    observed <- cut_condition("x", Inf, FALSE)
    for (test in list(
      levels_condition("g", "a", "b", side), cut_condition("x", 2, side), observed
    )) {
      expect_false(anyNA(expect_same_in_sql(con, hand_policy(treat_if(test), study), data)))
    }
  }
})

test_databases("infinite numbers get NULL", function(con) {
  study <- hand_study(data.frame(x = sqrt(1:30)))
  fit <- hand_policy(treat_if(cut_condition("x", 3)), study, leaf(abstain))
  expect_same_in_sql(con, fit, data.frame(x = c(1, Inf, -Inf, NA, 4)))
}, dialects = c("sqlite", "postgresql"))

test_databases("a column of the wrong kind gives no arm", function(con) {
  data <- data.frame(x = sqrt(1:30), flag = c(TRUE, FALSE, TRUE), day = .Date(1:30))
  data$time <- .POSIXct(1:30, "UTC")
  study <- hand_study(data)
  wrong <- list(
    x = list("", "12 kg", "1,5"), flag = list("yes", "TRUE", "", 2L, 0.6),
    day = list("soon", "now", "18321", "01/02/2020", "2020-13-45", "2020-01-01 10:00:00"),
    time = list("soon", "now", "10:00:00", "2020-13-45 10:00:00")
  )
  for (name in names(wrong)) {
    fit <- hand_policy(treat_if(cut_condition(name, 0.5, TRUE)), study, leaf(abstain))
    for (value in wrong[[name]]) expect_no_answer(con, fit, list2DF(setNames(list(value), name)))
    expect_error(sql_predictions(con, fit, data.frame(other = 1)), name)
  }
  fit <- hand_policy(treat_if(cut_condition("exp(x)", 2)), hand_study(data, y ~ exp(x)))
  expect_no_answer(con, fit, data.frame(x = 1000))
})

test_databases("logicals and coded factors work however they are stored", function(con) {
  data <- data.frame(flag = c(TRUE, FALSE, NA), code = factor(c(1, 2, 10, 1e5)[c(1:4, 1:2)]))
  data$answer <- factor(data$flag)
  study <- hand_study(data[rep(1:6, 3), ])
  as_numbers <- transform(data, code = as.double(as.character(code)), answer = flag)
  tests <- list(
    cut_condition("flag", 0, TRUE), levels_condition("code", c("1", "1e+05"), c("2", "10")),
    levels_condition("answer", "TRUE", "FALSE", FALSE)
  )
  as_integers <- as.data.frame(lapply(as_numbers, as.integer))
  for (test in tests) {
    for (stored in list(data, as_numbers, as_integers)) {
      fit <- hand_policy(treat_if(test), study)
      expect_setequal(expect_same_in_sql(con, fit, stored), c("0", "1"))
    }
  }
})

test_databases("dates and times are cut to the day and the microsecond", function(con) {
  data <- data.frame(day = as.Date("1969-12-25") + c(0:10, NA))
  data$time <- as.POSIXct("2020-02-29 23:59:59", tz = "UTC") + c(0:10, NA) / 8
  data$instant <- as.POSIXct("2020-02-29 23:59:59", tz = "UTC") + 1 - c(1:11, NA) / 1e5
  study <- hand_study(data)
  as_text <- data.frame(
    day = format(data$day), time = format(data$time, "%F %H:%M:%OS3"),
    instant = c(sprintf("2020-02-29 23:59:59.%06d", 1e6 - 10 * 1:11), NA)
  )
  stamp <- by_dialect(con, sqlite = "TEXT", postgresql = "TIMESTAMP", mariadb = "DATETIME(6)")
  types <- c(day = "DATE", time = stamp, instant = stamp)
  for (name in names(data)) {
    fit <- hand_policy(treat_if(cut_condition(name, as.double(data[[name]][5]), TRUE)), study)
    expected <- row_predictions(fit, data)
    expect_identical(sql_predictions(con, fit, as_text, types), expected)
    if (name != "instant") expect_same_in_sql(con, fit, data)
  }
})

test_databases("thousands of cells are written, with missing values as cells", function(con) {
  data <- expand.grid(a = c(1:60 / 7, NA), g = c(letters, LETTERS, NA))
  study <- hand_study(data, y ~ a + g + log(a))
  for (names in list(c("a", "g"), c("log(a)", "g"))) {
    cells <- cells_condition(lapply(frame_columns(study$x, names), `[`, c(TRUE, FALSE)))
    found <- sql_predictions(con, hand_policy(treat_if(cells), study), data)
    expect_identical(found, rep_len(c("1", "0"), nrow(data)))
  }
})

test_that("what cannot be written is refused by name", {
  study <- hand_study(data.frame(x = sqrt(1:30)))
  rule <- as_rule(function(data) data$x > 2, study$x, study$labels, "guideline")
  expect_error(as_sql(hand_policy(rule, study), dialect = "sqlite"), "guideline.*R function")
  expect_error(as_sql(study), "`fit` must be a fitted policy")
  expect_error(
    as_sql(hand_policy(leaf(to_treated), study), "sqlite"), "`con` must be a DBI connection"
  )
})
