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

test_that("a clipped copy holds the real values of a column that has far codes", {
  set.seed(1)
  real <- rnorm(300)
  for (code in list(9999, -1e6, c(-999, 999), 8.99e307)) {
    coded <- covariate_frame(data.frame(v = c(real, rep_len(code, 700), NA)))
    design <- encode(nuisance_encoder(coded, "additive"), coded)
    expect_identical(colnames(design), c("v", "v_missing", "v (clipped 1)"))
    expect_identical(column_sources(nuisance_encoder(coded, "additive")), c(1L, 2L, 1L))
    expect_identical(design[, 3], pmin(pmax(design[, 1], min(real)), max(real)))
    expect_identical(nuisance_encoder(coded, "linear"), new_encoder(coded))
  }
})

test_that("a scale gets a clipped copy when a code lies over twice its width away", {
  ranges <- function(scale, codes) dense_ranges_cpp(c(rep(scale, 20), rep(codes, 10)))
  expect_identical(ranges(0:10, 99), list(c(0, 10)))
  expect_identical(ranges(0:20, c(-99, 99)), list(c(0, 20)))
  expect_identical(ranges(1:5, -9), list(c(1, 5)))
  expect_identical(ranges(0:1, 9), list(c(0, 1)))
  expect_identical(ranges(0:10, 30), list())
})

test_that("ordinary columns get no zoom", {
  set.seed(2)
  for (n in c(30, 3000)) {
    ordinary <- list(
      rnorm(n), runif(n), rpois(n, 2), rbinom(n, 1, 0.01), rbinom(n, 1, 0.3) * runif(n),
      rep(1, n), rep(NA_real_, n), c(0.3, 0.1 + 0.2, rep(5, n))
    )
    expect_identical(lengths(lapply(ordinary, dense_ranges_cpp)), integer(8))
  }
})

test_that("a clear crowd is always zoomed, whatever the units and the order of rows", {
  set.seed(3)
  narrowest_third <- function(values) min(diff(sort(values), lag = ceiling(length(values) / 3) - 1))
  ratios <- replicate(100, {
    values <- rlnorm(sample(20:2000, 1), sdlog = runif(1, 0.1, 3)) * sample(c(-1, 1), 1)
    ranges <- dense_ranges_cpp(values)
    expect_equal(dense_ranges_cpp(sample(7 * values + 3)), lapply(ranges, function(z) 7 * z + 3))
    c(diff(range(values)) / narrowest_third(values), length(ranges))
  })
  expect_true(all(ratios[2, ratios[1, ] > 60] > 0))
  expect_true(all(ratios[2, ratios[1, ] < 40] == 0))
  expect_gt(min(sum(ratios[1, ] > 60), sum(ratios[1, ] < 40)), 10)
})
