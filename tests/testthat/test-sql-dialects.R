test_that("the database must be known, and one that is tested", {
  skip_if_not_installed("RSQLite")
  fit <- hand_policy(treat_if(cut_condition("x", 3)), hand_study(data.frame(x = sqrt(1:30))))
  con <- connect_to("sqlite")
  withr::defer(DBI::dbDisconnect(con))
  expect_identical(as_sql(fit, dialect = "sqlite"), as_sql(fit, con))
  expect_identical(as_sql(fit, DBI::ANSI(), "mariadb"), as_sql(fit, dialect = "mariadb"))
  expect_refusal(as_sql(fit), "needs to know the database")
  expect_refusal(as_sql(fit, DBI::ANSI()), "not tested")
  expect_refusal(as_sql(fit, con, "mariadb"), "only one")
  expect_refusal(as_sql(fit, dialect = "oracle"), "dialect")
  expect_refusal(as_sql(fit, dialect = c("sqlite", "mariadb")), "dialect")
})

test_that("names that a database takes for one column are refused", {
  skip_if_not_installed("DBI")
  policy <- function(names) {
    study <- hand_study(stats::setNames(data.frame(sqrt(1:30), sqrt(30:1)), names))
    hand_policy(branch(
      cut_condition(names[1], 3), treat_if(cut_condition(names[2], 3)), leaf(to_control)
    ), study)
  }
  cased <- policy(c("dose", "Dose"))
  long <- policy(paste0(strrep("a", 63), 1:2))
  expect_refusal(as_sql(cased, dialect = "sqlite"), "one column")
  expect_refusal(as_sql(cased, dialect = "mariadb"), "one column")
  expect_refusal(as_sql(long, dialect = "postgresql"), "one column")
  expect_match(as_sql(cased, dialect = "postgresql"), "\"Dose\"")
})

