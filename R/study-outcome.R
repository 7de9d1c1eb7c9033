# The left side of the study's formula: one number a row.

# What is known of an outcome apart from its values `y`: how to read it from other rows, which way
# is better, and the `range` that the user gave it.
new_outcome <- function(expr, name, data, maximize, range, y) {
  check_outcome(y, name)
  structure(class = "safepolicy_outcome", list(
    name = name, expr = expr, labels = outcome_labels(expr, data), sign = if (maximize) 1 else -1,
    range = check_outcome_range(range, y)
  ))
}

# What reports need of it.
outcome_outline <- function(study) list(outcome = study$outcome$name, sign = study$outcome$sign)

# scale(y) keeps this data's centre and spread, so that it means the same on other rows.
capture_outcome <- function(formula, data) {
  if (rlang::is_call(formula[[2]], "Surv")) refuse_survival(deparse1(formula[[2]]))
  expr <- capture_expression(formula[[2]], environment(formula), data)
  if (rlang::is_call(expr$call, "scale")) {
    expr$call <- stats::makepredictcall(evaluate_expression(expr, data), expr$call)
  }
  # Surveys often code yes as 1 and no as 2.
  if (is.symbol(expr$call) && !is.null(expr$types[[1]]$labels)) {
    named <- replace(expr, "call", list(call("named_codes", expr$call)))
    labels <- levels(evaluate_expression(named, data))
    if (setequal(tolower(trimws(labels)), c("yes", "no"))) return(named)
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
  if (any(vapply(.subset(data, expr$columns), inherits, logical(1), "Surv"))) refuse_survival(name)
  values <- evaluate_expression(expr, data)
  if (inherits(values, "Surv")) refuse_survival(name)
  if (NCOL(values) != 1) {
    refuse(c(
      "The outcome {.var {name}} must be one value a row, but has {NCOL(values)} columns.",
      i = "Make a study for each outcome. If they are counts, give each unit a row of its own."
    ))
  }
  values <- plain_column(values, name)
  if (column_kind(values) %in% c("factor", "ordered")) values <- read_yes_no(values, name)
  as_numbers(values, name)
}

refuse_survival <- function(name) {
  refuse(c(
    "The outcome {.var {name}} must be one number or one yes/no value a row.",
    i = "Survival times are not supported. Use, say, survival to a day that all rows reached."
  ))
}

yes_no <- function(labels) {
  c(no = 0, yes = 1, false = 0, true = 1, "0" = 0, "1" = 1)[tolower(trimws(labels))]
}

read_yes_no <- function(values, name) {
  labels <- observed_levels(values)
  meaning <- yes_no(labels)
  if (anyNA(meaning)) refuse_outcome_labels(values, labels, name)
  unname(meaning)[match(values, labels)]
}

# A few odd cells among numbers or yes/no are a fault in the file, not an event to name.
refuse_outcome_labels <- function(values, labels, name) {
  need <- "The outcome {.var {name}} must be numeric, logical or yes/no."
  readable <- !is.na(label_numbers(labels))
  if (sum(readable) < sum(!is.na(yes_no(labels)))) readable <- !is.na(yes_no(labels))
  if (sum(readable) >= 2 && !all(readable)) {
    rows <- describe_rows(which(values %in% labels[!readable]))
    refuse(c(
      need, x = "It has {.val {first_few(labels[!readable], 3)}} in {rows}.",
      i = "Correct such cells or set them to NA, and convert any numbers with {.fn as.numeric}."
    ))
  }
  are_numbers <- all(readable) || looks_like_numbers(utils::head(labels, 1000), FALSE)
  event <- sprintf("%s == \"%s\" ~ ...", name, labels[length(labels)])
  refuse(c(
    need, x = "It has {length(labels)} label{?s}, such as {.val {utils::head(labels, 3)}}.",
    i = if (are_numbers) "Convert this text to numbers." else "Name the event: {.code {event}}."
  ))
}

check_outcome <- function(y, name) {
  check_scale(y, sprintf("The outcome `%s`", name))
  if (all(y == y[1])) {
    refuse("The outcome {.var {name}} is {y[1]} in every row, so neither arm can do better.")
  }
  y
}

check_outcome_range <- function(outcome_range, y) {
  if (is.null(outcome_range)) return(NULL)
  seen <- range(y)
  check_numbers(outcome_range, "two numbers", function(two) length(two) == 2 && all(is.finite(two)))
  if (outcome_range[1] > seen[1] || outcome_range[2] < seen[2]) {
    refuse("{.arg outcome_range} is {outcome_range}, but outcomes run from {seen[1]} to {seen[2]}.")
  }
  as.double(outcome_range)
}

# The worst and the best outcome, signed so that higher is better: as stated, or else as seen.
outcome_limits <- function(study) range(study$outcome$sign * (study$outcome$range %||% study$y))

has_known_range <- function(study) !is.null(study$outcome$range %||% two_levels(study$y))
