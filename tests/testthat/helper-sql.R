# tools/databases.sh starts the servers, and names their sockets in these variables.
server_socket <- function(variable, driver) {
  skip_if(!nzchar(Sys.getenv(variable)), paste(variable, "names no server"))
  skip_if_not_installed(driver)
  Sys.getenv(variable)
}

connect_to <- function(dialect) {
  switch(dialect,
    sqlite = {
      skip_if_not_installed("RSQLite")
      DBI::dbConnect(RSQLite::SQLite())
    },
    postgresql = {
      folder <- server_socket("SAFEPOLICY_POSTGRESQL", "RPostgres")
      DBI::dbConnect(
        RPostgres::Postgres(),
        host = folder, port = 5432, user = "postgres", dbname = "postgres",
        options = "-c client_min_messages=warning"
      )
    },
    mariadb = {
      socket <- server_socket("SAFEPOLICY_MARIADB", "RMariaDB")
      DBI::dbConnect(
        RMariaDB::MariaDB(),
        host = "localhost", unix.socket = socket, username = "root", dbname = "tests"
      )
    }
  )
}

# Runs `test(con)` as one test in each database.
test_databases <- function(description, test, dialects = c("sqlite", "postgresql", "mariadb")) {
  for (dialect in dialects) {
    test_that(sprintf("%s (%s)", description, dialect), {
      withr::local_timezone("America/New_York")
      con <- connect_to(dialect)
      withr::defer(DBI::dbDisconnect(con))
      test(con)
    })
  }
}

# The one of `sqlite`, `postgresql` and `mariadb` that suits the connection.
by_dialect <- function(con, ...) list(...)[[choose_dialect(con, NULL)]]

# Evaluates `sql` on each row of `data`. `types` names the columns that need a type of their own.
sql_values <- function(con, sql, data, types = NULL) {
  data$position <- seq_len(nrow(data))
  defaults <- vapply(data, DBI::dbDataType, character(1), dbObj = con)
  fields <- paste(DBI::dbQuoteIdentifier(con, names(data)), replace(defaults, names(types), types))
  DBI::dbExecute(con, sprintf("CREATE TEMPORARY TABLE people (%s)", toString(fields)))
  on.exit(DBI::dbExecute(con, "DROP TABLE people"))
  data[] <- lapply(data, function(values) if (is.factor(values)) as.character(values) else values)
  DBI::dbAppendTable(con, "people", data)
  DBI::dbGetQuery(con, paste("SELECT", sql, "AS answer FROM people ORDER BY position"))$answer
}

sql_predictions <- function(con, fit, data, types = NULL) {
  sql <- as_sql(fit, con)
  as.character(sql_values(con, sql, data, types))
}

# What predict() gives each row, and NA for a row at which it stops.
row_predictions <- function(fit, data) {
  tryCatch(as.character(suppressWarnings(predict(fit, data))), safepolicy_error = function(error) {
    if (nrow(data) == 1) return(NA_character_)
    halves <- split(data, seq_len(nrow(data)) > nrow(data) / 2)
    unlist(lapply(halves, row_predictions, fit = fit), use.names = FALSE)
  })
}

expect_same_in_sql <- function(con, fit, data, types = NULL, label = NULL) {
  expected <- row_predictions(fit, data)
  expect_identical(sql_predictions(con, fit, data, types), expected, label = label)
  invisible(expected)
}

# The database may give NULL or an error, but no arm.
expect_no_answer <- function(con, fit, data, types = NULL) {
  sql_values(con, "1", data, types)
  sql <- as_sql(fit, con)
  answers <- tryCatch(sql_values(con, sql, data, types), error = function(error) NA)
  expect_true(all(is.na(answers)), label = toString(c(types, format(data[[1]]))))
}

treat_if <- function(test) branch(test, leaf(to_treated), leaf(to_control))

formula_policy <- function(formula, study, fallback = NULL) {
  hand_policy(as_rule(formula, study$x, study$labels, "rule"), study, fallback)
}
