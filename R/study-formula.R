# The study's formula: its outcome, and its covariates as named expressions.

# `.` stands for `dot_columns`. An interaction only names its covariates.
formula_covariates <- function(formula, dot_columns) {
  if ("." %in% all.vars(formula)) {
    dot <- Reduce(function(sum, name) call("+", sum, as.name(name)), dot_columns, 1)
    formula <- do.call(substitute, list(as.call(as.list(formula)), list(. = call("(", dot))))
  }
  terms <- stats::terms(stats::as.formula(formula, env = baseenv()))
  if (!is.null(attr(terms, "offset"))) {
    refuse("The formula cannot have an offset. Subtract it from the outcome instead.")
  }
  if (length(attr(terms, "term.labels")) == 0) return(list())
  variables <- as.list(attr(terms, "variables"))[-1][rowSums(attr(terms, "factors")) > 0]
  stats::setNames(variables, vapply(variables, expression_name, character(1)))
}

expression_name <- function(expr) if (is.symbol(expr)) as.character(expr) else deparse1(expr)

study_covariates <- function(formula, data, treatment, role_columns) {
  outcome_columns <- intersect(variable_names(formula[[2]]), names(data))
  free <- setdiff(names(data), c(outcome_columns, treatment, role_columns))
  named <- all.vars(formula[[3]])
  if ("." %in% named && !all(nzchar(free))) {
    refuse("Column {which(!nzchar(names(data)))[1]} has no name. Name it or drop it.")
  }
  # A misspelt name after `-` would leave in the very column that it was meant to remove.
  unknown <- setdiff(unlist(lapply(removed_terms(formula[[3]]), variable_names)), names(data))
  if (length(unknown) > 0) refuse("The formula removes {.var {unknown}}, which the data lacks.")
  covariates <- formula_covariates(formula[-2], free[nzchar(free)])
  for (name in names(covariates)) {
    used <- variable_names(covariates[[name]])
    if (treatment %in% used || all(outcome_columns %in% used)) {
      refuse("The covariate {.var {name}} uses the treatment or the outcome. Leave it out.")
    }
    if (!any(used %in% named)) check_not_identifier(data[[name]], name)
  }
  covariates
}

# The expressions that follow a minus sign.
removed_terms <- function(expr, removing = FALSE) {
  if (!rlang::is_call(expr, c("+", "-", "("))) return(if (removing && is.language(expr)) list(expr))
  parts <- as.list(expr)[-1]
  after_minus <- rlang::is_call(expr, "-") & seq_along(parts) == length(parts)
  do.call(c, Map(removed_terms, parts, removing | after_minus))
}

# Whole numbers that never repeat, and either count the rows or are named like a key.
check_not_identifier <- function(values, name) {
  if (!is.numeric(values) || length(values) < 20) return(invisible())
  start <- utils::head(values, 100)
  if (!isTRUE(all(start == round(start)))) return(invisible())
  named_id <- grepl("(^|[^[:alpha:]])id$", name, ignore.case = TRUE)
  if (named_id || is_unique_key(values, name)) {
    refuse(c(
      "{.var {name}} looks like an identifier, and {.code .} would make it a covariate.",
      i = "Remove it with {.code . - {name}}, or name it in the formula if it is a covariate."
    ))
  }
}

is_unique_key <- function(values, name) {
  if (anyNA(values) || anyDuplicated(values)) return(FALSE)
  named_key <- length(values) >= 200 && grepl("(id|num|number|key|no)$", name, ignore.case = TRUE)
  named_key || diff(range(values)) < 5 * length(values)
}

# scale(y) keeps this data's centre and spread, so that it means the same on other rows.
capture_outcome <- function(formula, data) {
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
read_outcome <- function(expr, name, data, row_numbers) {
  if (any(vapply(.subset(data, expr$columns), inherits, logical(1), "Surv"))) refuse_outcome(name)
  values <- evaluate_expression(expr, data)
  if (NCOL(values) != 1) refuse_outcome(name)
  values <- plain_column(values, name)
  if (column_kind(values) %in% c("factor", "ordered")) values <- read_yes_no(values, name)
  as_numbers(values, name, row_numbers)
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
