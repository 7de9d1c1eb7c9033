test_that("fits saved in every released format open whole", {
  withr::local_pdf(NULL)
  for (version in seq_len(fit_format)) {
    saved <- readRDS(test_path("fits", sprintf("format-%d.rds", version)))
    expect_equal(lapply(saved$fits, predict, saved$data), saved$predictions)
    for (name in names(saved$tables)) {
      fit <- saved$fits[[name]]
      expect_equal(list(tidy(fit), glance(fit)), saved$tables[[name]], label = name)
      expect_output(print(summary(fit)), "higher is better")
      expect_s3_class(ggplot2::ggplotGrob(plot(fit)), "gtable")
    }
    study <- toy_study(saved$data, y ~ x1 + log(x2) + site + band)
    for (fit in Filter(is_policy, saved$fits)) {
      expect_identical(policy_value(fit, study)$method, "cross-validated")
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
