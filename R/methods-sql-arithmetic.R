# R's arithmetic in SQL. Where R gives Inf or NaN, a database gives NULL or an error, and NULL would
# pass for a missing value. So each result avoids the error, and says where it is `undefined`.

# Fills `template` with the operands. The result is undefined where `fails`, or where an operand is
# undefined, so this is only for operations that keep an infinity infinite.
sql_calculate <- function(template, operands, scope, fails = NULL) {
  if (!all(vapply(operands, is_quantity, logical(1)))) return(NULL)
  undefined <- c(unlist(lapply(operands, `[[`, "undefined")), fails)
  if (length(undefined) > 0 && length(operands) > 1) {
    # A missing operand makes the result missing, whatever the other is.
    present <- vapply(operands, function(value) {
      sql_any(c(paste("NOT", sql_is_missing(value)), value$undefined))
    }, character(1))
    undefined <- paste(c(sql_any(undefined), present), collapse = " AND ")
  }
  sql <- do.call(sprintf, c(template, lapply(operands, sql_double, scope)))
  if (length(undefined) > 0) undefined <- sql_any(undefined)
  sql_value("numeric", sql, double = TRUE, undefined = undefined)
}

# R gives differences of times in units that depend on the data, so those are left out.
sql_arithmetic <- function(operator, x, y, scope) {
  if (is.null(y)) return(sql_calculate(sprintf("(%s %%s)", operator), list(x), scope))
  if ("datetime" %in% c(x$kind, y$kind)) return(NULL)
  sql_calculate(sprintf("(%%s %s %%s)", operator), list(x, y), scope)
}

sql_divide <- function(scope, x, y) {
  if (!all_defined(y)) return(NULL)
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

# LOG is natural in some databases and common in others, and some lack LN. All agree on LOG10.
sql_log <- function(scope, x, base = list(constant = exp(1))) {
  base <- base$constant
  if (!is_quantity(x) || !is_number(base) || base <= 1) return(NULL)
  rescale <- model_number(log(10, base))
  template <- paste0("(LOG10(CASE WHEN %1$s > 0 THEN %1$s END) * ", rescale, ")")
  if (base %in% c(2, 10)) {
    # R is exact at powers of these bases, and cuts fall on whole numbers.
    template <- sprintf(
      "CASE WHEN %%1$s = POWER(%1$s, ROUND(%2$s)) THEN ROUND(%2$s) ELSE %2$s END",
      sql_cast(base, scope), template
    )
  }
  result <- sql_calculate(template, list(x), scope, fails = paste(sql_numeric(x), "<= 0"))
  saturate(result, x, paste(sql_numeric(x), "= 0"), -1)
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
  sql_calculate(template, list(x, y), scope)
}
