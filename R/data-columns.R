# Reading one column: every way of storing it becomes plain doubles or a plain factor.

column_kind <- function(values) {
  if (is.ordered(values)) return("ordered")
  if (is.factor(values) || is.character(values)) return("factor")
  if (inherits(values, "Date")) return("date")
  if (inherits(values, "POSIXt")) return("datetime")
  if (is.logical(values)) "logical" else "numeric"
}

is_categorical <- function(spec) spec$kind %in% c("factor", "ordered")

check_columns <- function(data, columns) {
  found <- names(data)[names(data) %in% columns]
  absent <- setdiff(columns, found)
  if (length(absent) > 0) refuse("The data must have the column{?s} {.var {absent}}.")
  repeated <- unique(found[duplicated(found)])
  if (length(repeated) > 0) {
    refuse("The data has more than one column named {.var {repeated}}. Rename all but one.")
  }
}

# The columns named in `types`. With `convert`, each is stored as it was in training.
typed_columns <- function(types, data, convert = TRUE) {
  check_columns(data, names(types))
  Map(function(type, name) {
    values <- plain_column(.subset2(data, name), name)
    if (inherits(values, "difftime") && !is.null(type$units)) units(values) <- type$units
    if (inherits(values, "POSIXct") && !is.null(type$zone)) attr(values, "tzone") <- type$zone
    if (!is.null(type$labels)) values <- as_study_codes(values, type$labels, name)
    if (convert) as_type(values, type, name) else values
  }, types, names(types))
}

# haven::as_factor() needs its class. Without vctrs's, the codes still compare as numbers do.
as_type <- function(values, type, name) {
  if (!is_categorical(type)) values <- check_kind(values, type$kind, name)
  if (!is.null(type$labels)) return(structure(values, class = "haven_labelled"))
  if (!is_categorical(type)) return(values)
  values <- by_label(values, type$levels)
  if (is.null(type$levels)) return(as.character(values))
  if (type$kind == "ordered") ordered(values, type$levels) else as_levels(values, type$levels)
}

check_kind <- function(values, kind, name) {
  kinds <- c(kind, column_kind(values))
  if (kinds[1] == kinds[2] || identical(kinds, c("numeric", "logical"))) return(values)
  if (identical(kinds, c("logical", "numeric")) && all(values %in% c(0, 1, NA))) return(values)
  if (all(is.na(values))) return(rep(NA, length(values)))
  refuse(c(
    "{.var {name}} must be of kind {kind}, as in the study, not {class(values)[1]}.",
    i = "Convert the column."
  ))
}

# Removes the wrappers that leave a column's meaning alone, and marks blank text as missing. Value
# labels stay, as an attribute.
plain_column <- function(values, name) {
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (!is_plain_type(values)) {
    refuse(c(
      "{.var {name}} must hold one number, date or label a row, not {describe_value(values)}.",
      i = "Give each part of it a column of its own."
    ))
  }
  if (has_value_labels(values)) values <- from_labelled(values)
  if (inherits(values, "difftime")) values <- .difftime(as.vector(unclass(values)), units(values))
  if (inherits(values, "integer64")) values <- from_integer64(values)
  if (!is.null(dim(values))) dim(values) <- NULL
  if (inherits(values, "AsIs")) oldClass(values) <- setdiff(oldClass(values), "AsIs")
  blank_to_missing(values)
}

is_plain_type <- function(values) {
  typeof(values) %in% c("logical", "integer", "double", "character") && NCOL(values) == 1
}

# Keys too long for a double stay text, so that no two of them merge.
from_integer64 <- function(values) {
  rlang::check_installed("bit64")
  utils::type.convert(as.character(values), as.is = TRUE, numerals = "no.loss")
}

# `[` strips a class whose package is not loaded, and integer64 then reads as tiny numbers.
take_values <- function(values, rows) {
  if (length(dim(values)) == 2) return(restore_class(values[rows, , drop = FALSE], values))
  restore_class(values[rows], values)
}

restore_class <- function(taken, values) {
  if (is.object(taken) || stats::is.ts(values)) return(taken)
  lost <- setdiff(names(attributes(values)), c(names(attributes(taken)), "dim", "dimnames"))
  for (name in lost) attr(taken, name) <- attr(values, name)
  taken
}

blank_to_missing <- function(values) {
  if (!is.character(values) && !is.factor(values)) return(values)
  labels <- if (is.factor(values)) levels(values) else unique(values)
  if (is.factor(values) && anyNA(labels)) values <- factor(values, labels) # as addNA() leaves it
  blank <- labels[grepl("^ *$", labels, useBytes = TRUE)]
  if (length(blank) > 0) values[values %in% blank] <- NA
  values
}

as_numbers <- function(values, name, row_numbers = seq_along(values)) {
  values <- as.double(values)
  if (is.finite(sum(values))) return(values)
  bad <- is.infinite(values) | is.nan(values)
  if (any(bad)) {
    refuse(c(
      "{.var {name}} must be finite, but has Inf or NaN in {describe_rows(row_numbers[bad])}.",
      i = "Correct these values, or set them to NA."
    ))
  }
  values
}

describe_rows <- function(rows) {
  more <- if (length(rows) > 5) sprintf(" and %d more", length(rows) - 5) else ""
  paste0(if (length(rows) == 1) "row " else "rows ", toString(utils::head(rows, 5)), more)
}

# A column's two values, or NULL if it has more.
two_levels <- function(y) if (all(y == min(y) | y == max(y))) range(y)
