#' Decision trees
#'
#' The class of trees up to a given depth. The search is exact: it returns the best tree in the
#' class, and the one with the fewest splits among equals.
#'
#' Numbers, dates and ordered factors are split at a threshold, and other factors into any two sets
#' of levels. Each split learns which side missing values take.
#'
#' The depth may be 10, and the rows 500 million. An unordered factor may have 200 levels up to
#' depth 2, and 30 in a deeper tree. A search that is expected to take over an hour is refused
#' unless it has a `time_limit`.
#'
#' Under a budget or another constraint, a fit runs up to 13 searches. The best tree up to depth 2
#' is still proven, unless a factor has more than 20 levels or so many trees nearly tie that the
#' proof needs over a second more. Then, and for deeper trees, the fit reports its gap to a bound.
#' That limit counts steps, so the result is the same on a slower machine.
#'
#' The class's dimension is bounded by counting: a tree with `L` leaves labels `m` rows in at most
#' `2^L S^(L - 1)` ways, where `S` is the number of splits of those rows, so it cannot shatter them
#' once that is below `2^m`.
#'
#' @param covariates A one-sided formula that picks from the study's covariates, or `NULL` for all.
#'   Where arms were assigned by cluster, one that varies within clusters is searched only if it is
#'   named; see [policy_study()].
#' @param depth The most splits between the root and a leaf: a whole number from 0 to 10.
#' @param min_leaf The fewest rows in a leaf, whatever their weights: a whole number. `NULL` takes
#'   half the square root of the number of rows searched; `vignette("speed")` shows why.
#' @param time_limit Seconds allowed for each search; a learner may run several. A search that
#'   runs out of time gives its best tree so far, and the fit is marked as not exact.
#' @return A rule class, for the `rules` argument of any learner.
#' @family rule classes
#' @examples
#' tree_rules()
#' tree_rules(~ age + cd40, depth = 3, min_leaf = 50)
#' @export
tree_rules <- function(covariates = NULL, depth = 2, min_leaf = NULL, time_limit = Inf) {
  check_tree_limits(depth, time_limit)
  if (!is.null(min_leaf)) check_count(min_leaf)
  new_rules("tree_rules", covariates, depth = depth, min_leaf = min_leaf, time_limit = time_limit)
}

leaf_minimum <- function(rules, x) rules$min_leaf %||% max(1, ceiling(sqrt(frame_size(x)) / 2))

#' @export
best_rule.tree_rules <- function(rules, x, scores) best_penalised_rule(rules, x, scores, 0)

#' @export
best_penalised_rule.tree_rules <- function(rules, x, scores, penalty) {
  best_tree(rules, x, cbind(0, scores, deparse.level = 0), c(to_control, to_treated), penalty)
}

# One tree with three decisions keeps the depth and the leaf minimum, which two laid over each other
# do not.
#' @export
best_abstaining_rule.tree_rules <- function(rules, x, scores, bonuses, penalty) {
  if (penalty == 0) return(NextMethod())
  rewards <- cbind(0, scores, scores / 2 + bonuses, deparse.level = 0)
  best_tree(rules, x, rewards, c(to_control, to_treated, abstain), penalty)
}

# `rewards` has a column for each of `decisions`.
best_tree <- function(rules, x, rewards, decisions, penalty) {
  columns <- rule_columns(rules, x)
  found <- run_tree_search(
    columns, rewards, rules$depth, leaf_minimum(rules, x), default_threads(), rules$time_limit,
    penalty
  )
  rule <- as_tree_rule(found$tree, x, names(columns), decisions)
  list(rule = rule, value = found$value, exact = found$exact)
}

#' @export
nested_classes.tree_rules <- function(rules) {
  lapply(seq(0, rules$depth), function(depth) replace(rules, "depth", depth))
}

