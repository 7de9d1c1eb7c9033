clean_rows <- function() {
  data <- expand.grid(a = c(1L, 2L, 7L, 8L, 1000L), b = c(1L, 2L, 3L), g = c("u", "v", "w"))
  data$g <- as.character(data$g)
  data$stage <- ordered(c("low", "mid", "high")[data$b], c("low", "mid", "high"))
  data$flag <- data$a > 2
  data$day <- as.Date("2020-01-01") + data$a
  data
}

awkward_rows <- function() {
  data <- clean_rows()[rep(1:15, 2), ]
  data$a[1:9] <- c(0L, 0L, -3L, NA, NA, 5L, 3L, 0L, -1L)
  data$b[1:9] <- c(0L, 2L, 0L, 0L, 1L, 0L, NA, NA, 2L)
  data$g[c(3, 12:14, 20:22)] <- c(NA, "", " ", "new", "v", "w", "v")
  data[15, c("stage", "flag", "day")] <- NA
  data$stage <- replace(as.character(data$stage), 16, "new")
  data
}

test_databases("computed covariates give R's answer, or NULL if not finite", function(con) {
  terms <- expression(
    log(a), log2(a), log10(a), log(a, base = 3), log1p(a), sqrt(a), exp(b), abs(a - 5), I(a / b),
    I(100 * a / b^2 - -1), log(a / b), I(log(a) + b), scale(a), scale(a, center = FALSE),
    scale(log(a)), floor(a / 2), pmin(a, b), pmax(a, 3), ifelse(is.na(a), 0, a), I(-a),
    I(a > b), as.numeric(flag), as.numeric(day - as.Date("2020-01-03")), factor(b), factor(a / 3),
    factor(flag), factor(a > b), as.factor(g), ifelse(a > 2, "big", "small")
  )
  for (term in terms) {
    study <- hand_study(clean_rows(), stats::as.formula(call("~", quote(y), term)))
    name <- names(study$x$specs)
    values <- sort(unique(as.double(study$x$columns[[1]])))
    middle <- values[length(values) %/% 2 + 0:1]
    rule <- treat_if(split_condition(study$x, name, middle[1], middle[2], 1, TRUE))
    fit <- hand_policy(rule, study, leaf(abstain))
    found <- expect_same_in_sql(con, fit, awkward_rows(), label = name)
    expect_true(all(c("0", "1") %in% found), label = name)
  }
})

test_databases("formulas give R's answer, with NA, blanks and infinities", function(con) {
  limit <- 2
  formulas <- c(
    ~ a > limit & b != 2, ~ !(a > 2) | flag, ~flag, ~ a / b > 2, ~ 1 > log(a), ~ sqrt(a) < 2,
    ~ log10(a) >= 3, ~ log2(a) == 3, ~ g == "u", ~ "u" != g, ~ !g %in% c("u", "w", ""),
    ~ g %in% c("v", NA), ~ a %in% 1:7, ~ is.na(g) | is.na(a), ~ stage >= "mid", ~ "mid" > stage,
    ~ day < as.Date("2020-01-08"), ~ day >= "2020-01-08", ~ flag == TRUE, ~ factor(b) == 2,
    ~ ifelse(flag, b > 1, g == "u"), ~ ifelse(a > 2, 1, 0), ~ ifelse(a > 2, "1", "0"), ~ a & b - 1,
    ~ stage == "mid", ~ is.na(stage), ~ exp(-a) < 0.01, ~ a - b - 1 > 0, ~ a - (b - 1) > 1,
    ~ (a + b) * 2 > 9, ~ a / 2 * 2 == a & b > 1, ~ (a > 2 | b > 1) & flag, ~ a > 7 | b > 1 & flag,
    ~ log(a) > log(7), ~ log10(a) >= log10(7), ~ log2(a) <= log2(7), ~ log(a, 3) == log(7, 3),
    ~ log1p(a * 1e-20) > 2.5e-20, ~ log1p(a) < 1,
    ~ pmax(a, b) > 2, ~ pmin(a, b) < 2, ~ ifelse(a > 2, "U", "u") == "u", ~ flag %in% c(TRUE, NA),
    ~ day %in% as.Date(c("2020-01-02", "2020-01-08")), ~ flag + (a > 7) > 1, ~ factor(flag) == TRUE
  )
  study <- hand_study(clean_rows())
  for (formula in formulas) {
    fit <- formula_policy(formula, study, leaf(abstain))
    found <- expect_same_in_sql(con, fit, awkward_rows(), label = deparse1(formula))
    expect_true(all(c("0", "1") %in% found), label = deparse1(formula))
  }
})

