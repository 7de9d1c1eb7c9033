# R expressions as SQL values. Only a call whose result is sure to match R's is translated.

# `expr` is a capture_expression().
sql_translate <- function(expr, scope) {
  if (rlang::is_call(expr$call, "named_codes")) return(sql_named_codes(expr, scope))
  if (is.call(expr$call)) return(sql_part(expr$call, expr, scope))
  sql_column(expr$columns, expr$types[[1]], scope)
}

# A column whose value labels name its categories. It may hold the codes or the labels.
sql_named_codes <- function(expr, scope) {
  codes <- expr$types[[1]]$labels
  value <- sql_column(expr$columns, list(kind = "factor"), scope)
  replace(value, "aliases", list(stats::setNames(names(codes), codes)))
}

# A long sum or condition nests in its first argument, so a loop follows that and spares the stack.
sql_part <- function(part, expr, scope) {
  reads <- function(part) any(all.vars(part) %in% expr$columns)
  calls <- list()
  while (is.call(part) && reads(part)) {
    calls <- c(list(part), calls)
    if (is.null(call_translator(part, expr))) refuse_sql(part)
    part <- part[[2]]
  }
  value <- if (reads(part)) {
    sql_operand(as.character(part), expr$types[[as.character(part)]], scope)
  } else {
    sql_constant(run_user_code(part, list(), expr$functions, expr$zone), scope)
  }
  for (call in calls) {
    others <- lapply(as.list(call)[-(1:2)], sql_part, expr, scope)
    value <- sql_call(call, stats::setNames(c(list(value), others), names(call)[-1]), expr, scope)
  }
  value
}

call_translator <- function(call, expr) {
  name <- expression_name(call[[1]])
  if (is.null(expr$functions[[name]]) && length(call) > 1) sql_translator(name)
}

sql_call <- function(call, arguments, expr, scope) {
  name <- expression_name(call[[1]])
  translator <- call_translator(call, expr)
  if (!takes_arguments(translator, arguments, name) || converts_units(arguments, name)) {
    refuse_sql(call)
  }
  do.call(translator, c(list(scope), arguments)) %||% refuse_sql(call)
}

# Inside a call, a level that has no place in the order is missing; see as_type().
sql_operand <- function(name, type, scope) {
  value <- sql_column(name, type, scope)
  if (type$kind != "ordered") return(value)
  replace(value, "sql", sql_case(sql_has_label(value, type$levels, scope), value$sql))
}

takes_arguments <- function(translator, arguments, name) {
  known <- names(formals(translator))[-1]
  single <- vapply(arguments, function(value) length(value$sql) == 1, logical(1))
  length(arguments) <= length(known) && all(names(arguments) %in% c("", known)) &&
    (all(single) || (name == "%in%" && single[1]))
}

# R converts a time difference that is not in days, unless it only reads it as a plain number.
converts_units <- function(arguments, name) {
  units <- unlist(lapply(arguments, `[[`, "units"))
  if (all(units == "days")) return(FALSE)
  is_plain <- vapply(arguments, function(value) is.numeric(value$constant), logical(1))
  sum(!is_plain) > 1 || !name %in% c("as.numeric", "is.na", "<", "<=", ">", ">=", "==", "!=")
}

refuse_sql <- function(call) {
  refuse(c(
    "{.code {deparse1(call)}} cannot be written as SQL that is sure to give R's answer.",
    i = "Compute it as a column, in R and in the database, and fit again. See {.code ?as_sql}."
  ))
}

# A function(scope, ...) with R's own arguments, as values. It gives NULL for any it cannot match.
sql_translator <- function(name) {
  switch(name,
    "(" = , I = function(scope, x) x,
    factor = , as.factor = function(scope, x) replace(x, "factor", TRUE),
    as.numeric = , as.double = function(scope, x) sql_calculate("%s", list(x), scope),
    "+" = , "-" = , "*" = function(scope, x, y = NULL) sql_arithmetic(name, x, y, scope),
    "/" = sql_divide, "^" = sql_power, scale = sql_scale, sqrt = sql_sqrt, log = sql_log,
    log2 = function(scope, x) sql_log(scope, x, list(constant = 2)),
    log10 = function(scope, x) sql_log(scope, x, list(constant = 10)),
    log1p = sql_log1p,
    abs = function(scope, x) sql_calculate("ABS(%s)", list(x), scope),
    floor = function(scope, x) sql_calculate(sql_cast("FLOOR(%s)", scope), list(x), scope),
    exp = sql_exp,
    pmin = , pmax = function(scope, x, y = x) sql_extreme(name, x, y, scope),
    "<" = , "<=" = , ">" = , ">=" = , "==" = , "!=" =
      function(scope, x, y) sql_comparison(name, x, y, scope),
    "&" = , "|" = , "!" = function(scope, x, y = NULL) sql_logic(name, x, y),
    "%in%" = sql_membership, ifelse = sql_ifelse,
    is.na = function(scope, x) if (all_defined(x)) sql_value("logical", sql_is_missing(x))
  )
}

