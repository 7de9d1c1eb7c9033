# The conditions at a rule's branches, and the two that split on one covariate.

# The condition in words, or its opposite when `holds` is FALSE.
condition_label <- function(condition, specs, holds = TRUE) UseMethod("condition_label")

covariates_of <- function(condition) UseMethod("covariates_of")

# `missing` is the answer for a missing value: NA if training had none.
cut_condition <- function(name, cut, missing = NA, strict = FALSE) {
  structure(
    list(name = name, cut = cut, missing = missing, strict = strict),
    class = c("cut_condition", "split_condition")
  )
}

levels_condition <- function(name, levels, others, missing = NA) {
  structure(
    list(name = name, levels = levels, others = others, missing = missing),
    class = c("levels_condition", "split_condition")
  )
}

# The cut is kept finite, so that the points of a missing value always pass it.
#' @export
condition_points.cut_condition <- function(condition, x) {
  part <- points_part(x$columns[[condition$name]], -1, missing_points(condition))
  new_points(list(part), -min(condition$cut, .Machine$double.xmax), ties_hold = !condition$strict)
}

#' @export
condition_points.levels_condition <- function(condition, x) {
  values <- x$columns[[condition$name]]
  holds <- match(levels(values), c(condition$levels, condition$others)) <= length(condition$levels)
  new_points(list(points_part(values, 2 * holds - 1, missing_points(condition))))
}

missing_points <- function(condition) c(-Inf, Inf)[condition$missing + 1]

#' @export
covariates_of.split_condition <- function(condition) condition$name

#' @export
condition_label.split_condition <- function(condition, specs, holds = TRUE) {
  region_label(narrow_region(whole_region(), condition, holds), specs)
}

# The condition for a split that a search found; it holds on the left side.
split_condition <- function(x, name, left_max, right_min, left_levels, missing_left) {
  spec <- x$specs[[name]]
  missing <- if (spec$missing) missing_left else NA
  if (!is_categorical(spec)) {
    return(cut_condition(name, place_cut(x$columns[[name]], left_max, right_min), missing))
  }
  codes <- seq_along(spec$levels)
  left <- if (spec$kind == "factor") codes %in% left_levels else codes < (left_max + right_min) / 2
  levels_condition(name, spec$levels[left], spec$levels[!left], missing)
}

# The condition "points > cut", where each covariate adds points.
#
# A part is list(name, levels, points, missing). A number adds `points` for each unit and has no
# `levels`; a factor adds the `points` of its level. A missing value adds `missing` instead, which
# is NA if training had none. Parts are added in order.

linear_condition <- function(parts, cut) {
  structure(list(parts = parts, cut = cut), class = "linear_condition")
}

linear_part <- function(part, x) {
  values <- x$columns[[part$name]]
  own <- if (is.null(part$levels)) 1 else match(levels(values), part$levels)
  points_part(values, part$points[own], part$missing)
}

part_points <- function(part, x) {
  values <- frame_column(x, part$name)
  points <- linear_part(part, x)$points
  points <- if (is.factor(values)) points[values] else points * values
  if (anyNA(values)) points[is.na(values)] <- part$missing
  points
}

#' @export
condition_points.linear_condition <- function(condition, x) {
  new_points(lapply(condition$parts, linear_part, x), condition$cut)
}

#' @export
covariates_of.linear_condition <- function(condition) {
  vapply(condition$parts, `[[`, character(1), "name")
}

#' @export
condition_label.linear_condition <- function(condition, specs, holds = TRUE) {
  terms <- unlist(lapply(condition$parts, function(part) part_labels(part, specs[[part$name]])))
  total <- sub("^- ", "-", sub("^\\+ ", "", paste(terms, collapse = " ")))
  paste(total, if (holds) ">" else "<=", format_exact(condition$cut))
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

# The two conditions with which margin_policy() settles the rows where its first stage abstains.

is_costly <- function(condition) inherits(condition, c("cells_condition", "effect_condition"))

# Holds for rows equal to one of the cells; `cells` is a named list of columns, a value a cell.
cells_condition <- function(cells) {
  order <- do.call(order, unname(cells))
  cells <- lapply(cells, function(values) as.vector(values[order]))
  structure(list(cells = cells), class = "cells_condition")
}

# One number for each distinct combination of the columns' values.
cell_keys <- function(columns) {
  Reduce(function(key, values) {
    combined <- key * (length(values) + 1) + match(values, values)
    match(combined, combined)
  }, columns, 0)
}

#' @export
condition_points.cells_condition <- function(condition, x) {
  columns <- lapply(frame_columns(x, names(condition$cells)), as.vector)
  keys <- cell_keys(Map(c, condition$cells, columns))
  listed <- seq_along(condition$cells[[1]])
  answered_points(keys[-listed] %in% keys[listed], x)
}

#' @export
covariates_of.cells_condition <- function(condition) names(condition$cells)

most_cells_shown <- 8

#' @export
condition_label.cells_condition <- function(condition, specs, holds = TRUE) {
  values <- Map(function(values, spec) {
    if (is.character(values)) return(values)
    if (spec$kind == "logical") return(as.character(values == 1))
    vapply(values, function(v) if (is.na(v)) "NA" else format_cut(v, spec$kind), character(1))
  }, lapply(condition$cells, utils::head, most_cells_shown), specs[names(condition$cells)])
  cells <- paste0("(", do.call(paste, c(unname(values), sep = ", ")), ")")
  more <- length(condition$cells[[1]]) - length(cells)
  sprintf(
    "(%s) %s {%s}", toString(names(values)), if (holds) "in" else "not in",
    toString(c(cells, if (more > 0) sprintf("... %d more", more)))
  )
}

# Holds where a fitted model of the effect is positive. `known` is what training saw.
effect_condition <- function(model, encoder, specs) {
  known <- lapply(specs, `[`, c("levels", "missing"))
  structure(list(model = model, encoder = encoder, known = known), class = "effect_condition")
}

#' @export
condition_points.effect_condition <- function(condition, x) {
  holds <- predict_nuisance(condition$model, encode(condition$encoder, x)) > 0
  for (name in names(condition$known)) {
    values <- frame_column(x, name)
    known <- condition$known[[name]]
    if (!known$missing) holds[is.na(values)] <- NA
    if (is.factor(values)) holds[which(!(levels(values) %in% known$levels)[values])] <- NA
  }
  answered_points(holds, x)
}

#' @export
covariates_of.effect_condition <- function(condition) names(condition$known)

#' @export
condition_label.effect_condition <- function(condition, specs, holds = TRUE) {
  paste("the fitted benefit", if (holds) "> 0" else "<= 0")
}
