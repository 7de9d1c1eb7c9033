# The share of `runs` intervals that hold `truth`, and their mean length. `interval()` draws a study
# and returns its limits, or a data frame that has them. A refusal counts apart, and is no miss.
coverage <- function(runs, truth, interval) {
  limits <- replicate(runs, {
    found <- tryCatch(suppressWarnings(interval()), safepolicy_error = function(error) c(NA, NA))
    if (is.data.frame(found)) c(found$conf.low, found$conf.high) else c(found)
  })
  list(
    rate = 1 - sum(limits[1, ] > truth | limits[2, ] < truth, na.rm = TRUE) / runs,
    length = mean(limits[2, ] - limits[1, ], na.rm = TRUE), refused = mean(is.na(limits[1, ]))
  )
}

expect_coverage <- function(found, rate, length, refused = 0) {
  expect_gte(found$rate, rate)
  expect_lte(found$length, length)
  expect_lte(found$refused, refused)
}

certifies <- function(study, rule) {
  glance(safe_policy(study, 0, finite_rules(rule = rule)))$certified
}