test_that("a call that might not match R is refused by name", {
  study <- hand_study(clean_rows())
  expect_refused <- function(formula, text) {
    fit <- formula_policy(formula, study)
    expect_error(as_sql(fit, dialect = "sqlite"), text, fixed = TRUE, class = "safepolicy_error")
  }
  expect_refused(~ round(a / 2) > 1, "round(a/2)")
  expect_refused(~ a %% 2 == 0, "a%%2")
  expect_refused(~ g < "v", "g < \"v\"")
  expect_refused(~ a^0.3 > 1, "a^0.3")
  expect_refused(~ pmin(a, b, na.rm = TRUE) > 1, "pmin(")
  expect_refused(~ log(a / b) > 1, "log(a/b) > 1")
  expect_refused(~ as.numeric(stage) > 1, "as.numeric(stage)")
  expect_refused(~ Inf / a > b, "Inf/a")
  expect_refused(~ a * Inf > b, "a * Inf")
  log <- function(x) -x
  expect_refused(~ log(a) < -2, "log(a)")
})

test_databases("a time difference is written only where R keeps its units", function(con) {
  data <- transform(clean_rows(), wait = as.difftime(a, units = "hours"))
  study <- hand_study(data)
  policy <- function(formula) formula_policy(formula, study)
  stored <- transform(data, wait = as.double(wait))
  for (formula in c(~ 7 < wait, ~ 2 * as.numeric(wait) > 9)) {
    expected <- row_predictions(policy(formula), data)
    expect_setequal(expected, c("0", "1"))
    expect_identical(sql_predictions(con, policy(formula), stored), expected)
  }
  converted <- c(
    ~ wait > as.difftime(1, units = "days"), ~ abs(wait) > 3,
    ~ day - as.Date("2020-01-01") > as.difftime(1, units = "weeks")
  )
  for (formula in converted) expect_refusal(as_sql(policy(formula), con), "as SQL")
})

test_databases("a set may have thousands of members", function(con) {
  data <- data.frame(code = 1:3000, dose = 1:3000 / 7, g = paste0("g", 1:3000))
  study <- hand_study(data[1:30, ], y ~ code + dose)
  odd <- data[c(TRUE, FALSE), ]
  for (name in names(data)) {
    formula <- stats::as.formula(call("~", call("%in%", as.name(name), odd[[name]])))
    found <- sql_predictions(con, formula_policy(formula, study), data)
    expect_identical(found, rep(c("1", "0"), 1500))
  }
})

test_databases("a logarithm of a power of its base falls on R's side of a cut", function(con) {
  for (base in c(2, 3, 5, 10)) {
    data <- data.frame(x = rep(base^(-1:12), 2))
    term <- bquote(log(x, .(base)))
    study <- hand_study(data, stats::as.formula(call("~", quote(y), term)))
    value <- sql_scope(sql_dialect(choose_dialect(con, NULL)), study$x$specs)$covariates[[1]]
    expect_identical(sql_values(con, value$sql, data), eval(term, data))
  }
})

test_databases("a rule may have hundreds of terms", function(con) {
  withr::local_seed(1)
  data <- as.data.frame(matrix(round(rlnorm(30 * 400), 2), 30))
  data$V400[1] <- NA
  chain <- function(template, operator) paste(sprintf(template, 1:400), collapse = operator)
  study <- hand_study(data, y ~ V1)
  rules <- c(
    paste(chain("V%d / 2", " + "), "> 330"), chain("V%d > 20", " | "), chain("V%d < 20", " & ")
  )
  for (rule in rules) {
    fit <- formula_policy(stats::as.formula(paste("~", rule)), study, leaf(abstain))
    expect_true(all(c("0", "1") %in% expect_same_in_sql(con, fit, data)))
  }
  study <- hand_study(data, stats::as.formula(sprintf("y ~ I(%s)", chain("log(V%d)", " + "))))
  data$V7[2] <- 0
  fit <- hand_policy(treat_if(cut_condition(names(study$x$specs), 0, TRUE)), study)
  expect_setequal(expect_same_in_sql(con, fit, data), c("0", "1", NA))
})

test_databases("a date-time in a formula keeps the zone in which it was written", function(con) {
  data <- data.frame(time = as.POSIXct("2020-06-01", tz = "Asia/Tokyo") + 3600 * 0:47)
  study <- hand_study(data)
  fit <- formula_policy(~ time >= as.POSIXct("2020-06-01 12:00"), study)
  expected <- ifelse(data$time >= as.POSIXct("2020-06-01 12:00"), "1", "0")
  withr::local_timezone("Europe/Paris")
  expect_identical(expect_same_in_sql(con, fit, data), expected)
  local_time <- c(
    ~ as.Date(time) > "2020-06-01", ~ format(time, "%H") == "09", ~ time > "2020-06-02",
    ~ time - as.POSIXct("2020-06-01") > 1, ~ pmax(time, time) - pmin(time, time) > 1
  )
  for (formula in local_time) expect_refusal(as_sql(formula_policy(formula, study), con), "as SQL")
})
