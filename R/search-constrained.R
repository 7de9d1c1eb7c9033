# The best rule of a class among those that meet a constraint. With pi 1 for a treated row, the
# constraint list(contrast, limit, slope, spread, spread_base) says
#   sum(pi * contrast) <= limit + slope * sqrt(spread_base + sum(pi * spread)).
#
# `start` is a rule known to meet it. Scores must be zero outside `rows`, and the first,
# unconstrained search sees only those rows. `bound` is at least the constrained optimum, or NA
# where the class's own search proves nothing. `free` is that first search's result, if known.
best_constrained_rule <- function(rules, x, scores, constraint, start, rows = NULL, free = NULL) {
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
  value <- sum(scores * rule_probabilities(found$rule, x))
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
  # The proof needs only a fair rule to beat, so a thorough local search waits until it has failed.
  best <- best_improved(utils::head(dual$promising, 3), problem, dual$bound, moves = 1)
  if (!has_gap(best)) return(list(rule = best$rule, gap = 0))
  problem$to_beat <- best$value
  closed <- close_gap(problem$rules, problem, dual$lagrangian)
  if (closed$exact) return(list(rule = closed$rule %||% best$rule, gap = 0))
  if (!is.null(closed$rule)) best <- assess_rule(closed$rule, problem)
  best <- best_improved(unique(c(list(best), dual$promising)), problem, dual$bound, moves = 6)
  list(rule = best$rule, gap = if (has_gap(best)) dual$bound - best$value else 0)
}

# Looks for a better rule than `problem$to_beat` among the few that the Lagrangian cannot rule out:
# none is worth more than its sum of `lagrangian$scores` plus `lagrangian$offset`. Returns
# list(rule, exact), with a NULL rule if it finds none.
close_gap <- function(rules, problem, lagrangian) UseMethod("close_gap")

#' @export
close_gap.policy_rules <- function(rules, problem, lagrangian) list(rule = NULL, exact = FALSE)

# The Lagrangian dual of the constrained search, minimised by cutting planes.
#
# Since sqrt(M) <= M / (2t) + t / 2, every rule that meets the constraint also meets its tangent at
# any t > 0. So for any multiplier >= 0, one unconstrained search bounds the constrained optimum.
# `pool` holds the totals of the rules seen so far, one row each; they model the dual from below.

max_dual_searches <- 12
max_local_searches <- 5

# `seen` starts as a feasible rule and an infeasible one, both assessed. Returns the least proven
# bound, or NA, with its Lagrangian, and the rules worth a local search: the best feasible one, then
# the best in that Lagrangian.
search_multipliers <- function(problem, seen) {
  least <- list(value = Inf)
  for (search in seq_len(max_dual_searches)) {
    dual <- minimise_dual_model(pool_totals(seen), problem$constraint)
    tangent <- tangent_constraint(problem$constraint, dual$t)
    scores <- problem$scores - dual$multiplier * tangent$contrast
    found <- best_rule(problem$rules, problem$x, scores)
    seen <- c(seen, list(assess_rule(found$rule, problem)))
    offset <- dual$multiplier * tangent$limit
    if (found$value + offset < least$value) {
      least <- list(
        value = found$value + offset, exact = found$exact, dual = dual,
        lagrangian = list(scores = scores, offset = offset + 1e-10 * sum(abs(scores)))
      )
    }
    # Stop when more searches could close little of the gap.
    if (least$value - dual$value <= (least$value - best_feasible(seen)$value) / 20) break
  }
  list(
    bound = if (least$exact) least$value else NA_real_, lagrangian = least$lagrangian,
    promising = promising_rules(seen, least$dual, problem$constraint)
  )
}

promising_rules <- function(seen, dual, constraint) {
  pool <- pool_totals(seen)
  lagrangian <- pool$value - dual$multiplier * tangent_constraint(constraint, dual$t, pool)$contrast
  utils::head(unique(c(list(best_feasible(seen)), seen[order(-lagrangian)])), max_local_searches)
}

pool_totals <- function(assessed) {
  total <- function(name) vapply(assessed, `[[`, numeric(1), name)
  list(value = total("value"), contrast = total("contrast"), spread = total("spread"))
}

# The linear constraint sum(pi * contrast) <= limit that touches the true one where sqrt(M) = t.
tangent_constraint <- function(constraint, t, totals = constraint) {
  list(
    contrast = totals$contrast - constraint$slope * totals$spread / (2 * t),
    limit = constraint$limit + constraint$slope * (constraint$spread_base / (2 * t) + t / 2)
  )
}

# The model is quasi-convex in t but has flat stretches, so refine a grid instead of bisecting.
minimise_dual_model <- function(pool, constraint) {
  widest <- sqrt(max(0, constraint$spread_base + pool$spread))
  if (constraint$slope == 0 || widest == 0) return(best_multiplier(1, pool, constraint))
  span <- log(widest) + c(log(1e-4), 0)
  for (refinement in 1:3) {
    grid <- seq(span[1], span[2], length.out = 13)
    duals <- lapply(exp(grid), best_multiplier, pool, constraint)
    best <- which.min(vapply(duals, `[[`, numeric(1), "value"))
    span <- grid[best] + c(-1, 1) * (grid[2] - grid[1])
  }
  duals[[best]]
}

# For one t the model is the upper envelope of a line per rule; it is least where two cross.
best_multiplier <- function(t, pool, constraint) {
  tangent <- tangent_constraint(constraint, t, pool)
  slack <- tangent$limit - tangent$contrast
  crossings <- -outer(pool$value, pool$value, "-") / outer(slack, slack, "-")
  multipliers <- c(0, crossings[outer(slack >= 0, slack < 0, "&") & crossings > 0])
  envelope <- vapply(multipliers, function(multiplier) {
    max(pool$value + multiplier * slack)
  }, numeric(1))
  list(t = t, multiplier = multipliers[which.min(envelope)], value = min(envelope))
}
