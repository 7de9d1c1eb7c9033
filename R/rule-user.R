# Rules that users write: an arm's label, a one-sided formula or a function of the data.

is_one_sided <- function(value) inherits(value, "formula") && length(value) == 2

# `labels` is c(control, treated); `name` is what messages and summaries call the rule.
as_rule <- function(value, x, labels, name) {
  if (is.atomic(value) && length(value) == 1) return(arm_rule(value, labels, name))
  if (is_one_sided(value)) {
    if (rlang::is_bool(value[[2]])) return(leaf(as.double(value[[2]])))
    test <- formula_test(value, x, labels)
  } else if (is.function(value)) {
    test <- function_test(value, x, labels, name)
  } else {
    refuse_argument(name, "an arm's label, a one-sided formula or a function of the data", value)
  }
  evaluate <- function(data) user_test_values(test, data)
  check_row_wise(evaluate, x$data, test_inputs(test), evaluate(x$data), test$label)
  as_cut_rule(test, x$specs) %||% branch(test, leaf(1), leaf(0))
}

arm_rule <- function(value, labels, name) {
  arm <- match(as.character(value), arm_spelling(labels, value))
  if (is.na(arm)) {
    refuse("{.arg {name}} must be one of the arms, {.val {labels}}, not {describe_value(value)}.")
  }
  leaf(arm - 1)
}

formula_test <- function(formula, x, labels) {
  expr <- capture_expression(formula[[2]], environment(formula), x$data)
  labels <- arm_spelling(labels, evaluate_expression(expr, x$data))
  structure(
    list(expr = expr, label = expr$label %||% deparse1(expr$call), labels = labels),
    class = c("test_formula", "test_user")
  )
}

function_test <- function(fun, x, labels, name) {
  columns <- setdiff(intersect(names_read(body(fun)), names(x$data)), names(formals(fun)))
  test <- structure(
    list(
      fun = fun, columns = columns, types = column_types(x$data, columns, TRUE),
      label = paste(name, "treats")
    ),
    class = c("test_function", "test_user")
  )
  check_no_clock(body(fun))
  check_comparisons(body(fun), test$types, x$data, refuse)
  test$labels <- arm_spelling(labels, function_values(test, x$data))
  evaluate <- function(fun) user_test_values(replace(test, "fun", list(fun)), x$data)
  test$fun <- detached(fun, evaluate, nrow(x$data))
  test$zone <- machine_zone()
  test
}

function_values <- function(test, data) {
  columns <- typed_columns(test$types, data)
  check_comparisons(body(test$fun), test$types, data, caution)
  rows <- replace(unclass(data), test$columns, columns)
  class(rows) <- c("safepolicy_rows", "data.frame")
  code <- quote(rule(data))
  blame(test$label, run_user_code(code, list(data = rows), list(rule = test$fun), test$zone))
}

names_read <- function(expr) unlist(lapply(expression_parts(expr, seq_along), column_read))

# On a data frame, `data$y` would read `years` where the outcome `y` is hidden or absent.
#' @export
`$.safepolicy_rows` <- function(x, name) .subset2(x, name)

# `~ age < 60` becomes an ordinary cut, which merges with a learned rule's cuts on age.
as_cut_rule <- function(test, specs) {
  call <- test$expr$call
  if (!rlang::is_call(call, c("<", "<=", ">", ">=")) || !is.symbol(call[[2]])) return(NULL)
  spec <- specs[[as.character(call[[2]])]]
  if (!identical(spec$kind, "numeric") || !is_number(call[[3]])) return(NULL)
  operator <- as.character(call[[1]])
  below <- as.double(operator %in% c("<", "<="))
  cut <- test_cut(spec$name, as.double(call[[3]]), strict = operator %in% c("<", ">="))
  branch(cut, leaf(below), leaf(1 - below))
}

user_test_values <- function(test, data) {
  values <- if (inherits(test, "test_formula")) {
    evaluate_expression(test$expr, data)
  } else {
    function_values(test, data)
  }
  if (!is.atomic(values) || length(values) != nrow(data)) {
    refuse(c(
      "{.code {test$label}} must give one value for each of {nrow(data)} rows.",
      x = "It gave {describe_value(values)}. Does the data have each column that it uses?",
      i = "A rule cannot use the outcome or the treatment."
    ))
  }
  as_treated(values, test)
}

as_treated <- function(values, test) {
  if (is.logical(values)) return(as.vector(values))
  given <- unique(values[!is.na(values)])
  if (all(given %in% test$labels)) return(as.vector(values == test$labels[2]))
  # With arms 1 and 2, a 1 is always the label.
  if (is.numeric(values) && all(given %in% 0:1) && !any(test$labels %in% 0:1)) {
    return(as.vector(values == 1))
  }
  refuse(c(
    "{.code {test$label}} must give TRUE or FALSE, or the arms {.val {test$labels}}.",
    x = "It gave {.val {utils::head(given, 3)}}."
  ))
}

#' @export
test_score.test_user <- function(test, x) {
  values <- user_test_values(test, x$data)
  if (!is.null(test$zone %||% test$expr$zone)) {
    data <- x$data[test$expr$columns %||% TRUE]
    check_rows_alone(function(rows) user_test_values(test, rows), data, values, test$label)
  }
  answered_score(values, x, rows = NULL)
}

#' @export
test_covariates.test_user <- function(test) character()

#' @export
test_label.test_user <- function(test, specs, holds = TRUE) {
  if (holds) test$label else sprintf("not (%s)", test$label)
}
