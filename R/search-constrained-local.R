# A Lagrangian search reaches only the corners of a convex hull, which can leave much of a budget
# unused. A repair moves one test at a time to its best place within the constraint.

# The first of `promising` is feasible. Within a thousandth of the bound, little is left to repair.
best_repaired <- function(promising, problem, bound, moves) {
  best <- promising[[1]]
  for (assessed in promising) {
    best <- best_feasible(list(best, repair_rule(problem$rules, problem, assessed, moves)))
    if (isTRUE(bound - best$value < abs(bound) / 1000)) break
  }
  best
}

# Takes an assessed rule, feasible or not, and returns one of the same class that is no worse.
repair_rule <- function(rules, problem, assessed, moves) UseMethod("repair_rule")

#' @export
repair_rule.policy_rules <- function(rules, problem, assessed, moves) assessed

#' @export
repair_rule.threshold_rules <- function(rules, problem, assessed, moves) {
  move_tests(problem, assessed, moves, depth = 0, min_leaf = 0)
}

#' @export
repair_rule.quadrant_rules <- repair_rule.threshold_rules

#' @export
repair_rule.linear_rules <- function(rules, problem, assessed, moves) {
  if (!inherits(assessed$rule$test, "test_linear")) return(assessed)
  parts <- assessed$rule$test$parts
  assess_rule(rule_at_gap(parts, best_gap(parts, problem), problem$x), problem)
}

# Makes the best single move until none helps. Leaves above `depth` may become branches.
move_tests <- function(problem, assessed, moves, depth, min_leaf) {
  for (move in seq_len(moves)) {
    actions <- rule_actions(assessed$rule, problem$x)
    best_at <- function(rows, yes, no) best_branch(problem, actions, rows, yes, no, min_leaf)
    moved <- moved_rules(assessed$rule, problem$x, seq_along(actions), depth, best_at)
    options <- c(list(assessed), lapply(moved, assess_rule, problem))
    best <- best_feasible(options) %||% assessed
    if (identical(best, assessed)) break
    assessed <- best
  }
  assessed
}

# A copy of the rule for each node, with that node's test chosen afresh by `best_at`.
moved_rules <- function(node, x, rows, depth, best_at) {
  if (length(rows) == 0) return(list())
  if (is_leaf(node)) return(if (depth > 0) list(best_at(rows, leaf(1), leaf(0))))
  holds <- test_holds(node$test, frame_rows(x, rows))
  below <- function(side, rows) {
    moved <- moved_rules(node[[side]], x, rows, depth - 1, best_at)
    lapply(moved, function(child) replace(node, side, list(child)))
  }
  c(list(best_at(rows, node$yes, node$no)), below("yes", rows[holds]), below("no", rows[!holds]))
}

# The best test between two fixed subtrees at a node that `rows` reach, while all other rows keep
# their `actions`. That is a threshold search on what each row adds by following `yes`.
best_branch <- function(problem, actions, rows, yes, no, min_leaf) {
  x <- frame_rows(problem$x, rows)
  choices <- c(leaf_actions(yes), leaf_actions(no))
  if_holds <- rule_leaves(yes, x)
  if_fails <- rule_leaves(no, x) + length(leaf_actions(yes))
  change <- choices[if_holds] - choices[if_fails]
  actions[rows] <- choices[if_fails]
  limits <- problem$constraint
  problem$x <- x
  problem$scores <- change * problem$scores[rows]
  problem$constraint <- list(
    load = change * limits$load[rows], limit = limits$limit - sum(actions * limits$load),
    slope = limits$slope, spread = change * limits$spread[rows],
    spread_base = limits$spread_base + sum(actions * limits$spread)
  )
  leaves <- list(
    if_holds = if_holds - 1L, if_fails = if_fails - 1L, count = length(choices), min_leaf = min_leaf
  )
  best_threshold(problem, yes, no, leaves)$rule
}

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