#' @export
rule_dimension.tree_rules <- function(rules, x) {
  specs <- x$specs[rule_names(rules, x)]
  leaves <- 2^rules$depth
  can_shatter <- function(size) {
    splits <- 1 + sum(vapply(specs, split_count, numeric(1), size = size))
    size <= leaves + (leaves - 1) * log2(splits)
  }
  size <- leaves
  while (can_shatter(size + 1)) size <- size + 1
  size
}

# The most ways in which one covariate can part `size` rows in two.
split_count <- function(spec, size) {
  values <- switch(spec$kind, logical = 2, factor = , ordered = length(spec$levels), size)
  if (spec$kind == "factor") return(2^(min(values + spec$missing, size) - 1) - 1)
  (min(values, size) - 1) * (1 + spec$missing) + spec$missing
}

#' @export
format.tree_rules <- function(x, ...) {
  leaves <- if (!is.null(x$min_leaf)) sprintf(" with leaves of %d or more rows", x$min_leaf)
  paste0("trees of depth ", x$depth, leaves)
}

# The one call into the C++ tree search, shared by tree_rules() and search_tree().

max_tree_depth <- 10
max_search_seconds <- 3600

check_tree_limits <- function(depth, time_limit) {
  check_count(depth, min = 0, max = max_tree_depth)
  check_positive(time_limit, finite = FALSE)
}

# `columns` is a matrix or a named list. Returns list(tree, value, exact). The tree maximises
# `value` less `penalty` for each split.
run_tree_search <- function(columns, rewards, depth, min_leaf, threads, time_limit, penalty = 0) {
  check_search_rows(nrow(rewards))
  if (is.list(columns) && depth > 0) check_level_counts(columns, depth)
  search <- function(time_limit, most_seconds) {
    call_search(
      search_tree_cpp, columns, rewards, depth, min_leaf, penalty, time_limit, most_seconds,
      threads = threads
    )
  }
  found <- search(time_limit, if (is.finite(time_limit)) Inf else max_search_seconds)
  if (!is.null(found$tree)) return(found)
  # The estimate is for pure noise. Where a tree fits almost perfectly, the proof is instant.
  attempt <- search(0.25, Inf)
  if (!attempt$exact) refuse_long_search(found$seconds, columns, nrow(rewards), depth)
  attempt
}

# Zero for a column that is split in order.
level_counts <- function(columns) {
  vapply(columns, function(values) {
    if (!is.factor(values) || is.ordered(values)) 0L else sum(tabulate(values) > 0)
  }, integer(1))
}

check_level_counts <- function(columns, depth) {
  counts <- level_counts(columns)
  most <- if (depth <= 2) max_levels else 30
  if (all(counts <= most)) return(invisible())
  refuse(c(
    "A tree of depth {depth} can search a factor of up to {most} levels.",
    x = "{.var {names(which.max(counts))}} has {max(counts)}.",
    i = "Merge levels, make it an ordered factor or leave it out.",
    i = if (max(counts) <= max_levels) "Or use {.code depth = 2}."
  ))
}

refuse_long_search <- function(seconds, columns, size, depth) {
  counts <- if (is.list(columns)) level_counts(columns) else 0
  widest <- names(which.max(counts))
  hours <- signif(max(2, seconds / 3600), 1)
  time <- if (hours > 9000) "over a year" else sprintf("about %d hours", hours)
  refuse(c(
    "An exact search of depth {depth} on {size} rows could take {time}.",
    i = "Lower {.arg depth}, use fewer covariates, or round them to fewer distinct values.",
    i = if (max(counts) > 10) "Merge some of the {max(counts)} levels of {.var {widest}}.",
    i = "Or set {.arg time_limit}, in seconds, for the best tree found in that time."
  ))
}

# `decisions` gives the leaf for each column of the rewards.
as_tree_rule <- function(tree, x, names, decisions) {
  if (is.null(tree$split)) return(leaf(decisions[tree$action]))
  below <- function(side) as_tree_rule(side, x, names, decisions)
  branch(found_condition(tree$split, x, names), below(tree$left), below(tree$right))
}
