# Sending the rows of a frame down a rule. src/walk/ does so for any condition, given as a score.

# A condition as list(parts, cut, ties_hold): it holds where the parts' points add up to more than
# the cut. They are NA where training gave no ground for an answer.
condition_points <- function(condition, x) UseMethod("condition_points")

new_points <- function(parts, cut = 0, ties_hold = FALSE) {
  list(parts = parts, cut = cut, ties_hold = ties_hold)
}

# `values` is a whole column. `points` are for each unit of a number, or for each level.
points_part <- function(values, points, missing = NA) {
  list(values = values, points = as.double(points), missing = as.double(missing))
}

# The score of a condition that R has answered, for the rows `rows` of the frame's data or for all.
answered_points <- function(holds, x, rows = x$rows) {
  if (!is.null(rows)) holds <- replace(logical(nrow(x$data)), rows, holds)
  new_points(list(points_part(holds, c(-1, 1))))
}

# TRUE, FALSE or NA for each row.
condition_holds <- function(condition, x) {
  rule_leaves(branch(condition, leaf(to_treated), leaf(to_control)), x) == 1L
}

# Each row's leaf, numbered from the `yes` side; NA where a condition cannot decide.
rule_leaves <- function(rule, x, on_undecided = function(condition, x) NULL) {
  if (frame_size(x) == 0) return(integer())
  nodes <- rule_nodes(rule)
  # A costly condition waits until it is known which rows reach it.
  waits <- c(FALSE, vapply(nodes[-1], function(node) is_costly(node$condition), logical(1)))
  scores <- Map(function(node, waits) {
    if (waits) new_points(list()) else if (!is_leaf(node)) condition_points(node$condition, x)
  }, nodes, waits)
  walk <- walk_rule_cpp(scores, x$rows, frame_size(x))
  for (index in which(lengths(walk$stopped) > 0)) {
    rows <- walk$stopped[[index]]
    if (waits[index]) {
      before <- sum(lengths(scores[seq_len(index)]) == 0)
      walk$leaves[rows] <- before + rule_leaves(nodes[[index]], frame_rows(x, rows), on_undecided)
    } else {
      on_undecided(nodes[[index]]$condition, frame_rows(x, rows))
    }
  }
  walk$leaves
}

# Rows that the rule cannot decide follow `fallback`. Without one they are an error, not a guess.
# A fallback may carry a fallback of its own, as when a fitted policy is a baseline.
# `recode` changes the leaves' decisions, which is quicker than changing the rows'.
rule_decisions <- function(rule, x, fallback = rule$fallback, recode = identity) {
  on_undecided <- if (is.null(fallback)) refuse_undecided else function(condition, x) NULL
  leaves <- rule_leaves(rule, x, on_undecided)
  decisions <- recode(leaf_decisions(rule))[leaves]
  if (anyNA(leaves)) {
    undecided <- which(is.na(leaves))
    decisions[undecided] <- rule_decisions(fallback, frame_rows(x, undecided), recode = recode)
  }
  decisions
}

refuse_undecided <- function(condition, x) {
  rows <- frame_values(x, row_numbers(x$data))
  for (name in covariates_of(condition)) {
    values <- frame_column(x, name)
    unseen <- if (is.factor(values)) setdiff(observed_levels(values), x$specs[[name]]$levels)
    if (length(unseen) > 0) {
      refuse(c(
        "The rule needs {.var {name}}, and training never saw it take {.val {first_few(unseen)}}.",
        i = "Recode or drop {describe_rows(rows[values %in% unseen])}."
      ))
    }
    seen <- x$specs[[name]]$missing
    if (anyNA(values) && (!seen || inherits(condition, "split_condition"))) {
      why <- if (seen) "does not say what to do without it" else "training never saw it missing"
      refuse(c(
        "The rule needs {.var {name}}, and {why}.",
        i = "Fill in or drop {describe_rows(rows[is.na(values)])}."
      ))
    }
  }
  refuse(c(
    "{.code {condition_label(condition, x$specs, TRUE)}} cannot decide {describe_rows(rows)}.",
    i = "A value there is missing or new to it. Fill it in, or write a rule that covers it."
  ))
}
