# Users' expressions and functions, cut loose from the workspace. What a fit keeps must run in
# another R process, hold no training rows, and never read a variable in place of a column.

# Returns plain data: the expression with workspace constants written in, the columns that it
# reads and their types, and any functions of the user's own.
capture_expression <- function(expr, env, data) {
  if (!reads_column(expr, data)) refuse_unknown_names(expr, data)
  functions <- list()
  rewrite <- function(part, is_condition = FALSE) {
    if (!is.language(part) || length(variable_names(part)) == 0) return(part)
    if (!reads_column(part, data)) return(workspace_constant(part, env, data, is_condition))
    if (is.symbol(part)) return(part)
    is_logic <- rlang::is_call(part, c("&", "|", "!")) ||
      (is_condition && rlang::is_call(part, "("))
    part[-1] <- lapply(as.list(part)[-1], rewrite, is_condition = is_logic)
    part
  }
  expr <- rewrite(expr)
  for (name in setdiff(called_names(expr), c("::", ":::"))) {
    functions[[name]] <- capture_called_function(name, env, data)
  }
  columns <- intersect(variable_names(expr), names(data))
  types <- lapply(.subset(data, columns), function(values) {
    list(kind = column_kind(values), levels = if (is.ordered(values)) levels(values))
  })
  list(call = expr, columns = columns, types = types, functions = functions)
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
    i = "It offers {.var {names(data)}}. A rule cannot use the outcome or the treatment."
  ))
}

# A cut-off or a short set of labels may come from the workspace; a stand-in for a column may not.
workspace_constant <- function(expr, env, data, is_condition) {
  known <- vapply(variable_names(expr), exists, logical(1), envir = env)
  value <- if (all(known) && !is_condition) eval(expr, env)
  if (is.null(value) || !is.atomic(value) || has_study_rows(value, data)) {
    refuse_unknown_names(expr, data)
  }
  value
}

has_study_rows <- function(value, data) {
  (is.atomic(value) || is.data.frame(value)) && NROW(value) >= max(nrow(data), 20)
}

capture_called_function <- function(name, env, data) {
  fun <- get0(name, env, mode = "function")
  if (is.null(fun)) refuse("Could not find the function {.fn {name}}.")
  if (!identical(fun, get0(name, baseenv()))) self_contained(fun, data)
}

# A copy of `fun` whose environment holds only the objects that it names.
self_contained <- function(fun, data, enclosing = list()) {
  if (is.primitive(fun) || isNamespace(environment(fun))) return(fun)
  kept <- new.env(parent = baseenv())
  for (name in codetools::findGlobals(fun)) {
    value <- get0(name, environment(fun))
    if (is.function(value)) {
      if (identical(value, get0(name, baseenv()))) next
      is_recursive <- any(vapply(c(fun, enclosing), identical, logical(1), value))
      if (is_recursive) refuse("{.fn {name}} calls itself, which a stored rule cannot do.")
      kept[[name]] <- self_contained(value, data, c(fun, enclosing))
    } else if (has_study_rows(value, data)) {
      check_is_column(name, data)
    } else if (exists(name, environment(fun))) {
      kept[[name]] <- value
    }
  }
  fun <- utils::removeSource(fun)
  environment(fun) <- kept
  fun
}

check_is_column <- function(name, data) {
  if (name %in% names(data)) return(invisible())
  refuse(c(
    "The function refers to {.var {name}}, which holds rows of data. A fit keeps no such rows.",
    i = "Compute what the function needs from {.var {name}} beforehand, and refer to that."
  ))
}

check_columns <- function(data, columns) {
  absent <- setdiff(columns, names(data))
  if (length(absent) > 0) refuse("The data must have the column{?s} {.var {absent}}.")
  repeated <- intersect(columns, names(data)[duplicated(names(data))])
  if (length(repeated) > 0) {
    refuse("The data has more than one column named {.var {repeated}}. Rename all but one.")
  }
}

evaluate_expression <- function(expr, data) {
  check_columns(data, expr$columns)
  columns <- Map(plain_column, .subset(data, expr$columns), expr$columns)
  if (is.symbol(expr$call)) return(columns[[1]])
  values <- eval(expr$call, columns, list2env(expr$functions, parent = baseenv()))
  if (NROW(values) != nrow(data)) {
    refuse(c(
      "{.code {deparse1(expr$call)}} must give one value a row.",
      x = "It gave {NROW(values)} for {nrow(data)} rows."
    ))
  }
  values
}

# `x > median(x)` means one thing in training and another on new rows. Evaluating it on the
# rows at each extreme shows that. An error on a subset is not silent, so it may pass here.
check_row_wise <- function(evaluate, data, values, name) {
  ranked <- order(values, na.last = NA, method = "radix")
  size <- min(100, length(ranked) %/% 4)
  for (rows in list(utils::head(ranked, size), utils::tail(ranked, size))) {
    again <- tryCatch(evaluate(data[rows, , drop = FALSE]), error = function(e) values[rows])
    if (!isTRUE(all.equal(as.vector(again), as.vector(values[rows]), check.attributes = FALSE))) {
      refuse(c(
        "{.code {name}} gives a row a value that depends on the other rows, or on chance.",
        i = "Compute any mean, quantile or breaks beforehand, and use those numbers."
      ))
    }
  }
}
