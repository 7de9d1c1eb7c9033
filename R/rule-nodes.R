# Every rule and policy is one nested list of branches and leaves, so that predict(), summary(),
# plot() and as_sql() each have one thing to read. A leaf's action is the chance of treatment.

abstain <- 0.5

leaf <- function(action) list(action = action)

branch <- function(test, yes, no) list(test = test, yes = yes, no = no)

is_leaf <- function(rule) is.null(rule$test)

leaf_actions <- function(rule) {
  if (is_leaf(rule)) rule$action else c(leaf_actions(rule$yes), leaf_actions(rule$no))
}

rule_tests <- function(rule) {
  if (is_leaf(rule)) list() else c(list(rule$test), rule_tests(rule$yes), rule_tests(rule$no))
}

rule_covariates <- function(rule) {
  unique(as.character(unlist(lapply(rule_tests(rule), function(test) test_covariates(test)))))
}

# A test's covariates, or the columns that a user's rule reads.
test_inputs <- function(test) c(test_covariates(test), test$expr$columns, test$columns)

# Replaces each leaf by the rule that `replacement(action)` returns.
graft <- function(rule, replacement) {
  if (is_leaf(rule)) return(replacement(rule$action))
  branch(rule$test, graft(rule$yes, replacement), graft(rule$no, replacement))
}

# Follows two rules where they agree, and `otherwise` where they do not.
where_agreed <- function(first, second, otherwise = leaf(abstain)) {
  graft(first, function(action) {
    graft(second, function(other) if (other == action) leaf(action) else otherwise)
  })
}

# Each row's leaf, numbered from the `yes` side; NA where a test cannot decide.
rule_leaves <- function(rule, x, on_undecided = function(test, rows) NULL) {
  leaves <- rep(NA_integer_, frame_size(x))
  visit <- function(node, rows, first, at_root = FALSE) {
    if (is_leaf(node)) {
      leaves[rows] <<- first
    } else if (length(rows) > 0) {
      sides <- split_rows_cpp(rows, test_holds(node$test, if (at_root) x else frame_rows(x, rows)))
      if (length(sides$undecided) > 0) on_undecided(node$test, sides$undecided)
      visit(node$yes, sides$yes, first)
      visit(node$no, sides$no, first + length(leaf_actions(node$yes)))
    }
  }
  visit(rule, seq_along(leaves), 1L, at_root = TRUE)
  leaves
}

# Rows that the rule cannot decide follow `fallback`. Without one they are an error, not a guess.
# A fallback may carry a fallback of its own, as when a fitted policy is a baseline.
rule_actions <- function(rule, x, fallback = rule$fallback) {
  on_undecided <- function(test, rows) if (is.null(fallback)) refuse_undecided(test, x, rows)
  actions <- leaf_actions(rule)[rule_leaves(rule, x, on_undecided)]
  if (anyNA(actions)) {
    undecided <- which(is.na(actions))
    actions[undecided] <- rule_actions(fallback, frame_rows(x, undecided))
  }
  actions
}

refuse_undecided <- function(test, x, rows) {
  x <- frame_rows(x, rows)
  for (name in test_covariates(test)) {
    values <- frame_column(x, name)
    unseen <- if (is.factor(values)) setdiff(observed_levels(values), x$specs[[name]]$levels)
    if (length(unseen) > 0) {
      refuse(c(
        "The rule needs {.var {name}}, and training never saw it take {.val {unseen}}.",
        i = "Recode or drop {describe_rows(x$rows[values %in% unseen])}."
      ))
    }
    if (anyNA(values) && !x$specs[[name]]$missing) {
      refuse(c(
        "The rule needs {.var {name}}, and training never saw it missing.",
        i = "Fill in or drop {describe_rows(x$rows[is.na(values)])}."
      ))
    }
  }
  refuse(c(
    "{.code {test_label(test, x$specs, TRUE)}} cannot decide {describe_rows(x$rows)}.",
    i = "A value there is missing or new to it. Fill it in, or write a rule that covers it."
  ))
}
