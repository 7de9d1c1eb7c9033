# Value labels, as haven reads them from SPSS, Stata and SAS files. A plain column keeps them in its
# "labels" attribute: the codes, named by what they mean.

value_labels <- function(values) if (!is.factor(values)) attr(values, "labels", exact = TRUE)

has_value_labels <- function(values) {
  if (is.object(values)) return(inherits(values, "haven_labelled"))
  !is.null(names(value_labels(values)))
}

# SPSS files declare some codes, such as 99, to mean "missing".
from_labelled <- function(values) {
  range <- attr(values, "na_range") %||% c(NA, NA)
  is_absent <- function(codes) {
    codes %in% c(attr(values, "na_values"), NA) | (codes >= range[1] & codes <= range[2]) %in% TRUE
  }
  codes <- as.vector(unclass(values))
  labels <- value_labels(values)
  labels <- labels[!is_absent(labels) & nzchar(trimws(names(labels)))]
  codes[is_absent(codes)] <- NA
  structure(codes, labels = if (length(labels) > 0) labels)
}

# Such a column holds categories. A scale that labels only its ends holds numbers.
is_fully_labelled <- function(values) {
  labels <- value_labels(values)
  !is.null(labels) && !all(is.na(values)) && all(values %in% c(labels, NA))
}

# A factor of the labels. A code that has none stands for itself.
named_codes <- function(values, labels = value_labels(values)) {
  if (is.null(labels)) return(values)
  if (is.factor(values)) values <- as.character(values)
  codes <- sort(unique(as.vector(values)), method = "radix")
  names <- names(labels)[match(codes, labels)]
  names[is.na(names)] <- codes[is.na(names)]
  factor(names, unique(names))[match(values, codes)]
}

# Labelled values where training had plain categories, `known`: their labels, unless it had codes.
by_label <- function(values, known) {
  labels <- value_labels(values)
  by_code <- if (is.null(known)) is.character(labels) else any(labels %in% known)
  if (by_code && !any(names(labels) %in% known)) values else named_codes(values)
}

# The covariate `named_codes(column)`. Bare codes take the labels that they had in the study.
read_categories <- function(expr, data) {
  check_columns(data, expr$columns)
  values <- plain_column(data[[expr$columns]], expr$columns)
  labels <- expr$types[[1]]$labels
  # Where codes are numbers, text that is a label means that label, even if it is "1".
  if (is.numeric(labels) && !is.numeric(values)) labels <- labels[!labels %in% names(labels)]
  named_codes(values, value_labels(values) %||% labels)
}

# The study's codes for a column that holds them, or its labels, or the same labels on other codes.
as_study_codes <- function(values, labels, name) {
  own <- value_labels(values)
  if (identical(own, labels)) return(values)
  if (is.factor(values)) values <- as.character(values)
  is_text <- is.character(values) && is.numeric(labels)
  if (is.null(own) && !is.character(values)) return(structure(values, labels = labels))
  meaning <- if (is.null(own)) values else names(own)[match(values, own)]
  if (is.null(own) && !is_text) meaning[values %in% labels] <- NA
  codes <- label_codes(meaning, labels)
  kept <- if (is_text) label_numbers(values) else as.vector(values)
  lost <- is.na(codes) & !is.na(meaning) & (is.na(kept) | (!is.null(own) & kept %in% labels))
  if (any(lost)) {
    refuse(c(
      "The study has no code in {.var {name}} for {.val {first_few(unique(meaning[lost]))}}.",
      i = "Recode it to the study's labels: {.val {first_few(names(labels))}}."
    ))
  }
  structure(ifelse(is.na(codes), kept, codes), labels = labels)
}

# NA for text that names no code, or several.
label_codes <- function(text, labels) {
  names <- names(labels)
  unname(labels)[match(text, names, incomparables = names[duplicated(names)])]
}

# The constant in `sex == "female"` or `sex %in% "female"` as the code that the column holds.
compared_code <- function(constant, call, types) {
  if (!rlang::is_call(call, comparison_operators, n = 2)) return(constant)
  column <- intersect(symbol_names(as.list(call)[-1]), names(types))
  labels <- if (length(column) == 1) types[[column]]$labels
  text <- if (!is.null(labels)) literal_value(constant)
  if (!is.character(text) && !is.factor(text)) return(constant)
  codes <- label_codes(as.character(text), labels)
  if (anyNA(codes) || any(text %in% labels)) constant else codes
}

# An arm with a value label also answers to its code. Gives the spelling that `values` uses.
arm_spelling <- function(labels, values) {
  codes <- attr(labels, "codes")
  if (is.null(codes)) return(labels)
  fits <- function(spelling) all(values %in% c(spelling, NA))
  if (fits(labels) && !(is.numeric(values) && fits(codes))) as.vector(labels) else codes
}
