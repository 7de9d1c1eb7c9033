#' A short list of named rules
#'
#' The class that holds just the rules you give it, such as the guidelines on the table. The
#' search tries each, so it is exact, and it has no limit on their number. Ties go to the rule that
#' comes first.
#'
#' A rule may use any column of the study's data except the outcome and the treatment, and must
#' decide each row from that row alone. Single values from the workspace, such as a cut-off, are
#' copied into it when a learner runs. The class's dimension is `log2` of the number of rules.
#'
#' @param ... Named rules. Each is a one-sided formula, or a function of a data frame, that is
#'   `TRUE` for the rows to treat. `~ TRUE` treats everyone and `~ FALSE` no one. A list of rules
#'   can be spliced in with `!!!`.
#' @return A rule class, for the `rules` argument of any learner.
#' @family rule classes
#' @examples
#' finite_rules(nobody = ~FALSE, young = ~ age < 40, sick = function(data) data$cd40 < 300)
#' @export
finite_rules <- function(...) {
  members <- rlang::list2(...)
  if (length(members) == 0 || !rlang::is_named(members) || anyDuplicated(names(members))) {
    refuse("Give one or more rules, each with its own name, as in {.code young = ~ age < 40}.")
  }
  for (name in names(members)) {
    if (!is_one_sided(members[[name]]) && !is.function(members[[name]])) {
      refuse_argument(name, "a one-sided formula or a function of the data", members[[name]])
    }
  }
  new_rules("finite_rules", NULL, written = members, names = names(members))
}

listed_rules <- function(members) new_rules("finite_rules", NULL, members = members)

single_arms <- function() listed_rules(list(leaf(to_control), leaf(to_treated)))

#' @export
nested_classes.finite_rules <- function(rules) {
  arms <- Filter(is_leaf, rules$members)
  c(if (length(arms) > 0) list(listed_rules(arms)), list(rules))
}

#' @export
best_rule.finite_rules <- function(rules, x, scores) {
  values <- vapply(unname(rules$members), function(rule) {
    sum(scores * rule_probabilities(rule, x))
  }, 0)
  best <- which.max(values)
  list(rule = rules$members[[best]], value = values[best], exact = TRUE)
}

#' @export
search_class.finite_rules <- function(rules, problem) {
  best <- best_feasible(lapply(rules$members, assess_rule, problem))
  list(rule = best$rule %||% rules$members[[1]], exact = TRUE)
}

#' @export
rule_dimension.finite_rules <- function(rules, x) max(1, log2(length(rules$names)))

#' @export
format.finite_rules <- function(x, ...) paste("the rules", toString(x$names, width = 60))
