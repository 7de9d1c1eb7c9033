# The best rule of a class among those that meet a constraint. With pi the 0/1 actions, the
# constraint list(load, limit, slope, spread, spread_base) says
#   sum(pi * load) <= limit + slope * sqrt(spread_base + sum(pi * spread)).
#
# `start` is a rule known to meet it. Scores must be zero outside `rows`, and the first,
# unconstrained search sees only those rows. `bound` is at least the constrained optimum, or NA
# where the class's own search proves nothing. `free` is that first search's result, if known.
best_rule_within <- function(rules, x, scores, constraint, start, rows = NULL, free = NULL) {
  problem <- new_problem(rules, x, scores, constraint)
  free <- free %||% if (is.null(rows)) {
    best_rule(rules, x, scores)
  } else {
    best_rule(rules, frame_rows(x, rows), scores[rows])
  }
  unconstrained <- assess_rule(free$rule, problem)
  binding <- !unconstrained$feasible
  found <- if (binding) {
    search_binding(problem, assess_rule(start, problem), unconstrained)
  } else {
    list(rule = free$rule, gap = if (free$exact) 0 else NA_real_)
  }
  value <- sum(scores * rule_actions(found$rule, x))
  unit <- max(abs(scores)) / max(1, abs(problem$scores))
  list(
    rule = found$rule, value = value, bound = value + found$gap * unit,
    exact = isTRUE(found$gap == 0), binding = binding
  )
}

search_binding <- function(problem, start, unconstrained) {
  start$feasible <- TRUE
  problem$to_beat <- start$value
  direct <- search_class(problem$rules, problem)
  best <- best_feasible(list(start, assess_rule(direct$rule, problem)))
  if (direct$exact) return(list(rule = best$rule, gap = 0))
  dual <- search_multipliers(problem, list(best, unconstrained))
  # Each search rounds its scores afresh, so a smaller gap than this is no gap.
  has_gap <- function(best) !isTRUE(dual$bound - best$value <= 1e-10 * sum(abs(problem$scores)))
  # The proof needs only a fair rule to beat, so a thorough repair waits until it has failed.
  best <- best_repaired(utils::head(dual$promising, 3), problem, dual$bound, moves = 1)
  if (!has_gap(best)) return(list(rule = best$rule, gap = 0))
  problem$to_beat <- best$value
  closed <- close_gap(problem$rules, problem, dual$prices)
  if (closed$exact) return(list(rule = closed$rule %||% best$rule, gap = 0))
  if (!is.null(closed$rule)) best <- assess_rule(closed$rule, problem)
  best <- best_repaired(unique(c(list(best), dual$promising)), problem, dual$bound, moves = 6)
  list(rule = best$rule, gap = if (has_gap(best)) dual$bound - best$value else 0)
}

# Looks for a better rule than `problem$to_beat` among the few that the prices cannot rule out: none
# is worth more than its sum of `prices$scores` plus `prices$offset`. Returns list(rule, exact),
# with a NULL rule if it finds none.
close_gap <- function(rules, problem, prices) UseMethod("close_gap")

#' @export
close_gap.policy_rules <- function(rules, problem, prices) list(rule = NULL, exact = FALSE)
