# R's arithmetic in SQL. Where R gives Inf or NaN, a database gives NULL or an error, and NULL would
# pass for a missing value. So each result avoids the error, and says where it is `undefined`.

# Fills `template` with the operands. The result is undefined where `fails`, or where an operand is
# undefined, so this is only for operations that keep an infinity infinite.
sql_calculate <- function(template, operands, scope, fails = NULL) {
  if (!all(vapply(operands, is_quantity, logical(1)))) return(NULL)
  fails <- unique(c(unlist(lapply(operands, `[[`, "fails")), fails))
  absent <- unique(unlist(lapply(operands, function(value) {
    if (is_calculated(value)) return(value$absent)
    if (is.null(value$constant) || is.na(value$constant)) sql_is_missing(value)
  })))
  # A missing operand makes the result missing, whatever the others are.
  undefined <- if (length(fails) > 0) sprintf("(%s AND NOT %s)", sql_any(fails), sql_any(absent))
  sql <- do.call(sprintf, c(template, lapply(operands, sql_double, scope)))
  sql_value("numeric", sql, double = TRUE, undefined = undefined, fails = fails, absent = absent)
}

is_infinity <- function(value) any(is.infinite(value$constant))

is_calculated <- function(value) !is.null(value$absent)

# Differences of times, which have units, are left out, as is arithmetic with an infinity.
sql_arithmetic <- function(operator, x, y, scope) {
  if (is.null(y)) return(sql_calculate(sprintf("(%s %%s)", operator), list(x), scope))
  if ("datetime" %in% c(x$kind, y$kind) || is_infinity(x) || is_infinity(y)) return(NULL)
  # A long sum needs no brackets, which a parser can nest only so deep.
  if (any(x$operator == c("*", "/", if (operator %in% c("+", "-")) c("+", "-")))) {
    x$sql <- substr(x$sql, 2, nchar(x$sql) - 1)
  }
  result <- sql_calculate(sprintf("(%%s %s %%s)", operator), list(x, y), scope)
  if (!is.null(result)) c(result, operator = operator)
}

sql_divide <- function(scope, x, y) {
  if (!all_defined(y) || is_infinity(x)) return(NULL)
  if (isTRUE(y$constant != 0)) return(sql_arithmetic("/", x, y, scope))
  by_zero <- paste(sql_numeric(y), "= 0")
  quotient <- sql_calculate("(%s / NULLIF(%s, 0))", list(x, y), scope, fails = by_zero)
  saturate(quotient, x, paste(by_zero, "AND", sql_numeric(x), c("> 0", "< 0")), c(1, -1))
}

# A comparison with an infinity has an answer in R, so it needs a stand-in of the same sign.
saturate <- function(result, operand, conditions, signs) {
  if (!is.null(result) && all_defined(operand)) {
    infinite <- sql_case(conditions, sprintf("%de308", signs))
    result$saturated <- sprintf("COALESCE(%s, %s)", result$sql, infinite)
  }
  result
}

sql_power <- function(scope, x, y) {
  if (!is_number(y$constant) || !y$constant %in% 1:100) return(NULL)
  sql_calculate(sql_cast(sprintf("POWER(%%s, %d)", y$constant), scope), list(x), scope)
}

sql_sqrt <- function(scope, x) {
  fails <- paste(sql_numeric(x), "< 0")
  root <- sql_calculate("SQRT(CASE WHEN %1$s >= 0 THEN %1$s END)", list(x), scope, fails)
  if (!is.null(root) && all_defined(x)) root$saturated <- root$sql
  root
}

# An underflow, which R rounds to zero, would fail the whole query.
sql_exp <- function(scope, x) {
  template <- "CASE WHEN %1$s < -708 THEN 0 ELSE EXP(%1$s) END"
  if (all_defined(x)) sql_calculate(template, list(x), scope)
}

sql_log <- function(scope, x, base = list(constant = exp(1))) {
  base <- base$constant
  if (!is_quantity(x) || !is_number(base) || base <= 1) return(NULL)
  template <- sprintf(scope$log, "CASE WHEN %1$s > 0 THEN %1$s END")
  if (base != exp(1)) template <- log_template(template, base, scope)
  result <- sql_calculate(template, list(x), scope, fails = paste(sql_numeric(x), "<= 0"))
  as_inexact(saturate(result, x, paste(sql_numeric(x), "= 0"), -1))
}

# Cuts fall on whole numbers, so a power of the base must get R's own value: a whole number, or for
# the likes of log(125, 5) one just beside it.
log_template <- function(natural, base, scope) {
  ratio <- sprintf("(%s / %s)", natural, model_number(log(base)))
  exponents <- seq_len(min(40, log(2^53, base)))
  beside <- (base^exponents)[log(base^exponents, base) != exponents]
  numbers <- function(values) vapply(values, sql_number, character(1), scope)
  powers <- c(numbers(beside), sprintf("POWER(%s, ROUND(%s))", model_number(base), ratio))
  logs <- c(numbers(log(beside, base)), sprintf("ROUND(%s)", ratio))
  sprintf("COALESCE(%s, %s)", sql_case(paste("%1$s =", powers), logs), ratio)
}

as_inexact <- function(value) if (!is.null(value)) c(value, inexact = TRUE)

# Rounding 1 + x loses a small x, which the second factor restores.
sql_log1p <- function(scope, x) {
  corrected <- paste(sprintf(scope$log, "1 + %1$s"), "* (%1$s / (1 + %1$s - 1))")
  template <- sql_case(c("1 + %1$s = 1", "%1$s > -1"), c("%1$s", corrected))
  result <- sql_calculate(template, list(x), scope, fails = paste(sql_numeric(x), "<= -1"))
  as_inexact(saturate(result, x, paste(sql_numeric(x), "= -1"), -1))
}

# A covariate's call holds the centre and scale that the study had.
sql_scale <- function(scope, x, center = NULL, scale = NULL) {
  is_fixed <- function(value) is_number(value$constant) || isFALSE(value$constant)
  if (!is_fixed(center) || !is_fixed(scale)) return(NULL)
  centred <- sql_arithmetic("-", x, center, scope)
  if (isFALSE(scale$constant) || is.null(centred)) centred else sql_divide(scope, centred, scale)
}

# LEAST and GREATEST skip NULL in some databases.
sql_extreme <- function(name, x, y, scope) {
  if (!all_defined(x, y)) return(NULL)
  operators <- if (name == "pmin") c("<=", ">") else c(">=", "<")
  template <- sql_case(paste("%1$s", operators, "%2$s"), c("%1$s", "%2$s"))
  result <- sql_calculate(template, list(x, y), scope)
  if (!is.null(result) && x$kind == "datetime") result$kind <- "datetime"
  result
}