test_databases("labels match exactly under any collation", function(con) {
  if (inherits(con, "PqConnection")) {
    DBI::dbExecute(con, "CREATE COLLATION pg_temp.loose
      (provider = icu, locale = 'und-u-ks-level1', deterministic = false)")
  }
  types <- by_dialect(con,
    sqlite = c("TEXT COLLATE NOCASE", "TEXT COLLATE RTRIM"),
    postgresql = "TEXT COLLATE pg_temp.loose",
    mariadb = c("VARCHAR(400)", "TEXT CHARSET latin1", "TEXT CHARSET utf16", "VARBINARY(400)")
  )
  study <- hand_study(data.frame(g = rep(c("a", "Z\u00fcrich", "0"), 10)))
  new <- data.frame(g = c(
    "a", "A", "a ", " a", "Z\u00fcrich", "Zurich", "0", "00", "\t", " ", NA,
    paste0(strrep(" ", 300), "a")
  ))
  test <- levels_condition("g", c("a", "0"), "Z\u00fcrich", missing = TRUE)
  fits <- list(
    hand_policy(treat_if(test), study, leaf(abstain)),
    formula_policy(~ g == "a" | g %in% "Z\u00fcrich", study, leaf(abstain))
  )
  for (type in types) {
    for (fit in fits) expect_same_in_sql(con, fit, new, c(g = type), label = type)
  }
})

test_databases("a factor may be an enumeration, or padded to a width", function(con) {
  if (inherits(con, "PqConnection")) {
    DBI::dbExecute(con, "CREATE TYPE pg_temp.grade AS ENUM ('3', '1', 'x')")
  }
  enumeration <- by_dialect(con, postgresql = "pg_temp.grade", mariadb = "ENUM('3', '1', 'x')")
  data <- data.frame(g = factor(rep(c("3", "1", "x", NA), 5)))
  fit <- hand_policy(
    treat_if(levels_condition("g", "1", c("3", "x", "y"), FALSE)), hand_study(data)
  )
  for (type in c(enumeration, "CHAR(4)")) expect_same_in_sql(con, fit, data, c(g = type))
}, dialects = c("postgresql", "mariadb"))

test_databases("labels that were read with their padding still match", function(con) {
  data <- data.frame(g = rep(c("a   ", "bcde"), 10))
  fit <- hand_policy(
    treat_if(levels_condition("g", "a   ", "bcde")), hand_study(data), leaf(abstain)
  )
  expect_same_in_sql(con, fit, data, c(g = "CHAR(4)"))
  expect_same_in_sql(con, fit, data.frame(g = c("a", "a   ")))
}, dialects = "postgresql")

test_databases("numbers stored for a factor get the labels that R gives them", function(con) {
  labels <- c("01", "2.5", "3", "003", "100000")
  study <- hand_study(data.frame(g = factor(rep(labels, 6))))
  fits <- list(
    hand_policy(
      treat_if(levels_condition("g", labels[c(1, 4, 5)], labels[2:3])), study, leaf(abstain)
    ),
    formula_policy(~ g %in% c("01", "2.5", "003"), study)
  )
  for (fit in fits) {
    for (type in c("DOUBLE PRECISION", "DECIMAL(9, 2)")) {
      expect_same_in_sql(con, fit, data.frame(g = c(0, 1, 2.5, 3, 1e5, NA)), c(g = type))
    }
    expect_same_in_sql(con, fit, data.frame(g = c(labels, "1", "2.50")))
  }
})

test_databases("text does not depend on the session's settings", function(con) {
  levels <- c("back\\", "\\n", "\n", "it's \\'", "\u00e2\U0001f600", "\"")
  data <- data.frame(g = rep(levels, 4))
  fit <- hand_policy(treat_if(levels_condition("g", levels[1:3], levels[4:6])), hand_study(data))
  fit$study$labels <- c("don't", "go\\")
  settings <- by_dialect(con,
    postgresql = paste("standard_conforming_strings =", c("on", "off")),
    mariadb = c(
      "sql_mode = ''", "sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,HIGH_NOT_PRECEDENCE'",
      "collation_connection = 'utf8mb4_unicode_ci'"
    )
  )
  for (setting in settings) {
    DBI::dbExecute(con, paste("SET", setting))
    expect_same_in_sql(con, fit, data, label = setting)
  }
}, dialects = c("postgresql", "mariadb"))

test_databases("a number on a cut is read as it was written, or gets NULL", function(con) {
  data <- data.frame(x = c(5:25 / 10, NA), z = 1)
  study <- hand_study(data)
  single <- by_dialect(con, sqlite = "REAL", postgresql = "REAL", mariadb = "FLOAT")
  for (formula in c(~ x > 1.2, ~ x >= 1.3, ~ x == 1.2, ~ x %in% c(1.2, 1.3), ~ 2 * x + z > 3.4)) {
    fit <- formula_policy(formula, study, leaf(abstain))
    expected <- expect_same_in_sql(con, fit, data, c(x = "DECIMAL(4, 1)"))
    found <- sql_predictions(con, fit, data, c(x = single))
    unsure <- if (single == "FLOAT") is.na(found) & data$x %in% c(1.2, 1.3) else FALSE
    expect_identical(found[!unsure], expected[!unsure])
  }
})

test_databases("integers of any type are calculated with as doubles", function(con) {
  data <- data.frame(a = c(1L, 7L, 2e9L), b = c(2L, 2L, 2e9L))
  study <- hand_study(data[rep(1:3, 10), ])
  type <- by_dialect(con, sqlite = "INT", postgresql = "INT", mariadb = "INT UNSIGNED")
  for (formula in c(~ a / b > 3.2, ~ a - b < 0, ~ a * b * b > 100, ~ b / 3 > 0.66667)) {
    found <- expect_same_in_sql(con, formula_policy(formula, study), data, c(a = type, b = type))
    expect_setequal(found, c("0", "1"))
  }
})

test_databases("a logical may be a bit", function(con) {
  data <- data.frame(flag = c(TRUE, FALSE, NA))
  fit <- formula_policy(~ !flag, hand_study(data[rep(1:3, 10), , drop = FALSE]))
  expect_same_in_sql(con, fit, data, c(flag = "BIT(1)"))
}, dialects = "mariadb")

test_databases("the session's time zone never moves a row", function(con) {
  data <- data.frame(time = as.POSIXct("2020-06-01", tz = "UTC") + 3600 * 0:23)
  data$day <- as.Date("2020-06-01") + 0:23
  study <- hand_study(data)
  policy <- function(name) {
    hand_policy(treat_if(cut_condition(name, as.double(data[[name]][12]))), study)
  }
  postgresql <- inherits(con, "PqConnection")
  DBI::dbExecute(con, if (postgresql) "SET TIME ZONE 'Asia/Tokyo'" else "SET time_zone = '+09:00'")
  expect_same_in_sql(con, policy("day"), data)
  in_utc <- data.frame(time = format(data$time, if (postgresql) "%F %T+00" else "%F %T"))
  for (type in c("TIMESTAMP", if (postgresql) "TIMESTAMPTZ" else "DATETIME")) {
    expected <- if (postgresql) row_predictions(policy("time"), data) else rep(NA_character_, 24)
    expect_identical(sql_predictions(con, policy("time"), in_utc, c(time = type)), expected)
  }
}, dialects = c("postgresql", "mariadb"))

test_databases("text may give a date-time with its zone", function(con) {
  data <- data.frame(time = as.POSIXct("2020-06-01", tz = "UTC") + 3600 * 0:23 + 0.25)
  fit <- hand_policy(treat_if(cut_condition("time", as.double(data$time[12]))), hand_study(data))
  in_tokyo <- data.frame(time = format(data$time, "%FT%H:%M:%OS2+09:00", tz = "Asia/Tokyo"))
  expect_identical(sql_predictions(con, fit, in_tokyo), row_predictions(fit, data))
}, dialects = "sqlite")

test_that("dates are written as dates where the database has them", {
  skip_if_not_installed("DBI")
  fit <- hand_policy(
    treat_if(cut_condition("day", 18321)), hand_study(data.frame(day = .Date(1:30)))
  )
  expect_match(as_sql(fit, dialect = "postgresql"), "\"day\" <= DATE '2020-02-29'", fixed = TRUE)
})
