# All that depends on the database. No form here depends on a collation or a setting of the session.
#
# A dialect has these functions of R's text:
#   name, text  an identifier; a literal
#   name_key    the part of a name that tells columns apart
# the name of its `double` type, whether it `has_dates`, and these templates of a column:
#   label       its text, in a form that compares byte for byte
#   numeric, logical, date, datetime
#               the number that R holds for that kind of column
#   invalid     by kind, a condition under which the column holds something else
#   is_code     a condition under which a factor is stored as a number or a logical; `code` is that
#               number
#   is_padded   a condition under which the column's type ignores trailing spaces, if one does
#   displayed   the number that a client is shown, if that can differ from `numeric`
#   log         the natural logarithm, of any number

sql_dialect <- function(name) {
  switch(name, sqlite = sqlite_dialect(), postgresql = postgresql_dialect(), mariadb_dialect())
}

# By the class of a connection. A subclass, such as Redshift's or MySQL's, is another database.
connection_dialects <- c(
  SQLiteConnection = "sqlite", PqConnection = "postgresql", PostgreSQLConnection = "postgresql",
  MariaDBConnection = "mariadb"
)

choose_dialect <- function(con, dialect) {
  dialects <- unique(connection_dialects)
  if (!is.null(con) && !(isS4(con) && inherits(con, "DBIConnection"))) {
    refuse_argument("con", "a DBI connection or NULL", con)
  }
  if (!is.null(dialect)) check_choice(dialect, dialects)
  own <- connection_dialects[names(connection_dialects) == class(con)[1]]
  chosen <- unique(c(unname(own), dialect))
  if (length(chosen) == 1) return(chosen)
  if (length(chosen) == 2) {
    refuse("{.arg dialect} is {.val {dialect}}, but {.arg con} is to {.val {own}}. Give only one.")
  }
  if (is.null(con)) {
    refuse(c(
      "{.fn as_sql} needs to know the database, because the same SQL means other things in others.",
      i = "Give a connection as {.arg con}, or a {.arg dialect}, one of {.val {dialects}}."
    ))
  }
  refuse(c(
    "{.fn as_sql} is not tested with a connection of class {.cls {class(con)[1]}}.",
    i = "If its database follows one of {.val {dialects}}, give that as {.arg dialect}.",
    i = "Then compare the query's result with {.fn predict} on your own rows."
  ))
}

enclose <- function(text, mark) {
  sprintf("%1$s%2$s%1$s", mark, gsub(mark, strrep(mark, 2), enc2utf8(text), fixed = TRUE))
}

# SQLite reads a name in double quotes as text if there is no such column. Any column may hold any
# type, and text ranks above all numbers unless the bounds are converted, which `+` prevents.
sqlite_dialect <- function() {
  # JULIANDAY rounds to a millisecond, so the fraction of a second is read from the text.
  fraction <- "CAST('0' || SUBSTR(%1$s, 20) AS REAL)"
  seconds <- paste0("ROUND((JULIANDAY(%1$s) - 2440587.5) * 86400 - ", fraction, ") + ", fraction)
  day <- "[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]"
  times <- c(
    date = sqlite_time(day, "JULIANDAY(%1$s) - 2440587.5"),
    datetime = sqlite_time(paste0(day, "*"), seconds)
  )
  list(
    name = function(names) enclose(names, "`"), text = function(text) enclose(text, "'"),
    name_key = function(names) chartr("A-Z", "a-z", names), double = "REAL", has_dates = FALSE,
    label = "CAST(%s AS TEXT) COLLATE BINARY",
    numeric = "%s", logical = "%s", date = times[["date"]], datetime = times[["datetime"]],
    invalid = c(
      logical = "+%s NOT IN (0, 1)", vapply(c(numeric = "+%s", times), sql_not_finite, "")
    ),
    is_code = "TYPEOF(%s) IN ('integer', 'real')", code = "%s",
    # RSQLite may lack LN, and its LOG is natural where SQLite's own is common.
    log = paste0("(LOG10(%s) * ", model_number(log(10)), ")")
  )
}

# SQLite has no dates: a column holds R's number, or ISO text. Other text stays text.
sqlite_time <- function(pattern, number) {
  paste0("COALESCE(CASE WHEN %1$s GLOB '", pattern, "' THEN ", number, " END, %1$s)")
}

