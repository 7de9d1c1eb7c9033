# The right side of the study's formula: its covariates, as named expressions.

# `.` stands for the `dot_columns` that no minus sign removes. terms() would take quadratic time to
# expand it. An interaction only names its covariates.
formula_covariates <- function(formula, dot_columns) {
  formula <- stats::as.formula(formula, env = baseenv())
  terms <- blame(deparse1(formula), stats::terms(formula, allowDotAsName = TRUE))
  if (!is.null(attr(terms, "offset"))) {
    refuse("The formula cannot have an offset. Subtract it from the outcome instead.")
  }
  if (length(attr(terms, "term.labels")) == 0) return(list())
  variables <- as.list(attr(terms, "variables"))[-1][rowSums(attr(terms, "factors")) > 0]
  removed <- vapply(removed_terms(formula[[2]]), expression_name, character(1))
  variables <- as.list(unlist(lapply(variables, function(variable) {
    if (identical(variable, quote(.))) lapply(setdiff(dot_columns, removed), as.name) else variable
  })))
  names(variables) <- vapply(variables, expression_name, character(1))
  variables[!duplicated(names(variables))]
}

expression_name <- function(expr) if (is.symbol(expr)) as.character(expr) else deparse1(expr)

study_covariates <- function(formula, data, treatment, role_columns) {
  outcome_columns <- intersect(variable_names(formula[[2]]), names(data))
  free <- setdiff(names(data), c(outcome_columns, treatment, role_columns))
  named <- all.vars(formula[[3]])
  unnamed <- which(names(data) %in% c("", NA))
  if ("." %in% named && length(unnamed) > 0) {
    refuse("Column {unnamed[1]} has no name. Name it or drop it.")
  }
  # A misspelt name after `-` would leave in the very column that it was meant to remove.
  unknown <- setdiff(unlist(lapply(removed_terms(formula[[3]]), variable_names)), names(data))
  if (length(unknown) > 0) refuse("The formula removes {.var {unknown}}, which the data lacks.")
  covariates <- formula_covariates(formula[-2], free)
  for (name in names(covariates)) {
    if (rlang::is_call(covariates[[name]], c("|", "||"))) refuse_bar(name)
    used <- variable_names(covariates[[name]])
    if (treatment %in% used || all(outcome_columns %in% used)) {
      refuse("The covariate {.var {name}} uses the treatment or the outcome. Leave it out.")
    }
    if (!any(used %in% named)) check_not_identifier(data[[name]], name)
  }
  covariates
}

# Other packages write fixed effects, random effects and instruments after a bar. To R it is "or".
refuse_bar <- function(name) {
  refuse(c(
    "The formula cannot have {.code |} between terms, as in {.code {name}}.",
    i = "To adjust for a group, add it as a factor with {.code +}, or give it as {.arg cluster}.",
    i = "For a logical \"or\", write {.code I(a | b)}."
  ))
}

# The expressions that follow a minus sign.
removed_terms <- function(expr, removing = FALSE) {
  # Removing `a:b` leaves `a` and `b`.
  operators <- c("+", "-", "(", "*", "^", if (!removing) c(":", "/", "%in%"))
  removed <- NULL
  # A sum nests to the left, and a recursion down some hundreds of terms would use up the stack.
  while (rlang::is_call(expr, operators, n = 2)) {
    removed <- c(removed_terms(expr[[3]], removing || rlang::is_call(expr, "-")), removed)
    expr <- expr[[2]]
  }
  if (rlang::is_call(expr, operators)) {
    return(c(removed_terms(expr[[2]], removing || rlang::is_call(expr, "-")), removed))
  }
  c(if (removing && is.language(expr)) list(expr), removed)
}

# Whole numbers that never repeat, and either count the rows or are named like a key.
check_not_identifier <- function(values, name) {
  if (inherits(values, c("integer64", "haven_labelled"))) values <- plain_column(values, name)
  if (!is.numeric(values)) return(invisible())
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
  if (length(values) < 20 || anyNA(values) || anyDuplicated(values)) return(FALSE)
  named_key <- length(values) >= 200 && grepl("(id|num|number|key|no)$", name, ignore.case = TRUE)
  named_key || diff(range(values)) < 5 * length(values)
}
