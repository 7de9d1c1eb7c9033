# The tests at a rule's branches, and the two that split on one covariate.

# The condition in words, or its opposite when `holds` is FALSE.
test_label <- function(test, specs, holds = TRUE) UseMethod("test_label")

test_covariates <- function(test) UseMethod("test_covariates")

# `missing` is the answer for a missing value: NA if training had none.
test_cut <- function(name, cut, missing = NA, strict = FALSE) {
  structure(
    list(name = name, cut = cut, missing = missing, strict = strict),
    class = c("test_cut", "test_split")
  )
}

test_levels <- function(name, levels, others, missing = NA) {
  structure(
    list(name = name, levels = levels, others = others, missing = missing),
    class = c("test_levels", "test_split")
  )
}

# The cut is kept finite, so that the points of a missing value always pass it.
#' @export
test_score.test_cut <- function(test, x) {
  part <- score_part(x$columns[[test$name]], -1, missing_points(test))
  new_score(list(part), -min(test$cut, .Machine$double.xmax), ties_hold = !test$strict)
}

#' @export
test_score.test_levels <- function(test, x) {
  values <- x$columns[[test$name]]
  holds <- match(levels(values), c(test$levels, test$others)) <= length(test$levels)
  new_score(list(score_part(values, 2 * holds - 1, missing_points(test))))
}

missing_points <- function(test) c(-Inf, Inf)[test$missing + 1]

#' @export
test_covariates.test_split <- function(test) test$name

#' @export
test_label.test_split <- function(test, specs, holds = TRUE) {
  region_label(narrow_region(whole_region(), test, holds), specs)
}

# The test for a split that a search found; it holds on the left side.
split_test <- function(x, name, left_max, right_min, left_levels, missing_left) {
  spec <- x$specs[[name]]
  missing <- if (spec$missing) missing_left else NA
  if (!is_categorical(spec)) {
    return(test_cut(name, place_cut(x$columns[[name]], left_max, right_min), missing))
  }
  codes <- seq_along(spec$levels)
  left <- if (spec$kind == "factor") codes %in% left_levels else codes < (left_max + right_min) / 2
  test_levels(name, spec$levels[left], spec$levels[!left], missing)
}

# The test "points > cut", where each covariate adds points.
#
# A part is list(name, levels, points, missing). A number adds `points` for each unit and has no
# `levels`; a factor adds the `points` of its level. A missing value adds `missing` instead, which
# is NA if training had none. Parts are added in order.

test_linear <- function(parts, cut) structure(list(parts = parts, cut = cut), class = "test_linear")

linear_part <- function(part, x) {
  values <- x$columns[[part$name]]
  own <- if (is.null(part$levels)) 1 else match(levels(values), part$levels)
  score_part(values, part$points[own], part$missing)
}

part_points <- function(part, x) {
  values <- frame_column(x, part$name)
  points <- linear_part(part, x)$points
  points <- if (is.factor(values)) points[values] else points * values
  if (anyNA(values)) points[is.na(values)] <- part$missing
  points
}

#' @export
test_score.test_linear <- function(test, x) new_score(lapply(test$parts, linear_part, x), test$cut)

#' @export
test_covariates.test_linear <- function(test) vapply(test$parts, `[[`, character(1), "name")

#' @export
test_label.test_linear <- function(test, specs, holds = TRUE) {
  terms <- unlist(lapply(test$parts, function(part) part_labels(part, specs[[part$name]])))
  total <- sub("^- ", "-", sub("^\\+ ", "", paste(terms, collapse = " ")))
  paste(total, if (holds) ">" else "<=", format_exact(test$cut))
}

# A condition in square brackets counts 1 where it holds and 0 elsewhere.
part_labels <- function(part, spec) {
  labels <- if (is.null(part$levels)) {
    number_label(spec)
  } else {
    sprintf("[%s is %s]", part$name, part$levels)
  }
  labels <- c(labels, sprintf("[%s is missing]", part$name))
  points <- c(part$points, part$missing)
  shown <- which(points != 0)
  sizes <- vapply(abs(points[shown]), format_exact, character(1))
  paste0(
    ifelse(points[shown] < 0, "- ", "+ "), ifelse(sizes == "1", "", paste(sizes, "* ")),
    labels[shown]
  )
}

number_label <- function(spec) {
  label <- switch(spec$kind,
    date = sprintf("days from 1970 to %s", spec$name),
    datetime = sprintf("seconds from 1970 to %s", spec$name),
    spec$name
  )
  if (spec$missing) label <- paste0(label, ", 0 if missing")
  if (grepl("^[[:alnum:]._]+(\\([^()]*\\))?$", label)) label else sprintf("(%s)", label)
}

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