# A number is read through its text, as a client reads it: widening a REAL would turn 1.2 into
# 1.2000000477. A column of another type is an error, as is a date-time in place of a date.
postgresql_dialect <- function() {
  numbers <- c(
    numeric = "%s::text::float8", date = "(%s - DATE '1970-01-01')",
    datetime = "EXTRACT(EPOCH FROM %s)::float8"
  )
  c(as.list(numbers), list(
    name = function(names) enclose(names, "\""), text = postgresql_text,
    name_key = function(names) lapply(enc2utf8(names), function(name) charToRaw(name)[1:63]),
    double = "DOUBLE PRECISION", has_dates = TRUE,
    label = "%s::text COLLATE \"C\"", logical = "%s::integer",
    invalid = c(
      logical = "%s::text !~ '^(true|false|[01]([.]0*)?)$'",
      datetime = "%s NOT BETWEEN TIMESTAMP '0001-01-01' AND TIMESTAMP '9999-12-31'",
      vapply(numbers[c("numeric", "date")], sql_not_finite, "")
    ),
    is_code = "JSON_TYPEOF(TO_JSON(%s)) IN ('number', 'boolean')",
    code = "CASE %1$s::text WHEN 'true' THEN 1 WHEN 'false' THEN 0 ELSE %1$s::text::float8 END",
    is_padded = "PG_TYPEOF(%s)::text = 'character'", log = "LN(%s)"
  ))
}

# A backslash in plain quotes depends on standard_conforming_strings.
postgresql_text <- function(text) {
  quoted <- enclose(text, "'")
  escaped <- gsub("\\", "\\\\", quoted, fixed = TRUE)
  paste0(ifelse(escaped == quoted, "", "E"), escaped)
}

# MariaDB converts any type to any other without an error, so each column's text is checked. It
# shows a TIMESTAMP, but not a DATETIME, in the session's zone, so the two agree only under UTC.
mariadb_dialect <- function() {
  days <- "DATEDIFF(%1$s, '1970-01-01')"
  seconds <- "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', %1$s) / 1e6)"
  unlike <- function(pattern) paste0("CAST(%1$s AS CHAR) NOT REGEXP '^", pattern, "$'")
  unread <- function(number) paste0("(LENGTH(%1$s) > 0 AND ", number, " IS NULL)")
  day <- "[0-9]{4}-[0-9]{2}-[0-9]{2}"
  list(
    name = function(names) enclose(names, "`"), text = mariadb_text,
    name_key = tolower, double = "DOUBLE", has_dates = TRUE,
    label = "CAST(CONVERT(%s USING utf8mb4) AS BINARY)",
    numeric = "CAST(%s AS DOUBLE)", displayed = "CAST(CAST(%s AS CHAR) AS DOUBLE)",
    logical = "%s", date = days, datetime = seconds,
    invalid = c(
      numeric = unlike("-?[0-9]+([.][0-9]*)?(e[-+]?[0-9]+)?"),
      # A BIT shows as a byte.
      logical = "(%1$s NOT IN (0, 1) OR CAST(%1$s AS CHAR) REGEXP '[^01.[:cntrl:]]|^$')",
      date = sql_any(c(unlike(day), unread(days))),
      datetime = sql_any(c(
        unlike(paste0(day, "([ T][0-9:.]+)?")), unread(seconds),
        paste0("ABS(UNIX_TIMESTAMP(%1$s) - ", seconds, ") > 1")
      ))
    ),
    is_code = "(CHARSET(%1$s) = 'binary' AND COERCIBILITY(%1$s) > 4)", code = "CAST(%s AS DOUBLE)",
    log = "LN(%s)"
  )
}

# A backslash depends on sql_mode, so text with one goes in hexadecimal. The prefix frees text that
# is not ASCII from the connection's character set; all get it, so that their collations agree.
mariadb_text <- function(text) {
  text <- enc2utf8(text)
  quoted <- enclose(text, "'")
  slashed <- grepl("\\", text, fixed = TRUE)
  quoted[slashed] <- vapply(text[slashed], function(one) {
    sprintf(" X'%s'", paste(charToRaw(one), collapse = ""))
  }, character(1))
  is_plain <- !any(slashed | grepl("[^ -~]", text, perl = TRUE, useBytes = TRUE))
  if (is_plain) quoted else paste0("_utf8mb4", quoted)
}

# Databases rank NaN above all numbers.
sql_not_finite <- function(sql) paste(sql, "NOT BETWEEN -1e308 AND 1e308")
