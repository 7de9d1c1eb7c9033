# Trees under a constraint: exact to depth 2 unless the proof is too much work; deeper ones are the
# repaired results of the Lagrangian search.

#' @export
search_class.tree_rules <- function(rules, problem) {
  n <- frame_size(problem$x)
  min_leaf <- if (rules$depth == 0) n else leaf_minimum(rules, problem$x)
  leaves <- list(if_holds = integer(n), if_fails = rep(1L, n), count = 2L, min_leaf = min_leaf)
  stump <- best_threshold(problem, leaves = leaves)
  list(rule = stump$rule, exact = rules$depth == 0 || (rules$depth == 1 && stump$exact))
}

#' @export
repair_rule.tree_rules <- function(rules, problem, assessed, moves) {
  move_tests(problem, assessed, moves, rules$depth, leaf_minimum(rules, problem$x))
}

#' @export
close_gap.tree_rules <- function(rules, problem, prices) {
  if (rules$depth < 2) return(NextMethod())
  found <- call_search(
    best_tree_within_cpp, rule_columns(rules, problem$x), problem$scores, problem$constraint,
    prices, problem$to_beat, leaf_minimum(rules, problem$x)
  )
  rule <- if (length(found$conditions) > 0) {
    sides <- lapply(found$conditions[-1], condition_rule, problem)
    condition_rule(found$conditions[[1]], problem, sides[[1]], sides[[2]])
  }
  list(rule = rule, exact = found$exact && rules$depth == 2)
}
