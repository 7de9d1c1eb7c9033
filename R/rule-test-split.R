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
