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
found_test <- function(split, x, names) {
  split_test(
    x, names[split$column], split$left_max, split$right_min, split$left_levels, split$missing_left
  )
}

condition_rule <- function(condition, problem, yes = leaf(1), no = leaf(0)) {
  sides <- if (condition$left) list(yes, no) else list(no, yes)
  if (is.null(condition$split)) return(sides[[1]])
  test <- found_test(condition$split, problem$x, rule_names(problem$rules, problem$x))
  branch(test, sides[[1]], sides[[2]])
}
