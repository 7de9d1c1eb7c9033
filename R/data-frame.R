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

take_rows <- function(data, rows) {
  structure(
    lapply(data, take_values, rows), class = "data.frame", row.names = row_numbers(data)[rows]
  )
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
    check_computed(values, expr, name, data)
  } else if (is_fully_labelled(values)) {
    expr$call <- call("named_codes", expr$call)
    values <- named_codes(values)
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

check_computed <- function(values, expr, name, data) {
  data <- data[expr$columns]
  check_row_wise(function(rows) evaluate_expression(expr, rows), data, expr$columns, values, name)
  if (all(is.na(values)) && !all(has_missing(data, expr$columns))) {
    refuse(c(
      "{.code {name}} is missing in every row, though the columns that it uses are not.",
      i = "Check that it suits their types, as arithmetic does not suit labels."
    ))
  }
}

prediction_frame <- function(specs, data) {
  check_columns(data, unlist(lapply(specs, function(spec) spec$expr$columns)))
  columns <- lapply(specs, function(spec) {
    values <- evaluate_expression(spec$expr, data)
    if (is.call(spec$expr$call)) values <- plain_column(values, spec$name)
    if (!is.null(spec$expr$zone)) {
      evaluate <- function(rows) evaluate_expression(spec$expr, rows)
      check_rows_alone(evaluate, data[spec$expr$columns], values, spec$name)
    }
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

# Units, time zones, codes and the centre of scale(x) can all differ under one name.
reads_alike <- function(spec, x) {
  own <- x$specs[[spec$name]]
  if (is_categorical(spec) != is_categorical(own)) return(FALSE)
  if (identical(spec$expr, own$expr)) return(TRUE)
  column <- prediction_frame(list(spec), x$data)$columns[[1]]
  identical(as.vector(column), as.vector(x$columns[[spec$name]]))
}

# Adds the covariates of a policy that was learned elsewhere.
frame_with <- function(x, specs) {
  for (name in intersect(names(specs), names(x$specs))) {
    if (!reads_alike(specs[[name]], x)) {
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
