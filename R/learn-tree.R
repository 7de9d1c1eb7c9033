#' The best decision tree for a matrix of rewards
#'
#' Finds the tree of a given depth that maximises the sum, over the rows, of the reward of the
#' action that it assigns. The search is exact. Among equally good trees it returns one with the
#' fewest splits, and the same one on any number of threads.
#'
#' With a `penalty`, the tree maximises that sum less `penalty` times its number of splits, and the
#' search is still exact. A split is then kept only if it, together with the splits below it, gains
#' more than it costs. This guards against splits that fit only noise.
#'
#' Numbers, dates and ordered factors are split at a threshold. Other factors and text are split
#' into any two sets of levels. Each split learns which side missing values take.
#'
#' There may be 500 million rows. An unordered factor may have 200 levels up to depth 2, and 30 in
#' a deeper tree. A search that is expected to take over an hour is refused unless it has a
#' `time_limit`. Ctrl-C stops a search, and a long one shows a progress bar in an interactive
#' session. `vignette("speed")` has the method and timings.
#'
#' @param x The covariates: a numeric or logical matrix, or a data frame. `NA` is allowed.
#' @param rewards A numeric matrix with a row for each row of `x` and a column for each action.
#' @param depth The most splits between the root and a leaf: a whole number from 0 to 10.
#' @param min_leaf The fewest rows in a leaf: a whole number.
#' @param threads The number of threads: a whole number.
#' @param time_limit Seconds after which to return the best tree so far, with `exact = FALSE`.
#' @param penalty The cost of each split, in units of total reward: one number, 0 or more.
#' @param object A result of `search_tree()`.
#' @param newdata A matrix or data frame of covariates. They are matched by name, or by position
#'   if `x` had no column names.
#' @param type `"action"` for the column of `rewards` that each row is assigned, or `"leaf"` for
#'   the number of its leaf, in the order printed.
#' @param ... Not used.
#' @return `search_tree()` returns a list of class `searched_tree`. Its `value` is the sum of the
#'   rewards on the rows searched, with no penalty taken off, which overstates what new rows would
#'   get. Its `exact` says whether the tree is proven best. `predict()` returns an integer vector.
#' @examples
#' x <- data.frame(age = runif(500, 20, 80), site = sample(letters[1:4], 500, replace = TRUE))
#' effect <- ifelse(x$age > 50 & x$site %in% c("a", "c"), 1, -1)
#' rewards <- cbind(wait = 0, treat = effect + rnorm(500))
#' tree <- search_tree(x, rewards, depth = 2, min_leaf = 20)
#' tree
#' predict(tree, head(x))
#'
#' # A deeper search finds the same shape when each split must gain 10.
#' search_tree(x, rewards, depth = 3, penalty = 10)
#' @export
search_tree <- function(x, rewards, depth = 2, min_leaf = 1,
                        threads = getOption("safepolicy.threads", 2L), time_limit = Inf,
                        penalty = 0) {
  check_tree_limits(depth, time_limit)
  check_count(min_leaf)
  check_count(threads)
  check_number(penalty, min = 0)
  names <- covariate_names(x, "x")
  rewards <- as_rewards(rewards, nrow(x))
  check_count(min_leaf, max = nrow(x))
  found <- run_tree_search(
    search_columns(x, names), rewards, depth, min_leaf, threads, time_limit, penalty
  )
  used <- sort(unique(split_columns(found$tree)))
  frame <- table_frame(table_columns(x, used, names))
  structure(
    list(
      rule = as_tree_rule(found$tree, frame, names, seq_len(ncol(rewards))), value = found$value,
      exact = found$exact, specs = frame$specs, actions = colnames(rewards), depth = depth,
      size = nrow(x), names = names, by_name = !is.null(colnames(x)), format = fit_format
    ),
    class = "searched_tree"
  )
}

covariate_names <- function(x, argument) {
  if (!is.data.frame(x) && !(is.matrix(x) && (is.numeric(x) || is.logical(x)))) {
    refuse_argument(argument, "a numeric matrix or a data frame", x)
  }
  # data.table renames columns in place.
  rlang::duplicate(colnames(x)) %||% sprintf("X%d", seq_len(ncol(x)))
}

as_rewards <- function(rewards, size) {
  if (is.data.frame(rewards)) {
    rewards <- as.data.frame(rewards)
    rewards[] <- lapply(rewards, integer64_to_double)
    rewards <- as.matrix(rewards)
  }
  rewards <- integer64_to_double(rewards)
  if (!is.matrix(rewards) || !is.numeric(rewards) || ncol(rewards) < 2) {
    refuse_argument("rewards", "a numeric matrix whose columns are two or more actions", rewards)
  }
  if (size == 0) refuse("{.arg x} must have at least one row.")
  if (nrow(rewards) != size) {
    refuse("{.arg rewards} must have {size} row{?s}, as {.arg x} has, not {nrow(rewards)}.")
  }
  check_finite_rewards(rewards)
  rewards
}

