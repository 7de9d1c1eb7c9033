visits <- function(zone) {
  set.seed(1)
  onset <- as.POSIXct("2024-01-01", tz = "UTC") + round(runif(120, 0, 2e7))
  data <- data.frame(onset, admit = onset + round(c(30, 4000, 86400 * runif(118, 1, 20))))
  for (name in names(data)) attr(data[[name]], "tzone") <- zone
  transform(data, x = rnorm(120), site = sample(letters[1:4], 120, TRUE), arm = 0:1, y = rnorm(120))
}

relabel <- function(data, zone) {
  for (name in c("onset", "admit")) attr(data[[name]], "tzone") <- zone
  data
}

test_that("a row's decision does not depend on its batch, its place or any time zone", {
  withr::local_timezone("Europe/Berlin")
  wait <- function(from, to) as.numeric(difftime(to, from))
  nested <- function(from, to) wait(from, to)
  terms <- alist(
    as.numeric(admit - onset), as.numeric(difftime(admit, onset)), nested(onset, admit), onset,
    as.integer(format(onset, "%H")), as.POSIXlt(admit)$wday, I(onset > "2024-04-20 12:00"),
    scale(x), log(abs(x)), ifelse(site == "a", x, -x),
    as.numeric(admit - as.POSIXct("2024-03-01")), as.numeric(as.POSIXct(format(onset, "%F %R")))
  )
  for (zone in c("America/New_York", "")) {
    data <- visits(zone)
    data$onset[3:4] <- as.POSIXct("2024-04-20 12:00") + c(-60, 60)
    fits <- lapply(terms, function(term) {
      formula <- rlang::new_formula(quote(y), term)
      values <- toy_study(data, formula)$x$columns[[1]]
      scores <- cbind(0, ifelse(values > mean(values), 1, -1))
      welfare_policy(toy_study(data, formula, scores = scores), threshold_rules())
    })
    rules <- list(
      ~ admit - onset < 10, function(d) d$admit - d$onset < 10, ~ site %in% c("a", "b") & x > 0,
      function(d) wait(d$onset, d$admit) < 9,
      function(d) format(d$onset, "%H") < "12", function(d) d$onset > as.POSIXct("2024-04-20 12:00")
    )
    study <- toy_study(data, y ~ x)
    fits <- c(fits, lapply(rules, function(rule) welfare_policy(study, finite_rules(rule = rule))))
    for (fit in fits) {
      expected <- chance(fit, data)
      expect_setequal(expected, 0:1)
      for (rows in list(1, 2:5, 5:120, sample(120), sample(120, 10, TRUE))) {
        zones <- sample(c("UTC", "Asia/Kolkata", "Pacific/Auckland"), 2)
        new <- relabel(data[rows, ], sample(c(zones[1], ""), 1))
        expect_identical(withr::with_timezone(zones[2], chance(fit, new)), expected[rows])
      }
    }
  }
  expect_identical(Sys.getenv("TZ"), "Europe/Berlin")
})

test_that("a time difference counts in days, and an hour is that of the study's column", {
  data <- visits("America/New_York")
  study <- toy_study(data, y ~ as.numeric(admit - onset) + as.integer(format(onset, "%H")))
  expect_equal(study$x$columns[[1]], (as.double(data$admit) - as.double(data$onset)) / 86400)
  expect_equal(study$x$columns[[2]], as.POSIXlt(data$onset)$hour)
  hours <- toy_study(data, y ~ as.numeric(difftime(admit, onset, units = "hours")))
  expect_equal(hours$x$columns[[1]], 24 * study$x$columns[[1]])
})

test_that("the clock cannot be read", {
  data <- transform(visits("UTC"), born = as.Date(onset))
  age <- function(born, on = Sys.Date()) as.numeric(on - born)
  for (formula in c(y ~ I(Sys.Date() - born), y ~ I(base::Sys.time() - onset), y ~ age(born))) {
    expect_refusal(toy_study(data, formula), "depend on the day")
  }
  study <- toy_study(data, y ~ x)
  for (rule in list(~ born > Sys.Date() - 900, function(d) age(d$born) > 900)) {
    expect_refusal(policy_value(rule, study), "depend on the day")
  }
})

test_that("a batch that changes how its other rows are read is refused", {
  data <- transform(visits("UTC"), seen = format(onset, "%F %T"))
  noon <- ~ as.POSIXlt(seen)$hour >= 12
  fit <- welfare_policy(toy_study(data, y ~ x), finite_rules(noon = noon))
  new <- data.frame(seen = c("2024-01-01 15:00:00", "2024-01-02"))
  expect_identical(chance(fit, new[1, , drop = FALSE]), 1)
  expect_refusal(chance(fit, new), "depends on the other rows")
})
