test_that("a fit is small, holds no rows, and its reports draw no random numbers", {
  set.seed(1)
  case <- borrow_case(n = 2000, old = 5000)
  seed <- .Random.seed
  fit <- borrow_ate(case$study, case$historical)
  expect_identical(printed_text(summary(fit)), printed_text(summary(fit)))
  expect_identical(.Random.seed, seed)
  expect_lt(max(rapply(unclass(fit), length)), 500)
  expect_lt(length(serialize(fit, NULL)), 30000)
  expect_identical(fit$format, fit_format)
})

test_that("every method answers every generic, and the summary agrees with separate fits", {
  set.seed(2)
  case <- borrow_case()
  table <- summary(borrow_ate(case$study, case$historical))$estimates
  for (method in names(borrow_methods)) {
    fit <- borrow_ate(case$study, case$historical, method)
    columns <- c("estimate", "conf.low", "conf.high")
    expect_equal(unlist(table[table$method == method, columns]), unlist(tidy(fit)[columns]))
    generics <- unname(c(coef(fit), sqrt(vcov(fit)), confint(fit)))
    expect_equal(generics, unlist(tidy(fit)[-1], use.names = FALSE))
    expect_identical(c(nobs(fit), nrow(glance(fit))), c(120L, 1L))
    expect_equal(mean(1 - predict(fit, case$data)), glance(fit)$borrowed)
    expect_match(printed_text(summary(fit)), borrow_methods[[method]]$label)
  }
  expect_identical(colnames(confint(fit, level = 0.9)), c("5 %", "95 %"))
})

test_that("predict() reads new rows by name, and borrows nothing for an unknown kind of row", {
  set.seed(3)
  case <- borrow_case()
  fit <- borrow_ate(case$study, case$historical)
  rows <- case$data[1:4, ]
  expect_identical(predict(fit, rev(rows[1:3])), predict(fit, rows))
  many <- rep_len(1:3, 2 * weight_block_rows + 1)
  expect_equal(predict(fit, rows[many, ]), predict(fit, rows)[many])
  expect_identical(predict(fit, rows[0, ]), numeric())
  expect_identical(predict(fit, transform(rows, site = "east")), rep(1, 4))
  expect_identical(predict(fit, transform(rows, age = NA)), rep(1, 4))
  expect_error(predict(fit, rows[-1]), "age")
  expect_error(predict(fit), "newdata")
})

test_that("the plots show the fit's own numbers", {
  set.seed(4)
  case <- borrow_case()
  fit <- borrow_ate(case$study, case$historical)
  layer <- function(plot, index) ggplot2::layer_data(plot, index)
  expect_equal(layer(plot(fit), 2)$xmin, summary(fit)$estimates$conf.low)
  expect_equal(layer(plot(fit, "bias"), 1)$ymin[1], confint(fit, max_bias = 0)[1])
  by_site <- tapply(predict(fit, case$data), case$data$site, mean)
  expect_equal(layer(plot(fit, "weight", "site"), 1)$x, as.vector(by_site))
  expect_error(plot(fit, "weight", "height"), "covariate")
  expect_error(plot(borrow_ate(case$study, method = "edo"), "bias"), "borrows nothing")
})

test_that("mice pools borrowed estimates by Rubin's rules, with their own degrees of freedom", {
  skip_if_not_installed("mice")
  set.seed(5)
  case <- borrow_case()
  fits <- lapply(1:3, function(imputation) {
    data <- transform(case$data, y = y + rnorm(120, sd = 0.3), id = rep(1:12, each = 10))
    borrow_ate(borrow_study(data, cluster = "id"), case$historical, cluster = FALSE)
  })
  pooled <- mice::pool(fits)$pooled
  estimates <- vapply(fits, coef, numeric(1))
  expect_equal(pooled$estimate, mean(estimates))
  expect_equal(pooled$t, mean(vapply(fits, vcov, numeric(1))) + 4 / 3 * var(estimates))
  expect_lt(pooled$df, 12)
  expect_refusal(tidy(fits[[1]], exponentiate = TRUE), "`exponentiate` cannot be used")
})
