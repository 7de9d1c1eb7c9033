# What SQLite gives each row of `data`, with the connection's quoting or the standard's.
sql_predictions <- function(fit, data, standard = FALSE) {
  con <- DBI::dbConnect(RSQLite::SQLite())
  on.exit(DBI::dbDisconnect(con))
  DBI::dbWriteTable(con, "people", data)
  query <- paste("SELECT", as_sql(fit, if (!standard) con), "AS arm FROM people ORDER BY rowid")
  as.character(DBI::dbGetQuery(con, query)$arm)
}

# What predict() gives each row, and NA for a row at which it stops.
row_predictions <- function(fit, data) {
  tryCatch(as.character(suppressWarnings(predict(fit, data))), safepolicy_error = function(error) {
    if (nrow(data) == 1) return(NA_character_)
    halves <- split(data, seq_len(nrow(data)) > nrow(data) / 2)
    unlist(lapply(halves, row_predictions, fit = fit), use.names = FALSE)
  })
}

expect_same_in_sql <- function(fit, data, standard = c(FALSE, TRUE)) {
  expected <- row_predictions(fit, data)
  for (each in standard) expect_identical(sql_predictions(fit, data, each), expected)
  invisible(expected)
}

treat_if <- function(test) branch(test, leaf(1), leaf(0))
