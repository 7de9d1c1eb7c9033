data <- data.frame(
  site = c("a", "b", "c", "c"), dose = c(1, NA, 3, 100), age = c(20, 30, 40, 50),
  grade = ordered(c("low", "mid", "top", "top")), sex = c("f", "m", NA, "m"), same = "k"
)
x <- covariate_frame(data)

test_that("numbers are imputed and marked, and levels become indicators or steps", {
  expected <- cbind(
    age = data$age, dose = c(1, 3, 3, 100), dose_missing = c(0, 1, 0, 0),
    grade_mid = c(0, 1, 1, 1), grade_top = c(0, 0, 1, 1), sex_m = c(0, 1, 0, 1),
    sex_missing = c(0, 0, 1, 0), site_a = c(1, 0, 0, 0), site_b = c(0, 1, 0, 0),
    site_c = c(0, 0, 1, 1)
  )
  expect_identical(encode(new_encoder(x), x), expected)
  expect_identical(new_encoder(covariate_frame(rev(data))), new_encoder(x))
})

test_that("what training never saw encodes as the average", {
  new <- prediction_frame(x$specs[c("age", "site")], data.frame(age = NA, site = c("z", NA)))
  encoded <- encode(new_encoder(x, c("age", "site")), new)
  expect_equal(unname(encoded), rbind(c(35, 0.25, 0.25, 0.5), c(35, 0.25, 0.25, 0.5)))
  expect_equal(encode(new_encoder(frame_rows(x, 1:2), "site"), x)[, 1], c(0, 1, 0.5, 0.5))
})

test_that("no columns, no rows, one row and a wholly missing column all encode", {
  expect_identical(dim(encode(new_encoder(x, character()), x)), c(4L, 0L))
  expect_identical(dim(encode(new_encoder(x), frame_rows(x, integer()))), c(0L, 10L))
  encoded <- encode(new_encoder(x), x)
  expect_identical(encode(new_encoder(x), frame_rows(x, 3)), encoded[3, , drop = FALSE])
  expect_false(anyNA(encode(new_encoder(frame_rows(x, 2), "dose"), x)))
  expect_false(anyNA(encode(new_encoder(frame_rows(x, 3), "sex"), x)))
})
