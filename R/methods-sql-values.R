# Columns and constants in SQL, and comparisons of them.
#
# A value is a list. Its `kind` is "numeric", "date" or "datetime" (`sql` is the number that R
# holds), "logical" (`sql` is a condition) or "text". It may also have:
#   undefined  a condition under which R has Inf or NaN, while `sql` is NULL
#   saturated  `sql` with huge numbers in place of those infinities
#   constant   the R value, if it is the same in every row
#   stored     a date's or logical's own column; `levels`, an ordered column's
#   units      those of a time difference

sql_value <- function(kind, sql, ...) list(kind = kind, sql = sql, ...)

sql_column <- function(name, type, scope) {
  column <- scope$name(name)
  switch(type$kind,
    numeric = sql_value("numeric", column, units = type$units),
    logical = sql_value("logical", sprintf("(CAST(%s AS INTEGER) = 1)", column), stored = column),
    date = ,
    datetime = sql_value(type$kind, sql_time(column, type$kind, scope), stored = column),
    sql_value("text", column, levels = if (type$kind == "ordered") type$levels)
  )
}

# Days or seconds since 1970. SQLite has no such types: a column holds that number, or ISO text.
sql_time <- function(column, kind, scope) {
  if (!scope$sqlite) {
    return(sprintf("(EXTRACT(EPOCH FROM %s)%s)", column, if (kind == "date") " / 86400" else ""))
  }
  sprintf(
    "CASE WHEN TYPEOF(%1$s) = 'text' THEN COALESCE(%2$s, %1$s) ELSE %1$s END", column,
    sprintf("ROUND((JULIANDAY(%s) - 2440587.5) * %d, 3)", column, if (kind == "date") 1 else 86400)
  )
}

sql_constant <- function(value, scope) {
  kind <- column_kind(value)
  if (kind %in% c("factor", "ordered")) {
    return(sql_value("text", scope$text(as.character(value)), constant = as.character(value)))
  }
  text <- if (kind == "logical") {
    sprintf("(1 = %s)", ifelse(is.na(value), "NULL", as.integer(value)))
  } else {
    vapply(as.double(value), sql_number, character(1), scope)
  }
  sql_value(kind, text, constant = value, units = if (inherits(value, "difftime")) units(value))
}

# A database may read a long decimal one bit away from R's reading, which would move a row that
# lies on a cut. So a long one is written as a whole number times powers of two, which is exact.
sql_number <- function(value, scope) {
  if (is.na(value)) return("NULL")
  value <- max(-1e308, min(value, 1e308))
  whole <- value == floor(value) && abs(value) <= 2^53
  text <- sprintf(if (whole) "%.0f" else "%.12g", value)
  if (as.double(text) == value) return(if (value < 0) sprintf("(%s)", text) else text)
  exponent <- max(floor(log2(abs(value))) - 53, -1074)
  steps <- diff(unique(c(seq(0, abs(exponent), by = 60), abs(exponent))))
  factors <- paste(sprintf(" %s %.0f", if (exponent < 0) "/" else "*", 2^steps), collapse = "")
  sprintf("(CAST(%.0f AS %s)%s)", value / 2^exponent, scope$double, factors)
}

# A value as a number; TRUE is 1.
sql_numeric <- function(value) {
  if (value$kind != "logical") return(value$sql)
  if (!is.null(value$stored)) return(sprintf("CAST(%s AS INTEGER)", value$stored))
  sprintf("CASE WHEN %1$s THEN 1 WHEN NOT %1$s THEN 0 END", value$sql)
}

# Arithmetic is done in doubles, as in R. A database would divide whole numbers as whole numbers.
sql_double <- function(value, scope) {
  if (isTRUE(value$double)) value$sql else sql_cast(sql_numeric(value), scope)
}

sql_cast <- function(sql, scope) sprintf("CAST(%s AS %s)", sql, scope$double)

# The cast lets a factor's column hold numeric codes.
sql_is_missing <- function(value) {
  if (value$kind != "text") return(sprintf("(%s IS NULL)", sql_numeric(value)))
  sprintf("(%1$s IS NULL OR TRIM(CAST(%1$s AS CHAR(255))) = '')", value$sql)
}

sql_case <- function(conditions, results) {
  sprintf("CASE %s END", paste("WHEN", conditions, "THEN", results, collapse = " "))
}

sql_any <- function(conditions) {
  if (length(conditions) == 0) return("1 = 0")
  if (length(conditions) == 1) conditions else sprintf("(%s)", paste(conditions, collapse = " OR "))
}

# `operator` is SQL's. Databases that have dates compare one with a date more widely than they
# count its days.
sql_compare <- function(left, operator, right, scope) {
  day <- if (left$kind == "date" && !scope$sqlite) as.double(right$constant)
  if (!is.null(left$stored) && rlang::is_scalar_integerish(day, finite = TRUE)) {
    return(sprintf("%s %s DATE '%s'", left$stored, operator, format(.Date(day))))
  }
  paste(left$saturated %||% sql_numeric(left), operator, right$saturated %||% sql_numeric(right))
}

# Whether a value, read as a factor, has one of these labels.
sql_has_label <- function(value, labels, scope) {
  if (length(labels) == 0) return("1 = 0")
  truth <- match(labels, c("FALSE", "TRUE")) - 1
  if (value$kind == "text") {
    # A factor of TRUE and FALSE may be stored as a logical, which SQLite keeps as 1 and 0.
    spellings <- c(labels, if (!anyNA(truth)) truth)
    return(sprintf("%s IN (%s)", value$sql, toString(scope$text(spellings))))
  }
  numbers <- switch(value$kind,
    logical = truth,
    numeric = suppressWarnings(as.double(labels)),
    refuse("A date read as a factor cannot be written as SQL. Compute it as a column of text.")
  )
  numbers <- numbers[!is.na(numbers)]
  sql_any(vapply(numbers, function(number) {
    sql_equals(value, number, scope, rounded = number != floor(number))
  }, character(1)))
}

# A label has 15 digits, and a function may round its last bit another way than in R.
sql_equals <- function(value, number, scope, rounded = FALSE) {
  if (!rounded) return(sql_compare(value, "=", sql_constant(number, scope), scope))
  sprintf("ABS(%s - %s) <= %.1e", sql_numeric(value), model_number(number), 1e-14 * abs(number))
}
