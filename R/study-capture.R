# Users' expressions, cut loose from the workspace. A captured expression means the same on new rows
# as it did in training, and never reads a variable in place of a column.

# Returns plain data: the expression with workspace constants written in, the columns that it
# reads and their types, and any functions from outside base R.
capture_expression <- function(expr, env, data) {
  if (!reads_column(expr, data)) refuse_unknown_names(expr, data)
  call <- inline_constants(expr, env, data)
  columns <- intersect(variable_names(call), names(data))
  types <- lapply(.subset(data, columns), column_type, is.call(call))
  check_comparisons(call, types, data, refuse)
  captured <- list(call = call, columns = columns, types = types, functions = list())
  for (name in setdiff(called_names(call), c("::", ":::"))) {
    fun <- get0(name, env, mode = "function")
    if (is.null(fun)) refuse("Could not find the function {.fn {name}}.")
    if (!identical(fun, get0(name, baseenv()))) captured$functions[[name]] <- fun
  }
  if (length(captured$functions) > 0) {
    captured$functions <- detached(captured$functions, function(functions) {
      evaluate_expression(replace(captured, "functions", list(functions)), data)
    }, nrow(data))
  }
  captured
}

# An expression such as as.integer(grade) depends on the order of a factor's levels.
column_type <- function(values, is_computed) {
  keep_levels <- is.ordered(values) || (is_computed && nlevels(values) <= max_levels)
  list(
    kind = column_kind(values), levels = if (keep_levels) levels(values),
    units = if (inherits(values, "difftime")) units(values)
  )
}

# `role` is what the enclosing call makes of `expr`: a "condition", a "set" or a "value".
inline_constants <- function(expr, env, data, role = "value") {
  if (!is.language(expr) || length(variable_names(expr)) == 0) return(expr)
  if (!reads_column(expr, data)) return(workspace_constant(expr, env, data, role))
  if (is.symbol(expr)) return(expr)
  if (rlang::is_call(expr, c("&", "|", "!"))) {
    role <- "condition"
  } else if (!rlang::is_call(expr, "(")) {
    takes_sets <- c("%in%", "is.element", "match", "cut", "findInterval", "factor", "ordered", "[")
    role <- if (rlang::is_call(expr, takes_sets)) "set" else "value"
  }
  expr[-1] <- lapply(as.list(expr)[-1], inline_constants, env, data, role)
  expr
}

# A cut-off or a set of labels may come from the workspace; a stand-in for a column may not.
workspace_constant <- function(expr, env, data, role) {
  known <- vapply(variable_names(expr), exists, logical(1), envir = env)
  value <- if (all(known) && role != "condition") eval(expr, env)
  if (is.null(value) || !is.atomic(value) || (length(value) != 1 && role != "set")) {
    refuse_unknown_names(expr, data)
  }
  value
}

variable_names <- function(expr) {
  if (is.symbol(expr)) return(setdiff(as.character(expr), ""))
  if (!is.call(expr) || rlang::is_call(expr, c("::", ":::"))) return(character())
  parts <- if (rlang::is_call(expr, c("$", "@"))) list(expr[[2]]) else as.list(expr)[-1]
  unique(as.character(unlist(lapply(parts, variable_names))))
}

called_names <- function(expr) {
  if (!is.call(expr)) return(character())
  own <- if (is.symbol(expr[[1]])) as.character(expr[[1]])
  unique(c(own, unlist(lapply(as.list(expr), called_names))))
}

reads_column <- function(expr, data) any(variable_names(expr) %in% names(data))

refuse_unknown_names <- function(expr, data) {
  unknown <- variable_names(expr)
  if (length(unknown) == 0) refuse("{.code {deparse1(expr)}} must use a column of the data.")
  refuse(c(
    "The data has no usable column {.var {unknown}}.",
    i = "It offers {.var {first_few(names(data), 20)}}.",
    i = "A rule cannot use the outcome or the treatment."
  ))
}

evaluate_expression <- function(expr, data) {
  columns <- typed_columns(expr$types, data, convert = is.call(expr$call))
  if (is.symbol(expr$call)) return(columns[[1]])
  check_comparisons(expr$call, expr$types, data, caution)
  if (any(c("*", "+", "-") %in% called_names(expr$call))) {
    columns <- rapply(columns, as.double, "integer", how = "replace") # or they could overflow
  }
  functions <- list2env(expr$functions, parent = baseenv())
  values <- blame(deparse1(expr$call), eval(expr$call, columns, functions))
  if (NROW(values) != nrow(data)) {
    refuse(c(
      "{.code {deparse1(expr$call)}} must give one value a row.",
      x = "It gave {NROW(values)} for {nrow(data)} rows."
    ))
  }
  # R picks the units of a difference to suit the rows at hand.
  if (inherits(values, "difftime")) as.double(values, units = "days") else values
}

blame <- function(label, result) {
  withCallingHandlers(result, error = function(error) {
    refuse("{.code {label}} failed on the data.", parent = error)
  })
}
