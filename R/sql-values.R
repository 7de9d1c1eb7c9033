# Columns and constants in SQL, and comparisons of them.
#
# A value is a list. Its `kind` is "numeric", "date" or "datetime" (`sql` is the number that R
# holds), "logical" (`sql` is a condition) or "text". It may also have:
#   double     TRUE if `sql` is sure to be a double
#   undefined  a condition under which R has Inf or NaN, while `sql` is NULL
#   saturated  `sql` with huge numbers in place of those infinities
#   fails, absent
#              for a calculation, the conditions that make it undefined, and that make it missing
#   inexact    TRUE if its last bit may differ from R's
#   operator   the one outermost in `sql`, and for AND and OR its `terms`
#   constant   the R value, if it is the same in every row
#   stored     the column of a date or a factor; `levels`, an ordered column's
#   known      the labels that R gives back to a factor stored as numbers; see as_labels()
#   aliases    the labels that R reads in place of some stored values, named by those values
#   number     a logical column as 0 or 1
#   units      those of a time difference

sql_value <- function(kind, sql, ...) list(kind = kind, sql = sql, ...)

sql_column <- function(name, type, scope) {
  column <- scope$name(name)
  if (is_categorical(type)) {
    return(sql_value(
      "text", sprintf(scope$label, column),
      stored = column, known = type$levels, levels = if (type$kind == "ordered") type$levels,
      aliases = type$labels[is_unique(names(type$labels))]
    ))
  }
  number <- sprintf(scope[[type$kind]], column)
  switch(type$kind,
    numeric = sql_value("numeric", number, double = number != column, units = type$units),
    logical = sql_value("logical", sprintf("(%s = 1)", number), number = number),
    sql_value(type$kind, number, stored = column)
  )
}

is_unique <- function(values) !values %in% values[duplicated(values)]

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
  value$number %||% sql_if(value$sql, 1, 0)
}

# NULL where the condition is. Writing it only once keeps nested conditions from doubling in length.
sql_if <- function(condition, yes, no) {
  sprintf("CASE %s WHEN (1 = 1) THEN %s WHEN (1 = 0) THEN %s END", condition, yes, no)
}

# Arithmetic is done in doubles, as in R. A database would divide whole numbers as whole numbers.
sql_double <- function(value, scope) {
  if (isTRUE(value$double)) value$sql else sql_cast(sql_numeric(value), scope)
}

sql_cast <- function(sql, scope) sprintf("CAST(%s AS %s)", sql, scope$double)

sql_is_missing <- function(value) {
  if (value$kind != "text") return(sprintf("(%s IS NULL)", sql_numeric(value)))
  sprintf("(%1$s IS NULL OR TRIM(%1$s) = '')", value$sql)
}

sql_case <- function(conditions, results) {
  sprintf("CASE %s END", paste("WHEN", conditions, "THEN", results, collapse = " "))
}

sql_any <- function(conditions) if (length(conditions) == 0) "1 = 0" else sql_join(conditions, "OR")

# A long list goes in groups, because SQLite refuses a chain of a thousand operators.
sql_join <- function(conditions, operator) {
  if (length(conditions) == 1) return(unname(conditions))
  if (length(conditions) > 100) {
    groups <- split(conditions, (seq_along(conditions) - 1) %/% 100)
    return(sql_join(vapply(groups, sql_join, character(1), operator), operator))
  }
  sprintf("(%s)", paste(conditions, collapse = sprintf(" %s ", operator)))
}

# `operator` is SQL's. A date is written as one, where the database has them, for people to read.
sql_compare <- function(left, operator, right, scope) {
  day <- if (left$kind == "date" && scope$has_dates) as.double(right$constant)
  if (!is.null(left$stored) && rlang::is_scalar_integerish(day, finite = TRUE) && abs(day) < 1e5) {
    return(sprintf("%s %s DATE '%s'", left$stored, operator, format(.Date(day))))
  }
  paste(sql_comparand(left, right), operator, sql_comparand(right, left))
}

# In R, log(x) equals log(3) where x is 3. So a logarithm within rounding of a constant counts as
# equal to it. Whole numbers are matched exactly; see log_template().
sql_comparand <- function(value, other) {
  sql <- value$saturated %||% sql_numeric(value)
  number <- other$constant
  if (!isTRUE(value$inexact) || !is_number(number) || number == floor(number)) return(sql)
  sprintf("CASE WHEN %s THEN %s ELSE %s END", sql_near(sql, number, 2e-15), other$sql, sql)
}

sql_near <- function(sql, number, tolerance) {
  limits <- model_number(number + c(-1, 1) * tolerance * abs(number))
  sprintf("%s BETWEEN %s AND %s", sql, limits[1], limits[2])
}

sql_in <- function(sql, constants) {
  if (length(constants) == 0) return("1 = 0")
  sprintf("%s IN (%s)", sql, paste(constants, collapse = ", "))
}

sql_among <- function(sql, numbers, scope) {
  sql_in(sql, vapply(as.double(numbers), sql_number, character(1), scope))
}

# Whether a value, read as a factor, has one of these labels.
sql_has_label <- function(value, labels, scope) {
  if (length(labels) == 0) return("1 = 0")
  switch(value$kind,
    text = sql_text_has_label(value, stored_spellings(labels, value$aliases), scope),
    logical = sql_among(sql_numeric(value), which(c("FALSE", "TRUE") %in% labels) - 1, scope),
    numeric = sql_has_code(value$sql, label_numbers(labels), scope),
    refuse("A date read as a factor cannot be written as SQL. Compute it as a column of text.")
  )
}

stored_spellings <- function(labels, aliases) {
  c(names(aliases)[aliases %in% labels], setdiff(labels, names(aliases)))
}

sql_text_has_label <- function(value, labels, scope) {
  matches <- sql_in(value$sql, scope$text(labels))
  if (is.null(value$stored)) return(matches)
  unpadded <- setdiff(sub(" +$", "", labels), c(labels, value$known))
  if (length(unpadded) > 0 && !is.null(scope$is_padded)) {
    is_padded <- sprintf(scope$is_padded, value$stored)
    matches <- sql_any(c(matches, paste(is_padded, "AND", sql_in(value$sql, scope$text(unpadded)))))
  }
  codes <- stored_codes(labels, if (length(value$aliases) > 0) character() else value$known)
  if (length(codes) == 0) return(matches)
  sprintf(
    "CASE WHEN %s THEN %s ELSE %s END", sprintf(scope$is_code, value$stored),
    sql_has_code(sprintf(scope$code, value$stored), codes, scope), matches
  )
}

# The numbers that R reads as one of these labels. It prints a whole number in full if it is stored
# as an integer, and a database keeps a logical as 0 or 1.
stored_codes <- function(labels, known) {
  known <- known %||% grep("^(-?[1-9][0-9]*|TRUE|FALSE)$", labels, value = TRUE)
  codes <- unique(c(label_numbers(labels), 0, 1))
  codes <- codes[is.finite(codes)]
  codes[as_labels(codes, known) %in% labels]
}

# A label has 15 digits.
sql_has_code <- function(sql, numbers, scope) {
  numbers <- numbers[is.finite(numbers)]
  whole <- numbers == floor(numbers)
  near <- vapply(numbers[!whole], sql_near, character(1), sql = sql, tolerance = 1e-14)
  sql_any(c(if (any(whole)) sql_among(sql, numbers[whole], scope), near))
}
