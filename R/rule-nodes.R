# Every rule and policy is one nested list of branches and leaves, so that predict(), summary(),
# plot() and as_sql() each have one thing to read. A leaf's action is the chance of treatment.

abstain <- 0.5

leaf <- function(action) list(action = action)

branch <- function(test, yes, no) list(test = test, yes = yes, no = no)

is_leaf <- function(rule) is.null(rule$test)

leaf_actions <- function(rule) {
  if (is_leaf(rule)) rule$action else c(leaf_actions(rule$yes), leaf_actions(rule$no))
}

# Every branch and leaf, each before its `yes` side and then its `no` side.
rule_nodes <- function(rule) {
  c(list(rule), if (!is_leaf(rule)) c(rule_nodes(rule$yes), rule_nodes(rule$no)))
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

# Follows two rules where they agree, and abstains where they do not.
where_agreed <- function(first, second) {
  graft(first, function(action) {
    graft(second, function(other) leaf(if (other == action) action else abstain))
  })
}

# Follows `otherwise` where `rule` abstains.
resolve_leaves <- function(rule, otherwise) {
  graft(rule, function(action) if (action == abstain) otherwise else leaf(action))
}

# A rule, then each fallback to which a row that is still undecided falls through.
rules_in_turn <- function(rule, fallback = rule$fallback) {
  c(list(rule), if (!is_leaf(rule) && !is.null(fallback)) rules_in_turn(fallback))
}
