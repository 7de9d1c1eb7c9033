# A region is all that is known of a row after some conditions: a range or set for each covariate
# that was split on, and the answers to any other conditions. Regions simplify rules and describe
# leaves.

whole_region <- function() list(ranges = list(), answers = list())

# NULL if no row can be in the result.
narrow_region <- function(region, condition, holds) {
  if (!inherits(condition, "split_condition")) return(add_answer(region, condition, holds))
  range <- region$ranges[[condition$name]] %||% list(missing = NA)
  # NA stays NA: no condition has met a missing value, so there is nothing to say of them.
  range$missing <- if (is.na(range$missing)) condition$missing == holds else
    range$missing && !identical(condition$missing, !holds)
  narrow <- if (inherits(condition, "cut_condition")) narrow_interval else narrow_levels
  range <- narrow(range, condition, holds)
  if (range$empty && !isTRUE(range$missing)) return(NULL)
  region$ranges[[condition$name]] <- range
  region
}

add_answer <- function(region, condition, holds) {
  for (answer in region$answers) {
    if (identical(answer$condition, condition)) return(if (answer$holds == holds) region)
  }
  region$answers <- c(region$answers, list(list(condition = condition, holds = holds)))
  region
}

# An end is c(cut, 1) just above the cut, as `<=` has it, or c(cut, 0) just below, as `<` has it.
narrow_interval <- function(range, condition, holds) {
  precedes <- function(a, b) a[1] < b[1] || (a[1] == b[1] && a[2] < b[2])
  end <- c(condition$cut, !condition$strict)
  range$lower <- range$lower %||% c(-Inf, 1)
  range$upper <- range$upper %||% c(Inf, 1)
  if (holds && precedes(end, range$upper)) range$upper <- end
  if (!holds && precedes(range$lower, end)) range$lower <- end
  range$empty <- !precedes(range$lower, range$upper)
  range
}

narrow_levels <- function(range, condition, holds) {
  side <- if (holds) condition$levels else condition$others
  range$levels <- if (is.null(range$levels)) side else intersect(range$levels, side)
  range$empty <- length(range$levels) == 0
  range
}

leaf_regions <- function(rule, region = whole_region()) {
  if (is_leaf(rule)) return(list(region))
  c(
    leaf_regions(rule$yes, narrow_region(region, rule$condition, TRUE)),
    leaf_regions(rule$no, narrow_region(region, rule$condition, FALSE))
  )
}

# The same decisions without the conditions that cannot change them.
simplify_rule <- function(rule, region = whole_region(), join = merged_branch) {
  if (is_leaf(rule)) return(rule)
  inside <- narrow_region(region, rule$condition, TRUE)
  outside <- narrow_region(region, rule$condition, FALSE)
  if (is.null(inside)) return(simplify_rule(rule$no, region, join))
  if (is.null(outside)) return(simplify_rule(rule$yes, region, join))
  yes <- simplify_rule(rule$yes, inside, join)
  no <- simplify_rule(rule$no, outside, join)
  if (identical(yes, no)) yes else join(branch(rule$condition, yes, no), inside, outside)
}

# A condition is idle if one side's rule also gives the other side's decisions there.
merged_branch <- function(rule, inside, outside) {
  within <- function(side, region) simplify_rule(side, region, function(rule, ...) rule)
  if (identical(within(rule$yes, outside), rule$no)) return(rule$yes)
  if (identical(within(rule$no, inside), rule$yes)) rule$no else rule
}
