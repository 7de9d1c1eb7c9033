# Users' expressions, cut loose from the workspace. A captured expression means the same on new rows
# as it did in training, and never reads a variable in place of a column.

# Returns plain data: the expression with workspace constants written in, the columns that it
# reads and their types, any functions from outside base R, and the time zone.
capture_expression <- function(expr, env, data) {
  if (!reads_column(expr, data)) refuse_unknown_names(expr, data)
  columns <- intersect(variable_names(expr), names(data))
  types <- column_types(data, columns, is.call(expr))
  captured <- list(call = expr, columns = columns, types = types, functions = list())
  if (is.symbol(expr)) return(captured)
  check_no_clock(expr)
  written <- replace_constants(expr, columns, function(part, call) {
    workspace_constant(part, call, env, data)
  })
  captured$call <- replace_constants(written, columns, function(part, call) {
    compared_code(fixed_time(part, types, env), call, types)
  })
  check_comparisons(captured$call, types, data, refuse)
  captured$functions <- outside_functions(captured, env, data)
  c(captured, list(label = deparse1(written), zone = machine_zone()))
}

outside_functions <- function(captured, env, data) {
  functions <- list()
  for (name in setdiff(called_names(captured$call), c("::", ":::"))) {
    fun <- get0(name, env, mode = "function")
    if (is.null(fun)) refuse("Could not find the function {.fn {name}}.")
    if (!identical(fun, get0(name, baseenv()))) functions[[name]] <- fun
  }
  if (length(functions) == 0) return(functions)
  detached(functions, function(functions) {
    evaluate_expression(replace(captured, "functions", list(functions)), data)
  }, nrow(data))
}

# An expression such as as.integer(grade) depends on the order of a factor's levels.
column_types <- function(data, columns, is_computed) {
  lapply(.subset(data, columns), function(values) {
    keep_levels <- is.ordered(values) || (is_computed && nlevels(values) <= max_levels)
    type <- list(
      kind = column_kind(values), levels = if (keep_levels) levels(values),
      units = if (inherits(values, "difftime")) units(values)
    )
    if (inherits(values, "POSIXt") && is_computed) type$zone <- column_zone(values)
    if (has_value_labels(values)) type$labels <- value_labels(from_labelled(values))
    type
  })
}

# A cut-off or a set of labels may come from the workspace; a stand-in for a column may not.
workspace_constant <- function(expr, call, env, data) {
  names <- variable_names(expr)
  if (length(names) == 0) return(expr)
  is_condition <- rlang::is_call(call, c("&", "|", "!"))
  takes_sets <- c("%in%", "is.element", "match", "cut", "findInterval", "factor", "ordered", "[")
  value <- if (all(vapply(names, exists, NA, envir = env)) && !is_condition) eval(expr, env)
  is_single <- length(value) == 1 || rlang::is_call(call, takes_sets)
  if (is.null(value) || !is.atomic(value) || !is_single) refuse_unknown_names(expr, data)
  if (inherits(value, c("integer64", "haven_labelled"))) {
    value <- as.vector(plain_column(value, names[1]))
  }
  rlang::duplicate(value)
}

# as.POSIXct("2024-01-01") becomes the instant that it names here, so that SQL gets that one too.
fixed_time <- function(expr, types, env) {
  if (!is.call(expr) || !"datetime" %in% lapply(types, `[[`, "kind")) return(expr)
  value <- blame(deparse1(expr), eval(expr, env))
  if (is.atomic(value) && length(value) == 1) value else expr
}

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
  if (rlang::is_call(expr$call, "named_codes")) return(read_categories(expr, data))
  columns <- typed_columns(expr$types, data, convert = is.call(expr$call))
  if (is.symbol(expr$call)) return(columns[[1]])
  check_comparisons(expr$call, expr$types, data, caution)
  if (any(c("*", "+", "-") %in% all.names(expr$call))) {
    columns <- rapply(columns, as.double, "integer", how = "replace") # or they could overflow
  }
  values <- blame(
    deparse1(expr$call), run_user_code(expr$call, columns, expr$functions, expr$zone)
  )
  if (NROW(values) != nrow(data)) {
    refuse(c(
      "{.code {deparse1(expr$call)}} must give one value a row.",
      x = "It gave {NROW(values)} for {nrow(data)} rows."
    ))
  }
  # Arithmetic carries labels along to numbers that they no longer describe.
  if (has_value_labels(values)) values <- as.vector(unclass(values))
  if (inherits(values, "difftime")) as.double(values, units = "days") else values
}

blame <- function(label, result) {
  withCallingHandlers(result, error = function(error) {
    refuse("{.code {label}} failed on the data.", parent = error)
  })
}
