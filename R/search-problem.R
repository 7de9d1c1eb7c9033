# A problem is what a search is given: a class, some rows, their scores and perhaps a constraint.
# Scores become whole numbers, so that sums of them are exact and ties are real.

new_problem <- function(rules, x, scores, constraint = NULL) {
  check_search_rows(length(scores))
  list(rules = rules, x = x, scores = quantise_cpp(scores), constraint = with_rounding(constraint))
}

# 400 terms of 1 / 1000 must fit under a limit of 0.4, however their sum rounds.
with_rounding <- function(constraint) {
  if (is.null(constraint)) return(NULL)
  constraint$rounding <- 1e-12 * sum(abs(constraint$contrast))
  constraint$limit <- constraint$limit + constraint$rounding
  constraint
}

# A little more lenient than the searches, which add in another order.
meets <- function(constraint, contrast, spread) {
  room <- constraint$slope * sqrt(pmax(0, constraint$spread_base + spread))
  contrast <= constraint$limit + constraint$rounding + room
}

assess_rule <- function(rule, problem) {
  treated <- rule_probabilities(rule, problem$x) == 1
  limits <- problem$constraint
  contrast <- sum(limits$contrast[treated])
  spread <- sum(limits$spread[treated])
  list(
    rule = rule, value = sum(problem$scores[treated]), contrast = contrast, spread = spread,
    feasible = is.null(limits) || meets(limits, contrast, spread)
  )
}

# The first of the best among some assessed rules that meet the constraint; NULL if none does.
best_feasible <- function(assessed) {
  assessed <- Filter(function(one) one$feasible, assessed)
  if (length(assessed) > 0) assessed[[which.max(vapply(assessed, `[[`, numeric(1), "value"))]]
}

# Searches the class itself, with the constraint if there is one, and returns list(rule, exact).
# With `exact`, no rule that meets the constraint is better; the rule itself may fail to meet it
# only if all do. A method may ignore the rules that are worth no more than `problem$to_beat`.
search_class <- function(rules, problem) UseMethod("search_class")

# A class needs no search of its own: multipliers on best_rule() then handle the constraint.
#' @export
search_class.policy_rules <- function(rules, problem) list(rule = leaf(to_control), exact = FALSE)

# best_rule() for a class whose search_class() also serves with no constraint.
search_freely <- function(rules, x, scores) {
  found <- search_class(rules, new_problem(rules, x, scores))
  list(
    rule = found$rule, value = sum(scores * rule_probabilities(found$rule, x)), exact = found$exact
  )
}

# Calling the searches in C++, and reading the splits that they find.

# A search counts up to four steps a row in 32 bits.
max_search_rows <- 5e8

check_search_rows <- function(size) {
  if (size > max_search_rows) {
    refuse("A search takes at most 500 million rows, not {as.integer(size)}. Use a sample of them.")
  }
}

# Every search takes the threads and a progress bar as its last two arguments.
call_search <- function(search, ..., threads = default_threads()) {
  progress <- search_progress()
  tryCatch(search(..., threads, progress), `std::bad_alloc` = function(error) {
    refuse(c(
      "The search for a rule ran out of memory.",
      i = "Use fewer rows or covariates, or fewer threads with {.code options(safepolicy.threads)}."
    ))
  })
}

# `names` are those of the columns searched.
found_condition <- function(split, x, names) {
  split_condition(
    x, names[split$column], split$left_max, split$right_min, split$left_levels, split$missing_left
  )
}

condition_rule <- function(condition, problem, yes = leaf(to_treated), no = leaf(to_control)) {
  sides <- if (condition$left) list(yes, no) else list(no, yes)
  if (is.null(condition$split)) return(sides[[1]])
  names <- rule_names(problem$rules, problem$x)
  branch(found_condition(condition$split, problem$x, names), sides[[1]], sides[[2]])
}