all_defined <- function(...) is.null(unlist(lapply(list(...), `[[`, "undefined")))

is_quantity <- function(value) !is.null(value) && value$kind != "text" && is.null(value$factor)

sql_comparison <- function(name, x, y, scope) {
  if (!is_quantity(x) || !is_quantity(y)) return(sql_label_comparison(name, x, y, scope))
  comparable <- function(value) all_defined(value) || !is.null(value$saturated)
  if (!comparable(x) || !comparable(y) || setequal(c(x$kind, y$kind), c("date", "datetime"))) {
    return(NULL)
  }
  operator <- switch(name, "==" = "=", "!=" = "<>", name)
  sql_value("logical", sprintf("(%s)", sql_compare(x, operator, y, scope)))
}

# A label against a constant. R orders plain text by the locale, so only ordered factors are ranked.
sql_label_comparison <- function(name, x, y, scope) {
  if (!is.null(x$constant)) return(sql_label_comparison(chartr("<>", "><", name), y, x, scope))
  label <- as.character(y$constant)
  if (!isTRUE(!is.na(label)) || !all_defined(x)) return(NULL)
  if (is_quantity(x)) return(sql_date_comparison(name, x, label, scope))
  if (!name %in% c("==", "!=")) {
    if (!label %in% x$levels) return(NULL)
    label <- x$levels[match.fun(name)(seq_along(x$levels), match(label, x$levels))]
    return(sql_label_split(x, label, sql_has_label(x, setdiff(x$levels, label), scope), scope))
  }
  equal <- sql_label_split(x, label, paste("NOT", sql_is_missing(x)), scope)
  if (name == "==") equal else sql_logic("!", equal, NULL)
}

sql_date_comparison <- function(name, x, text, scope) {
  if (x$kind == "date") sql_comparison(name, x, sql_constant(as.Date(text), scope), scope)
}

# TRUE for `labels`, else FALSE where `other` holds, else NULL. A blank label is never matched.
sql_label_split <- function(x, labels, other, scope) {
  matches <- sql_has_label(x, labels[!is.na(blank_to_missing(labels))], scope)
  sql_value("logical", sprintf("(%s = 1)", sql_case(c(matches, other), 1:0)))
}

# Unlike SQL's IN, R's is never NA.
sql_membership <- function(scope, x, table) {
  if (is.null(table$constant) || !all_defined(x)) return(NULL)
  listed <- table$constant[!is.na(table$constant)]
  matches <- if (!is_quantity(x)) {
    labels <- as.character(listed)
    sql_has_label(x, labels[!is.na(blank_to_missing(labels))], scope)
  } else if (is_quantity(table)) {
    sql_among(sql_numeric(x), listed, scope)
  }
  if (is.null(matches)) return(NULL)
  if (anyNA(table$constant)) matches <- sql_any(c(matches, sql_is_missing(x)))
  sql_value("logical", sprintf("(CASE WHEN %s THEN 1 ELSE 0 END = 1)", matches))
}

sql_truth <- function(value) {
  if (!is_quantity(value) || !all_defined(value)) return(NULL)
  if (value$kind == "logical") value$sql else sprintf("(%s <> 0)", value$sql)
}

# SQL's logic treats NULL as R's treats NA.
sql_logic <- function(name, x, y) {
  truths <- c(sql_truth(x), sql_truth(y))
  if (length(truths) != 2 - (name == "!")) return(NULL)
  if (name == "!") return(sql_value("logical", sprintf("(NOT %s)", truths)))
  operator <- if (name == "&") "AND" else "OR"
  terms <- c(if (identical(x$operator, operator)) x$terms else truths[1], truths[2])
  sql_value("logical", sql_join(terms, operator), operator = operator, terms = terms)
}

sql_ifelse <- function(scope, test, yes, no) {
  truth <- sql_truth(test)
  # With a constant test, R gives every row the first row's value.
  if (is.null(truth) || !is.null(test$constant) || !all_defined(yes, no)) return(NULL)
  branches <- list(yes, no)
  if (all(vapply(branches, function(value) is.character(value$constant), logical(1)))) {
    labels <- sprintf(scope$label, c(yes$sql, no$sql))
    return(sql_value("text", sql_if(truth, labels[1], labels[2])))
  }
  if (!all(vapply(branches, is_quantity, logical(1)))) return(NULL)
  chosen <- sql_if(truth, sql_numeric(yes), sql_numeric(no))
  if (any(c(yes$kind, no$kind) != "logical")) return(sql_value("numeric", chosen))
  sql_value("logical", sprintf("(%s = 1)", chosen))
}
