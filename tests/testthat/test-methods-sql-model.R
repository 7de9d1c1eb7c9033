test_that("a model's SQL gives its predictions, also on rows unlike any it has seen", {
  skip_if_not_installed("RSQLite")
  connection <- DBI::dbConnect(RSQLite::SQLite())
  withr::defer(DBI::dbDisconnect(connection))
  RSQLite::initExtension(connection)
  quote <- function(label) as.character(DBI::dbQuoteString(connection, label))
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
  DBI::dbWriteTable(connection, "new", new)
  x <- covariate_frame(data)
  expect_length(learner_encoder(x, "additive")$count$zooms, 2)
  columns <- stats::setNames(nm = names(data))
  for (names in list(names(data), "site", character())) {
    for (y in list(rnorm(n, mean), rbinom(n, 1, plogis(mean)), rep(-1, n))) {
      encoder <- learner_encoder(x, "additive", names)
      model <- fit_learner("additive", encode(encoder, x), y)
      query <- paste("SELECT", learner_sql(model, encoder, columns, quote), "FROM new")
      expected <- predict_learner(model, encode(encoder, prediction_frame(x$specs, new)))
      expect_equal(DBI::dbGetQuery(connection, query)[[1]], expected, tolerance = 1e-12)
    }
  }
})

test_that("a model that is not a built-in regression is refused", {
  model <- fit_learner(function(...) identity, diag(2), 1:2)
  expect_error(learner_sql(model, list(), list(), identity), "cannot be written as SQL")
})
