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
