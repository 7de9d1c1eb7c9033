# The left side of the study's formula: one number a row.

# scale(y) keeps this data's centre and spread, so that it means the same on other rows.
capture_outcome <- function(formula, data) {
  if (rlang::is_call(formula[[2]], "Surv")) refuse_outcome(deparse1(formula[[2]]))
  expr <- capture_expression(formula[[2]], environment(formula), data)
  if (rlang::is_call(expr$call, "scale")) {
    expr$call <- stats::makepredictcall(evaluate_expression(expr, data), expr$call)
  }
  expr
}

# The labels of each column of categories that a computed outcome reads.
outcome_labels <- function(expr, data) {
  if (!is.call(expr$call)) return(list())
  labels <- lapply(typed_columns(Filter(is_categorical, expr$types), data), observed_levels)
  labels[lengths(labels) <= min(max_levels, nrow(data) / 2)]
}

# Numbers, with NA where the outcome is missing.
read_outcome <- function(expr, name, data) {
  if (any(vapply(.subset(data, expr$columns), inherits, logical(1), "Surv"))) refuse_outcome(name)
  values <- evaluate_expression(expr, data)
  if (NCOL(values) != 1) refuse_outcome(name)
  values <- plain_column(values, name)
  if (column_kind(values) %in% c("factor", "ordered")) values <- read_yes_no(values, name)
  as_numbers(values, name)
}

refuse_outcome <- function(name) {
  refuse(c(
    "The outcome {.var {name}} must be one number or one yes/no value a row.",
    i = "Survival times are not supported. Use, say, survival to a day that all rows reached."
  ))
}

read_yes_no <- function(values, name) {
  labels <- observed_levels(values)
  meaning <- c(no = 0, yes = 1, false = 0, true = 1, "0" = 0, "1" = 1)[tolower(trimws(labels))]
  if (anyNA(meaning)) {
    example <- sprintf("%s == \"%s\"", name, labels[length(labels)])
    refuse(c(
      "The outcome {.var {name}} must be numeric, logical or yes/no.",
      x = "It has {length(labels)} label{?s}, such as {.val {odd_labels(labels)}}.",
      i = "Convert it to numbers, or name the event, as in {.code {example} ~ ...}."
    ))
  }
  unname(meaning)[match(values, labels)]
}

# The outcome's two values, or NULL if it has more.
two_levels <- function(y) if (all(y == min(y) | y == max(y))) range(y)

check_outcome <- function(y, name) {
  check_scale(y, sprintf("The outcome `%s`", name))
  if (all(y == y[1])) {
    refuse("The outcome {.var {name}} is {y[1]} in every row, so neither arm can do better.")
  }
  y
}
