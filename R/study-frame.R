# A frame is the covariates of some rows. It keeps whole columns and an index, so a subset costs
# nothing to take. Its specs say how to read the same covariates from new data.

new_frame <- function(specs, columns, data) {
  list(specs = specs, columns = columns, data = data, rows = NULL)
}

frame_size <- function(x) if (is.null(x$rows)) nrow(x$data) else length(x$rows)

frame_rows <- function(x, rows) {
  if (is.logical(rows)) rows <- which(rows)
  x$rows <- if (is.null(x$rows)) rows else x$rows[rows]
  x
}

frame_values <- function(x, values) if (is.null(x$rows)) values else values[x$rows]

frame_column <- function(x, name) frame_values(x, x$columns[[name]])

frame_columns <- function(x, names) lapply(x$columns[names], frame_values, x = x)

# Where the rows stood in the user's data, which is how errors name them.
row_numbers <- function(data) attr(data, "row.names")

as_plain_data <- function(data, name = deparse(substitute(data))) {
  check_class(data, "data.frame", "a data frame", name)
  columns <- .subset(data, seq_along(data))
  structure(columns, class = "data.frame", row.names = .set_row_names(nrow(data)))
}

# `expressions` is a named list of covariates as the user wrote them.
training_frame <- function(expressions, env, data) {
  read <- Map(function(expr, name) {
    learn_covariate(capture_expression(expr, env, data), name, data)
  }, expressions, names(expressions))
  new_frame(lapply(read, `[[`, "spec"), lapply(read, `[[`, "column"), data)
}

learn_covariate <- function(expr, name, data) {
  raw <- evaluate_expression(expr, data)
  values <- if (is.symbol(expr$call)) raw else plain_column(raw, name)
  if (is.call(expr$call)) {
    expr$call <- stats::makepredictcall(raw, expr$call) # fixes the centre of scale(x)
    evaluate <- function(rows) evaluate_expression(expr, rows)
    check_row_wise(evaluate, data, expr$columns, values, name)
  }
  spec <- list(name = name, expr = expr, kind = column_kind(values), levels = NULL)
  if (is_categorical(spec)) {
    spec$levels <- observed_levels(values)
    check_categories(values, spec$levels, name)
  }
  column <- conform_column(values, spec, data)
  spec$missing <- anyNA(unclass(column)) # anyNA() would copy a factor
  list(spec = spec, column = column)
}

prediction_frame <- function(specs, data) {
  check_columns(data, unlist(lapply(specs, function(spec) spec$expr$columns)))
  columns <- lapply(specs, function(spec) {
    values <- evaluate_expression(spec$expr, data)
    if (is.call(spec$expr$call)) values <- plain_column(values, spec$name)
    column <- conform_column(values, spec, data)
    caution_misread_labels(column, spec)
    column
  })
  new_frame(specs, columns, data)
}

conform_column <- function(values, spec, data) {
  if (is_categorical(spec)) return(as_levels(values, spec$levels, spec$kind == "ordered"))
  as_numbers(check_kind(values, spec$kind, spec$name), spec$name, row_numbers(data))
}

# Adds the covariates of a policy that was learned elsewhere.
frame_with <- function(x, specs) {
  for (name in intersect(names(specs), names(x$specs))) {
    meaning <- function(spec) list(spec$expr$call, is_categorical(spec))
    if (!identical(meaning(specs[[name]]), meaning(x$specs[[name]]))) {
      refuse(c(
        "{.var {name}} means one thing in the policy and another in the study.",
        i = "Compute it in the same way for both, as a column of the data."
      ))
    }
  }
  added <- prediction_frame(specs[setdiff(names(specs), names(x$specs))], x$data)
  x$specs <- c(x$specs, added$specs)
  x$columns <- c(x$columns, added$columns)
  x
}
