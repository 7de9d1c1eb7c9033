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

# `actions` gives the leaf for each column of the rewards.
as_tree_rule <- function(tree, x, names, actions) {
  if (is.null(tree$split)) return(leaf(actions[tree$action]))
  below <- function(side) as_tree_rule(side, x, names, actions)
  branch(found_test(tree$split, x, names), below(tree$left), below(tree$right))
}