# An integer64 keeps its bits in a double, so the search would read it as a tiny number.
integer64_to_double <- function(values) {
  if (!inherits(values, "integer64")) return(values)
  rlang::check_installed("bit64")
  numbers <- as.double(bit64::as.character.integer64(values))
  attributes(numbers) <- attributes(unclass(values))
  numbers
}

check_finite_rewards <- function(rewards) {
  if (is.double(rewards) && is.finite(sum(rewards))) return(invisible())
  rows <- which(rowSums(!is.finite(rewards)) > 0)
  if (length(rows) == 0) return(invisible())
  refuse(c(
    "{.arg rewards} must be finite, but has NA, NaN or Inf in {describe_rows(rows)}.",
    i = "Correct or drop them. To forbid an action, give it a very low reward."
  ))
}

# A matrix and plain numbers reach the search without a copy.
search_columns <- function(x, names) {
  unusable <- is.na(names) | !nzchar(names) | duplicated(names)
  if (any(unusable)) {
    refuse(c(
      "Each column of {.arg x} needs a name of its own, which column {which(unusable)[1]} lacks.",
      i = "Name every column, or remove the names of a matrix with {.fn unname}."
    ))
  }
  if (inherits(x, "integer64")) x <- table_columns(x, seq_along(names), names)
  if (is.matrix(x)) {
    if (is.double(x) && !is.finite(sum(x))) {
      for (column in seq_along(names)) as_numbers(x[, column], names[column])
    }
    return(x)
  }
  columns <- as.list(as_plain_data(x))
  plain <- vapply(columns, function(values) is.numeric(values) && is.vector(values), logical(1))
  columns[plain] <- Map(as_numbers, columns[plain], names[plain])
  columns[!plain] <- table_frame(table_columns(x, which(!plain), names))$columns
  columns
}

split_columns <- function(tree) {
  if (is.null(tree$split)) return(integer())
  c(tree$split$column, split_columns(tree$left), split_columns(tree$right))
}

# Some columns of a matrix or data frame, as a plain data frame.
table_columns <- function(x, positions, names) {
  column <- function(i) plain_column(if (is.matrix(x)) unname(x[, i]) else .subset2(x, i), names[i])
  list2DF(stats::setNames(lapply(positions, column), names[positions]), nrow = nrow(x))
}

table_frame <- function(data) {
  training_frame(lapply(stats::setNames(nm = names(data)), as.name), baseenv(), data)
}

#' @rdname search_tree
#' @export
predict.searched_tree <- function(object, newdata, type = "action", ...) {
  object <- upgrade_fit(object)
  rlang::check_dots_empty()
  check_choice(type, c("action", "leaf"))
  if (missing(newdata)) refuse("{.arg newdata} is needed, because a tree keeps no rows.")
  names <- covariate_names(newdata, "newdata")
  if (!object$by_name || is.null(colnames(newdata))) {
    if (length(names) != length(object$names)) {
      refuse("{.arg newdata} must have {length(object$names)} column{?s}, not {length(names)}.")
    }
    names <- object$names
  }
  data <- table_columns(newdata, which(names %in% names(object$specs)), names)
  x <- prediction_frame(object$specs, data)
  actions <- rule_decisions(object$rule, x)
  if (type == "action") actions else rule_leaves(object$rule, x)
}

#' @export
print.searched_tree <- function(x, ...) {
  tree <- upgrade_fit(x)
  cat(tree_headline(tree), "\n", sep = "")
  cat(sprintf("Total reward on the %d rows searched: %s\n\n", tree$size, format(tree$value)))
  labels <- paste0(leaf_labels(tree$rule, tree$specs), ": ", tree_leaf_names(tree))
  cat(sprintf("%d. %s\n", seq_along(labels), labels), sep = "")
  invisible(x)
}

tree_headline <- function(tree) {
  proof <- if (tree$exact) "" else " found in the time limit (not proven best)"
  sprintf("The best tree of depth %d or less%s", tree$depth, proof)
}

tree_leaf_names <- function(tree) {
  actions <- leaf_decisions(tree$rule)
  labels <- paste("action", actions)
  named <- which(nzchar(tree$actions[actions]))
  replace(labels, named, sprintf("%s (%s)", labels[named], tree$actions[actions][named]))
}
