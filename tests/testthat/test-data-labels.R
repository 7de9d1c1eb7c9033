# Treats the first of two labels, and abstains on any other.
label_policy <- function(labels, formula = y ~ .) {
  study <- hand_study(data.frame(z = rep(labels, each = 10)), formula)
  test <- levels_condition(names(study$x$specs), as.character(labels[1]), as.character(labels[2]))
  hand_policy(treat_if(test), study, leaf(abstain))
}

test_that("labels that a reader turned into numbers or logicals get their spelling back", {
  read <- function(...) utils::read.csv(text = c("z", ...))
  expect_identical(chance(label_policy(c("F", "M")), read("F", "NA", "F")), c(1, 0.5, 1))
  expect_identical(chance(label_policy(c("01", "02")), read("02", "01", "03")), c(0, 1, 0.5))
  expect_identical(chance(label_policy(c("100000", "7")), data.frame(z = 1e5)), 1)
  expect_identical(chance(label_policy(c("TRUE", "FALSE")), read(0, 1)), c(0, 1))
  expect_identical(chance(label_policy(c("2020-01-01", "x")), data.frame(z = .Date(18262))), 1)
  expect_warning(expect_identical(chance(label_policy(c("01", "001")), read(1)), 0.5), "`z`")
  expect_identical(chance(label_policy(c("F", "M")), read(0)), 0.5)
})

test_that("a new label warns only if it looks misread", {
  fit <- label_policy(c("Z\u00fcrich", "Bern"))
  new <- function(...) data.frame(z = c(...))
  expect_identical(expect_silent(chance(fit, new("Bern", "Basel", "Chur"))), c(0, 0.5, 0.5))
  for (odd in list(c("Bern", "bern"), "Bern ", "Zu\u0308rich", "Z\u00c3\u00bcrich", 1:2)) {
    expect_warning(chance(fit, new(odd)), "`z` has", class = "safepolicy_warning")
  }
  skip_if_not(l10n_info()$`UTF-8`)
  expect_warning(chance(fit, new(rawToChar(as.raw(c(0x5a, 0xfc))))), "`z` has")
})

test_that("a message shows only the first few of very many labels", {
  fit <- label_policy(c("a", "b"))
  fit$fallback <- NULL
  new <- data.frame(z = c("a", paste0("id", 1:5000)))
  expect_refusal(predict(fit, new), "\"id1\",.*, and \"...\"")
})

test_that("an NA level is a missing value, and a logical takes no other codes", {
  data <- toy_trial()
  expect_refusal(toy_study(transform(data, arm = addNA(factor(arm, 1))), treated = 1), "missing")
  fit <- hand_policy(treat_if(cut_condition("z", 0)), hand_study(data.frame(z = data$x1 > 0)))
  expect_identical(chance(fit, data.frame(z = 0:1)), c(1, 0))
  expect_refusal(chance(fit, data.frame(z = 1:2)), "`z`.*logical")
  con <- connect_to("sqlite")
  withr::defer(DBI::dbDisconnect(con))
  expect_same_in_sql(con, fit, data.frame(z = -1:2))
})
