# Rules that users write: an arm's label, a one-sided formula or a function of the data.

is_one_sided <- function(value) inherits(value, "formula") && length(value) == 2

# `labels` is c(control, treated); `name` is what messages and summaries call the rule.
as_rule <- function(value, x, labels, name) {
  if (is.atomic(value) && length(value) == 1) return(arm_rule(value, labels, name))
  if (is_one_sided(value)) {
    if (rlang::is_bool(value[[2]])) return(leaf(arm_decision(value[[2]])))
    condition <- formula_condition(value, x, labels)
  } else if (is.function(value)) {
    condition <- function_condition(value, x, labels, name)
  } else {
    refuse_argument(name, "an arm's label, a one-sided formula or a function of the data", value)
  }
  evaluate <- function(data) user_values(condition, data)
  check_row_wise(evaluate, x$data, inputs_of(condition), evaluate(x$data), condition$label)
  as_cut_rule(condition, x$specs) %||% branch(condition, leaf(to_treated), leaf(to_control))
}

arm_rule <- function(value, labels, name) {
  arm <- match(as.character(value), arm_spelling(labels, value))
  if (is.na(arm)) {
    refuse("{.arg {name}} must be one of the arms, {.val {labels}}, not {describe_value(value)}.")
  }
  leaf(arm_decision(arm - 1))
}

formula_condition <- function(formula, x, labels) {
  expr <- capture_expression(formula[[2]], environment(formula), x$data)
  labels <- arm_spelling(labels, evaluate_expression(expr, x$data))
  structure(
    list(expr = expr, label = expr$label %||% deparse1(expr$call), labels = labels),
    class = c("formula_condition", "user_condition")
  )
}

function_condition <- function(fun, x, labels, name) {
  columns <- setdiff(intersect(names_read(body(fun)), names(x$data)), names(formals(fun)))
  condition <- structure(
    list(
      fun = fun, columns = columns, types = column_types(x$data, columns, TRUE),
      label = paste(name, "treats")
    ),
    class = c("function_condition", "user_condition")
  )
  check_no_clock(body(fun))
  check_comparisons(body(fun), condition$types, x$data, refuse)
  condition$labels <- arm_spelling(labels, function_values(condition, x$data))
  evaluate <- function(fun) user_values(replace(condition, "fun", list(fun)), x$data)
  condition$fun <- detached(fun, evaluate, nrow(x$data))
  condition$zone <- machine_zone()
  condition
}

function_values <- function(condition, data) {
  columns <- typed_columns(condition$types, data)
  check_comparisons(body(condition$fun), condition$types, data, caution)
  rows <- replace(unclass(data), condition$columns, columns)
  class(rows) <- c("safepolicy_rows", "data.frame")
  code <- quote(rule(data))
  blame(condition$label, run_user_code(
    code, list(data = rows), list(rule = condition$fun), condition$zone
  ))
}

names_read <- function(expr) unlist(lapply(expression_parts(expr, seq_along), column_read))

# On a data frame, `data$y` would read `years` where the outcome `y` is hidden or absent.
#' @export
`$.safepolicy_rows` <- function(x, name) .subset2(x, name)

# `~ age < 60` becomes an ordinary cut, which merges with a learned rule's cuts on age.
as_cut_rule <- function(condition, specs) {
  call <- condition$expr$call
  if (!rlang::is_call(call, c("<", "<=", ">", ">=")) || !is.symbol(call[[2]])) return(NULL)
  spec <- specs[[as.character(call[[2]])]]
  if (!identical(spec$kind, "numeric") || !is_number(call[[3]])) return(NULL)
  operator <- as.character(call[[1]])
  below <- operator %in% c("<", "<=")
  cut <- cut_condition(spec$name, as.double(call[[3]]), strict = operator %in% c("<", ">="))
  branch(cut, leaf(arm_decision(below)), leaf(arm_decision(!below)))
}

user_values <- function(condition, data) {
  values <- if (inherits(condition, "formula_condition")) {
    evaluate_expression(condition$expr, data)
  } else {
    function_values(condition, data)
  }
  if (!is.atomic(values) || length(values) != nrow(data)) {
    refuse(c(
      "{.code {condition$label}} must give one value for each of {nrow(data)} rows.",
      x = "It gave {describe_value(values)}. Does the data have each column that it uses?",
      i = "A rule cannot use the outcome or the treatment."
    ))
  }
  as_treated(values, condition)
}

as_treated <- function(values, condition) {
  if (is.logical(values)) return(as.vector(values))
  given <- unique(values[!is.na(values)])
  if (all(given %in% condition$labels)) return(as.vector(values == condition$labels[2]))
  # With arms 1 and 2, a 1 is always the label.
  if (is.numeric(values) && all(given %in% 0:1) && !any(condition$labels %in% 0:1)) {
    return(as.vector(values == 1))
  }
  refuse(c(
    "{.code {condition$label}} must give TRUE or FALSE, or the arms {.val {condition$labels}}.",
    x = "It gave {.val {utils::head(given, 3)}}."
  ))
}

#' @export
condition_points.user_condition <- function(condition, x) {
  values <- user_values(condition, x$data)
  if (!is.null(condition$zone %||% condition$expr$zone)) {
    data <- x$data[condition$expr$columns %||% TRUE]
    check_rows_alone(function(rows) user_values(condition, rows), data, values, condition$label)
  }
  answered_points(values, x, rows = NULL)
}

#' @export
covariates_of.user_condition <- function(condition) character()

#' @export
condition_label.user_condition <- function(condition, specs, holds = TRUE) {
  if (holds) condition$label else sprintf("not (%s)", condition$label)
}
