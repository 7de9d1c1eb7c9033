# Each condition of a rule as two SQL conditions, `yes` and `no`. Neither is true of a row that
# condition_holds() cannot decide.

condition_sql <- function(condition, scope) UseMethod("condition_sql")

sql_sides <- function(condition) c(yes = condition, no = sprintf("NOT (%s)", condition))

with_missing_side <- function(sides, condition, value) {
  if (is.na(condition$missing)) return(sides)
  side <- if (condition$missing) "yes" else "no"
  replace(sides, side, sql_any(c(sides[[side]], sql_is_missing(value))))
}

#' @export
condition_sql.cut_condition <- function(condition, scope) {
  value <- scope$covariates[[condition$name]]
  value[c("saturated", "inexact")] <- NULL
  operators <- if (condition$strict) c(yes = "<", no = ">=") else c(yes = "<=", no = ">")
  cut <- sql_constant(condition$cut, scope)
  sides <- vapply(operators, function(operator) sql_compare(value, operator, cut, scope), "")
  if (condition$cut == Inf) sides <- c(yes = paste("NOT", sql_is_missing(value)), no = "1 = 0")
  with_missing_side(sides, condition, value)
}

#' @export
condition_sql.levels_condition <- function(condition, scope) {
  value <- scope$covariates[[condition$name]]
  sides <- c(
    yes = sql_has_label(value, condition$levels, scope),
    no = sql_has_label(value, condition$others, scope)
  )
  with_missing_side(sides, condition, value)
}

#' @export
condition_sql.linear_condition <- function(condition, scope) {
  terms <- vapply(condition$parts, sql_points, character(1), scope)
  total <- sprintf("(%s)", paste(terms, collapse = " + "))
  cut <- sql_number(condition$cut, scope)
  c(yes = paste(total, ">", cut), no = paste(total, "<=", cut))
}

sql_points <- function(part, scope) {
  value <- scope$covariates[[part$name]]
  points <- sql_constant(part$points, scope)$sql
  if_missing <- sql_number(part$missing, scope)
  if (is.null(part$levels)) {
    product <- paste(points, "*", sql_double(value, scope))
    return(if (is.na(part$missing)) product else sprintf("COALESCE(%s, %s)", product, if_missing))
  }
  cases <- c(sql_each_label(value, part$levels, scope), sql_is_missing(value))
  sql_cast(sql_case(cases, c(points, if_missing)), scope)
}

sql_each_label <- function(value, labels, scope) {
  vapply(labels, function(label) sql_has_label(value, label, scope), "", USE.NAMES = FALSE)
}

# A CASE, because SQLite refuses a chain of a thousand ORs.
#' @export
condition_sql.cells_condition <- function(condition, scope) {
  matches <- Map(function(cells, value) {
    distinct <- unique(cells)
    vapply(distinct, sql_is_cell, character(1), value, scope)[match(cells, distinct)]
  }, condition$cells, scope$covariates[names(condition$cells)])
  listed <- sql_case(do.call(paste, c(unname(matches), sep = " AND ")), 1)
  c(yes = paste(listed, "= 1"), no = paste(listed, "IS NULL"))
}

sql_is_cell <- function(cell, value, scope) {
  if (is.na(cell)) return(sql_is_missing(value))
  if (is.character(cell)) return(sql_has_label(value, cell, scope))
  # A function may round its last bit another way than in R.
  if (is_calculated(value)) return(sql_near(value$sql, cell, 1e-14))
  sql_compare(value, "=", sql_constant(cell, scope), scope)
}

#' @export
condition_sql.effect_condition <- function(condition, scope) {
  values <- scope$covariates[names(condition$known)]
  columns <- Map(sql_model_column, values, condition$known, list(scope))
  seen <- unlist(Map(sql_was_seen, values, condition$known, list(scope)))
  effect <- nuisance_sql(condition$model, condition$encoder, columns, scope$text)
  vapply(c(yes = "> 0", no = "<= 0"), function(sign) {
    paste(c(seen, paste(effect, sign)), collapse = " AND ")
  }, character(1))
}

# The model takes a factor as its labels, with NULL for a blank. Codes must be spelt out as labels.
sql_model_column <- function(value, known, scope) {
  if (is.null(known$levels)) return(sql_double(value, scope))
  is_coded <- length(c(value$aliases, stored_codes(known$levels, known$levels))) > 0
  if (value$kind == "text" && !is_coded && !any(endsWith(known$levels, " "))) {
    return(sql_case(paste("NOT", sql_is_missing(value)), value$sql))
  }
  labels <- sql_case(sql_each_label(value, known$levels, scope), scope$text(known$levels))
  sprintf(scope$label, labels)
}

sql_was_seen <- function(value, known, scope) {
  if (is.null(known$levels)) return(if (!known$missing) paste("NOT", sql_is_missing(value)))
  sql_any(c(sql_has_label(value, known$levels, scope), if (known$missing) sql_is_missing(value)))
}

# A formula gives TRUE or FALSE, the arms' labels, or 1 and 0; see as_treated().
#' @export
condition_sql.formula_condition <- function(condition, scope) {
  value <- sql_translate(condition$expr, scope)
  if (value$kind == "logical") return(sql_sides(value$sql))
  labels <- as.character(condition$labels)
  if (value$kind == "numeric" && !setequal(labels, 0:1)) {
    if (any(grepl("^[-+.0-9e]+$", labels))) {
      refuse(c(
        "{.code {condition$label}} gives numbers, which could be labels or 1 for treatment.",
        i = "To write it as SQL, make it a comparison that is TRUE for the rows to treat."
      ))
    }
    labels <- c("0", "1")
  }
  c(yes = sql_has_label(value, labels[2], scope), no = sql_has_label(value, labels[1], scope))
}

#' @export
condition_sql.function_condition <- function(condition, scope) {
  refuse(c(
    "The rule {.code {condition$label}} is an R function, which cannot be written as SQL.",
    i = "Give it as a formula, such as {.code ~ age < 60}, and fit again."
  ))
}
