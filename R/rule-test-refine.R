# The two tests with which margin_policy() settles the rows where its first stage abstains.

is_costly <- function(test) inherits(test, c("test_cells", "test_effect"))

# Holds for rows equal to one of the cells; `cells` is a named list of columns, a value a cell.
test_cells <- function(cells) {
  order <- do.call(order, unname(cells))
  cells <- lapply(cells, function(values) as.vector(values[order]))
  structure(list(cells = cells), class = "test_cells")
}

# One number for each distinct combination of the columns' values.
cell_keys <- function(columns) {
  Reduce(function(key, values) {
    combined <- key * (length(values) + 1) + match(values, values)
    match(combined, combined)
  }, columns, 0)
}

#' @export
test_score.test_cells <- function(test, x) {
  columns <- lapply(frame_columns(x, names(test$cells)), as.vector)
  keys <- cell_keys(Map(c, test$cells, columns))
  listed <- seq_along(test$cells[[1]])
  answered_score(keys[-listed] %in% keys[listed], x)
}

#' @export
test_covariates.test_cells <- function(test) names(test$cells)

most_cells_shown <- 8

#' @export
test_label.test_cells <- function(test, specs, holds = TRUE) {
  values <- Map(function(values, spec) {
    if (is.character(values)) return(values)
    if (spec$kind == "logical") return(as.character(values == 1))
    vapply(values, function(v) if (is.na(v)) "NA" else format_cut(v, spec$kind), character(1))
  }, lapply(test$cells, utils::head, most_cells_shown), specs[names(test$cells)])
  cells <- paste0("(", do.call(paste, c(unname(values), sep = ", ")), ")")
  more <- length(test$cells[[1]]) - length(cells)
  sprintf(
    "(%s) %s {%s}", toString(names(values)), if (holds) "in" else "not in",
    toString(c(cells, if (more > 0) sprintf("... %d more", more)))
  )
}

# Holds where a fitted model of the effect is positive. `known` is what training saw.
test_effect <- function(model, encoder, specs) {
  known <- lapply(specs, `[`, c("levels", "missing"))
  structure(list(model = model, encoder = encoder, known = known), class = "test_effect")
}

#' @export
test_score.test_effect <- function(test, x) {
  holds <- predict_learner(test$model, encode(test$encoder, x)) > 0
  for (name in names(test$known)) {
    values <- frame_column(x, name)
    known <- test$known[[name]]
    if (!known$missing) holds[is.na(values)] <- NA
    if (is.factor(values)) holds[which(!(levels(values) %in% known$levels)[values])] <- NA
  }
  answered_score(holds, x)
}

#' @export
test_covariates.test_effect <- function(test) names(test$known)

#' @export
test_label.test_effect <- function(test, specs, holds = TRUE) {
  paste("the fitted benefit", if (holds) "> 0" else "<= 0")
}
