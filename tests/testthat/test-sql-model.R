test_databases("a model's SQL gives its predictions, also on unfamiliar rows", function(con) {
  dialect <- sql_dialect(choose_dialect(con, NULL))
  set.seed(1)
  n <- 4000
  data <- data.frame(
    a = rnorm(n), b = rlnorm(n), count = rpois(n, 3), flag = runif(n) < 0.3, fixed = 2,
    site = sample(c("it's", "--", "c", NA), n, TRUE), grade = ordered(sample(letters[1:3], n, TRUE))
  )
  mean <- with(data, {
    sin(2 * a) + abs(a) * log(b) + (site %in% "--") * a + flag * sqrt(count) + (grade > "a") +
      3 * (a > 0.5) * (b < 1)
  })
  data$a[1:200] <- NA
  data$a[seq(205, n, 10)] <- -9999
  data$count[seq(3, n, 10)] <- c(9998, 1e9)
  new <- transform(data[101:500, ], a = 3 * a, b = 10 * b - 5, grade = as.character(grade))
  new[1:5 * 50, ] <- NA
  new$site[1:10 * 30] <- "unseen"
  x <- covariate_frame(data)
  expect_length(nuisance_encoder(x, "additive")$count$zooms, 2)
  columns <- lapply(sql_scope(dialect, x$specs)$covariates, function(value) {
    if (value$kind == "text") value$sql else sql_double(value, dialect)
  })
  for (names in list(names(data), "site", character())) {
    for (y in list(rnorm(n, mean), rbinom(n, 1, plogis(mean)), rep(-1, n))) {
      encoder <- nuisance_encoder(x, "additive", names)
      model <- fit_nuisance("additive", encode(encoder, x), y)
      sql <- nuisance_sql(model, encoder, columns, dialect$text)
      expected <- predict_nuisance(model, encode(encoder, prediction_frame(x$specs, new)))
      expect_equal(sql_values(con, sql, new), expected, tolerance = 1e-12)
    }
  }
})

test_that("a model that is not a built-in regression is refused", {
  model <- fit_nuisance(function(...) identity, diag(2), 1:2)
  expect_error(nuisance_sql(model, list(), list(), identity), "cannot be written as SQL")
})
