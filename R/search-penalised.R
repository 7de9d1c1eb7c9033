# Searches in which each split, or each covariate of a linear rule, costs `penalty`. A result's
# `value` is still its plain sum of scores.

rule_size <- function(rule) {
  sum(vapply(rule_conditions(rule), function(condition) {
    max(1, length(condition[["parts"]]))
  }, numeric(1)))
}

penalised_value <- function(found, penalty) found$value - penalty * rule_size(found$rule)

best_penalised_rule <- function(rules, x, scores, penalty) UseMethod("best_penalised_rule")

#' @export
best_penalised_rule.policy_rules <- function(rules, x, scores, penalty) {
  best_nested(rules, function(class) best_rule(class, x, scores), penalty, sum(pmax(scores, 0)))
}

# Runs `search` on ever larger parts of the class, until no split could pay for itself. No rule is
# worth more than `ceiling`.
best_nested <- function(rules, search, penalty, ceiling) {
  if (penalty == 0) return(search(rules))
  best <- NULL
  for (class in nested_classes(rules)) {
    found <- search(class)
    proven <- found$exact
    if (is.null(best) || penalised_value(found, penalty) > penalised_value(best, penalty)) {
      best <- found
    }
    if (ceiling - best$value <= penalty) break
  }
  replace(best, "exact", best$exact && proven)
}

# Parts of the class, from the simplest to the whole.
nested_classes <- function(rules) UseMethod("nested_classes")

#' @export
nested_classes.policy_rules <- function(rules) list(single_arms(), rules)

# The best rule that may also abstain, where abstaining earns half of a row's score
# plus its `bonuses`.
best_abstaining_rule <- function(rules, x, scores, bonuses, penalty) {
  UseMethod("best_abstaining_rule")
}

# One rule treats where the effect passes minus twice the bonus, and one where it passes plus that.
#' @export
best_abstaining_rule.policy_rules <- function(rules, x, scores, bonuses, penalty) {
  generous <- best_penalised_rule(rules, x, scores / 2 + bonuses, penalty)
  strict <- best_penalised_rule(rules, x, scores / 2 - bonuses, penalty)
  rule <- simplify_rule(where_agreed(generous$rule, strict$rule))
  worth <- function(decisions) {
    sum(scores * treated_probability(decisions)) + sum(bonuses[decisions == abstain])
  }
  list(rule = prune_rule(rule, x, worth, penalty), exact = generous$exact && strict$exact)
}

# Drops the least useful split for as long as that pays. `worth` values the rows' decisions.
prune_rule <- function(rule, x, worth, penalty) {
  if (penalty == 0) return(rule)
  repeat {
    options <- c(lapply(smaller_rules(rule), simplify_rule), list(rule))
    values <- vapply(options, function(option) {
      worth(rule_decisions(option, x)) - penalty * rule_size(option)
    }, numeric(1))
    if (which.max(values) == length(options)) return(rule)
    rule <- options[[which.max(values)]]
  }
}

# Each way to replace one branch by one of its sides. No leaf loses rows by it.
smaller_rules <- function(rule) {
  if (is_leaf(rule)) return(list())
  within <- function(side) {
    lapply(smaller_rules(rule[[side]]), function(child) replace(rule, side, list(child)))
  }
  c(list(rule$yes, rule$no), within("yes"), within("no"))
}
