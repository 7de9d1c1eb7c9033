test_that("fits saved in every released format open whole", {
  withr::local_pdf(NULL)
  for (version in seq_len(fit_format)) {
    saved <- readRDS(test_path("fits", sprintf("format-%d.rds", version)))
    expect_equal(lapply(saved$fits, predict, saved$data), saved$predictions)
    for (name in names(saved$tables)) {
      fit <- saved$fits[[name]]
      expect_equal(list(tidy(fit), glance(fit)), saved$tables[[name]], label = name)
      expect_output(print(fit), "higher is better")
      expect_output(print(summary(fit)), "higher is better")
      expect_s3_class(ggplot2::ggplotGrob(plot(fit)), "gtable")
    }
    study <- toy_study(saved$data, y ~ x1 + log(x2) + site + band)
    for (fit in Filter(is_fit, saved$fits)) {
      expect_identical(policy_value(fit, study)$method, "cross-validated")
    }
  }
})

test_that("an old fit is upgraded once, and never takes its own rows for new ones", {
  for (version in 1:2) {
    saved <- readRDS(test_path("fits", sprintf("format-%d.rds", version)))
    study_of <- function(data) toy_study(data, y ~ x1 + log(x2) + site + band)
    for (fit in saved$fits) {
      upgraded <- upgrade_fit(fit)
      expect_identical(upgraded$format, fit_format)
      expect_identical(upgrade_fit(upgraded), upgraded)
      expect_identical(predict(upgraded, saved$data), predict(fit, saved$data))
    }
    fit <- saved$fits$tree
    expect_false(glance(refit(fit, study_of(saved$data)))$regularize)
    expect_output(print(summary(fit, study_of(saved$data))), "learned again")
    expect_refusal(policy_value(fit, study_of(saved$data[-1, ])), "earlier safepolicy")
    expect_refusal(policy_value(fit, study_of(transform(saved$data, y = exp(y)))), "these rows")
    fresh <- study_of(transform(saved$data, y = sin(1:300)))
    expect_identical(policy_value(fit, fresh, new_outcomes = TRUE)$method, "fixed rule")
  }
})

test_that("old fits' SQL gives their saved predictions", {
  skip_if_not_installed("RSQLite")
  con <- DBI::dbConnect(RSQLite::SQLite())
  withr::defer(DBI::dbDisconnect(con))
  for (version in 1:2) {
    saved <- readRDS(test_path("fits", sprintf("format-%d.rds", version)))
    DBI::dbWriteTable(con, "people", saved$data, overwrite = TRUE)
    for (name in c("tree", "budget", "linear", "cells", "robust")) {
      query <- paste("SELECT", as_sql(saved$fits[[name]], con), "FROM people ORDER BY rowid")
      arms <- as.character(DBI::dbGetQuery(con, query)[[1]])
      expect_identical(arms, as.character(saved$predictions[[name]]), label = name)
    }
  }
})

test_that("a fit from a later release is refused", {
  saved <- readRDS(test_path("fits", "format-1.rds"))
  for (fit in saved$fits) {
    fit$format <- fit_format + 1L
    expect_refusal(predict(fit, saved$data), "newer safepolicy")
  }
})
