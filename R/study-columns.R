# Reading one column: every way of storing it becomes plain doubles or a plain factor.

max_levels <- 200

column_kind <- function(values) {
  if (is.ordered(values)) return("ordered")
  if (is.factor(values) || is.character(values)) return("factor")
  if (inherits(values, "Date")) return("date")
  if (inherits(values, "POSIXt")) return("datetime")
  if (is.logical(values)) "logical" else "numeric"
}

is_categorical <- function(spec) spec$kind %in% c("factor", "ordered")

# Removes the wrappers that leave a column's meaning alone, and marks blank text as missing.
plain_column <- function(values, name) {
  if (inherits(values, "POSIXlt")) values <- as.POSIXct(values)
  if (!is.atomic(values) || is.null(values) || is.complex(values) || NCOL(values) != 1) {
    refuse(c(
      "{.var {name}} must hold one number, date or label a row, not {describe_value(values)}.",
      i = "Give each part of it a column of its own."
    ))
  }
  if (inherits(values, "haven_labelled")) values <- unlabel(values)
  if (inherits(values, "difftime")) values <- as.double(values, units = "days")
  if (!is.null(dim(values))) dim(values) <- NULL
  if (inherits(values, "AsIs")) oldClass(values) <- setdiff(oldClass(values), "AsIs")
  blank_to_missing(values)
}

# SPSS files declare some codes, such as 99, to mean "missing".
unlabel <- function(values) {
  codes <- as.vector(unclass(values))
  absent <- codes %in% attr(values, "na_values")
  range <- attr(values, "na_range")
  if (!is.null(range)) absent <- absent | (codes >= range[1] & codes <= range[2])
  replace(codes, which(absent), NA)
}

blank_to_missing <- function(values) {
  if (!is.character(values) && !is.factor(values)) return(values)
  labels <- if (is.factor(values)) levels(values) else unique(values)
  blank <- labels[!is.na(labels) & grepl("^ *$", labels, useBytes = TRUE)]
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

# The labels that occur: in a factor's own order, or else in an order that no locale changes.
observed_levels <- function(values) {
  if (!is.factor(values)) {
    labels <- unique(values)
    return(labels[order(enc2utf8(labels), na.last = NA, method = "radix")])
  }
  labels <- levels(values)[tabulate(values, nlevels(values)) > 0]
  labels[!is.na(labels)]
}

# Matches by label. Labels outside `known` follow it, so that a rule can tell them apart.
as_levels <- function(values, known) {
  if (is.numeric(values)) values <- factor(values)
  if (is.logical(values)) values <- as.character(values)
  labels <- union(known, observed_levels(values))
  codes <- if (is.factor(values)) match(levels(values), labels)[values] else match(values, labels)
  structure(codes, levels = labels, class = "factor")
}

# Text that is really numbers, an identifier or a misspelt label must not become a factor.
check_categories <- function(values, labels, name) {
  if (!all(validEnc(labels))) {
    refuse(c(
      "{.var {name}} holds text that is not valid in this encoding.",
      i = "Read the file again and state its encoding, such as {.code fileEncoding = \"latin1\"}."
    ))
  }
  if (looks_like_numbers(labels, declared = is.factor(values))) {
    refuse(c(
      "{.var {name}} holds numbers or dates as text, such as {.val {odd_labels(labels)}}.",
      i = "Convert it to numbers or dates. If these are a few categories, make it a factor."
    ))
  }
  if (length(labels) > min(max_levels, max(20, length(values) / 2))) {
    refuse(c(
      "{.var {name}} has {length(labels)} labels in {length(values)} rows, like an identifier.",
      i = "Leave it out, or group it into {max_levels} labels or fewer, with several rows each."
    ))
  }
  twins <- twin_labels(labels, ignore_case = !is.factor(values))
  if (length(twins) > 0) {
    refuse(c(
      "{.var {name}} has labels that differ only in case, spaces or encoding: {.val {twins}}.",
      i = "Give each category one spelling. If case tells them apart, make it a factor."
    ))
  }
}

# A few labels to show, starting with those that kept the column from being read as numbers.
odd_labels <- function(labels) {
  utils::head(labels[order(!is.na(suppressWarnings(as.double(labels))))], 3)
}

looks_like_numbers <- function(labels, declared) {
  few_codes <- length(labels) <= 10 && all(grepl("^[0-9]+$", labels))
  if (few_codes || length(labels) <= (if (declared) 20 else 2)) return(FALSE)
  number <- "^\\W{0,3}[0-9]+([.,'\\h][0-9]+)*([eE][-+]?[0-9]+)?(\\h*[^\\w+]{1,2}|\\h+\\pL+)?\\h*$"
  date <- "^[0-9]{1,4}[-/][0-9]{1,2}[-/][0-9]{1,4}"
  mean(grepl(number, labels, perl = TRUE) | grepl(date, labels)) > 0.5
}

# Labels that read the same: alike but for spaces, invisible marks or how an accent is stored.
twin_labels <- function(labels, ignore_case) {
  keys <- utf8::utf8_normalize(
    enc2utf8(labels),
    map_case = ignore_case, map_compat = TRUE, remove_ignorable = TRUE
  )
  keys <- trimws(gsub("\\s+", " ", keys))
  labels[keys %in% keys[duplicated(keys)]]
}
