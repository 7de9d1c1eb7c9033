# Every rule and policy is one nested list of branches and leaves, so that predict(), summary(),
# plot() and as_sql() each have one thing to read. A branch has a condition. A leaf has a decision,
# or in search_tree() the number of an action.

leaf <- function(decision) list(decision = decision)

branch <- function(condition, yes, no) list(condition = condition, yes = yes, no = no)

is_leaf <- function(rule) is.null(rule$condition)

leaf_decisions <- function(rule) {
  if (is_leaf(rule)) rule$decision else c(leaf_decisions(rule$yes), leaf_decisions(rule$no))
}

# Every branch and leaf, each before its `yes` side and then its `no` side.
rule_nodes <- function(rule) {
  c(list(rule), if (!is_leaf(rule)) c(rule_nodes(rule$yes), rule_nodes(rule$no)))
}

rule_conditions <- function(rule) {
  if (is_leaf(rule)) return(list())
  c(list(rule$condition), rule_conditions(rule$yes), rule_conditions(rule$no))
}

rule_covariates <- function(rule) {
  unique(as.character(unlist(lapply(rule_conditions(rule), function(one) covariates_of(one)))))
}

# A condition's covariates, or the columns that a user's rule reads.
inputs_of <- function(condition) {
  c(covariates_of(condition), condition$expr$columns, condition$columns)
}

# Replaces each leaf by the rule that `replacement(decision)` returns.
graft <- function(rule, replacement) {
  if (is_leaf(rule)) return(replacement(rule$decision))
  branch(rule$condition, graft(rule$yes, replacement), graft(rule$no, replacement))
}

# Follows two rules where they agree, and abstains where they do not.
where_agreed <- function(first, second) {
  graft(first, function(one) graft(second, function(other) leaf(bitwOr(one, other))))
}

# Follows `otherwise` where `rule` abstains.
resolve_leaves <- function(rule, otherwise) {
  graft(rule, function(decision) if (decision == abstain) otherwise else leaf(decision))
}

# A rule, then each fallback to which a row that is still undecided falls through.
rules_in_turn <- function(rule, fallback = rule$fallback) {
  c(list(rule), if (!is_leaf(rule) && !is.null(fallback)) rules_in_turn(fallback))
}
