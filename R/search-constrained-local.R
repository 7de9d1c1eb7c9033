# A Lagrangian search reaches only the corners of a convex hull, which can leave much of a budget
# unused. A local search moves one condition at a time to its best place within the constraint.

# The first of `promising` is feasible. Within a thousandth of the bound, little is left to gain.
best_improved <- function(promising, problem, bound, moves) {
  best <- promising[[1]]
  for (assessed in promising) {
    best <- best_feasible(list(best, improve_rule(problem$rules, problem, assessed, moves)))
    if (isTRUE(bound - best$value < abs(bound) / 1000)) break
  }
  best
}

# Takes an assessed rule, feasible or not, and returns one of the same class that is no worse.
improve_rule <- function(rules, problem, assessed, moves) UseMethod("improve_rule")

#' @export
improve_rule.policy_rules <- function(rules, problem, assessed, moves) assessed

#' @export
improve_rule.threshold_rules <- function(rules, problem, assessed, moves) {
  move_conditions(problem, assessed, moves, depth = 0, min_leaf = 0)
}

#' @export
improve_rule.quadrant_rules <- improve_rule.threshold_rules

#' @export
improve_rule.linear_rules <- function(rules, problem, assessed, moves) {
  if (!inherits(assessed$rule$condition, "linear_condition")) return(assessed)
  parts <- assessed$rule$condition$parts
  assess_rule(rule_at_gap(parts, best_gap(parts, problem), problem$x), problem)
}

# Makes the best single move until none helps. Leaves above `depth` may become branches.
move_conditions <- function(problem, assessed, moves, depth, min_leaf) {
  for (move in seq_len(moves)) {
    treats <- rule_probabilities(assessed$rule, problem$x)
    best_at <- function(rows, yes, no) best_branch(problem, treats, rows, yes, no, min_leaf)
    moved <- moved_rules(assessed$rule, problem$x, seq_along(treats), depth, best_at)
    options <- c(list(assessed), lapply(moved, assess_rule, problem))
    best <- best_feasible(options) %||% assessed
    if (identical(best, assessed)) break
    assessed <- best
  }
  assessed
}

# A copy of the rule for each node, with that node's condition chosen afresh by `best_at`.
moved_rules <- function(node, x, rows, depth, best_at) {
  if (length(rows) == 0) return(list())
  if (is_leaf(node)) return(if (depth > 0) list(best_at(rows, leaf(to_treated), leaf(to_control))))
  holds <- condition_holds(node$condition, frame_rows(x, rows))
  below <- function(side, rows) {
    moved <- moved_rules(node[[side]], x, rows, depth - 1, best_at)
    lapply(moved, function(child) replace(node, side, list(child)))
  }
  c(list(best_at(rows, node$yes, node$no)), below("yes", rows[holds]), below("no", rows[!holds]))
}

# The best condition between two fixed subtrees at a node that `rows` reach, while all other rows
# keep their `treats`. That is a threshold search on what each row adds by following `yes`.
best_branch <- function(problem, treats, rows, yes, no, min_leaf) {
  x <- frame_rows(problem$x, rows)
  choices <- treated_probability(c(leaf_decisions(yes), leaf_decisions(no)))
  if_holds <- rule_leaves(yes, x)
  if_fails <- rule_leaves(no, x) + length(leaf_decisions(yes))
  change <- choices[if_holds] - choices[if_fails]
  treats[rows] <- choices[if_fails]
  limits <- problem$constraint
  problem$x <- x
  problem$scores <- change * problem$scores[rows]
  problem$constraint <- list(
    contrast = change * limits$contrast[rows], limit = limits$limit - sum(treats * limits$contrast),
    slope = limits$slope, spread = change * limits$spread[rows],
    spread_base = limits$spread_base + sum(treats * limits$spread)
  )
  leaves <- list(
    if_holds = if_holds - 1L, if_fails = if_fails - 1L, count = length(choices), min_leaf = min_leaf
  )
  best_threshold(problem, yes, no, leaves)$rule
}

# Trees under a constraint: exact to depth 2 unless the proof is too much work; deeper ones are the
# locally improved results of the Lagrangian search.

#' @export
search_class.tree_rules <- function(rules, problem) {
  n <- frame_size(problem$x)
  min_leaf <- if (rules$depth == 0) n else leaf_minimum(rules, problem$x)
  leaves <- list(if_holds = integer(n), if_fails = rep(1L, n), count = 2L, min_leaf = min_leaf)
  stump <- best_threshold(problem, leaves = leaves)
  list(rule = stump$rule, exact = rules$depth == 0 || (rules$depth == 1 && stump$exact))
}

#' @export
improve_rule.tree_rules <- function(rules, problem, assessed, moves) {
  move_conditions(problem, assessed, moves, rules$depth, leaf_minimum(rules, problem$x))
}

#' @export
close_gap.tree_rules <- function(rules, problem, lagrangian) {
  if (rules$depth < 2) return(NextMethod())
  found <- call_search(
    constrained_tree_cpp, rule_columns(rules, problem$x), problem$scores, problem$constraint,
    lagrangian, problem$to_beat, leaf_minimum(rules, problem$x)
  )
  rule <- if (length(found$conditions) > 0) {
    sides <- lapply(found$conditions[-1], condition_rule, problem)
    condition_rule(found$conditions[[1]], problem, sides[[1]], sides[[2]])
  }
  list(rule = rule, exact = found$exact && rules$depth == 2)
}
