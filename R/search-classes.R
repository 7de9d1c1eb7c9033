# What every rule class provides. Learners search through these generics and nothing else.

# A class keeps the names of its covariates, not the formula, which would keep the workspace.
new_rules <- function(class, covariates, ...) {
  if (!is.null(covariates) && !is_one_sided(covariates)) {
    refuse_argument("covariates", "a one-sided formula such as `~ age + sex`, or NULL", covariates)
  }
  structure(list(covariates = covariates[[2]], ...), class = c(class, "policy_rules"))
}

# The rule with the largest sum of `scores` over the rows it treats: list(rule, value, exact).
best_rule <- function(rules, x, scores) UseMethod("best_rule")

# An upper bound on the class's VC dimension.
rule_dimension <- function(rules, x) UseMethod("rule_dimension")

# Checks the class against a study, and returns it in the form that a fit can keep.
bind_rules <- function(rules, study) {
  check_class(rules, "policy_rules", "a rule class such as `tree_rules()`")
  UseMethod("bind_rules")
}

#' @export
bind_rules.policy_rules <- function(rules, study) {
  names <- rule_names(rules, study$x)
  if (isTRUE(study$by_cluster) && !is.character(rules$covariates)) {
    # A rule may part a cluster only on a covariate that the user named, and `.` names none.
    varying <- intersect(names, varying_covariates(study$x, given_clusters(study)))
    named <- names(formula_covariates(call("~", rules$covariates %||% 1), character()))
    rules$within_clusters <- list(
      named = intersect(varying, named), left_out = setdiff(varying, named)
    )
    names <- setdiff(names, rules$within_clusters$left_out)
  }
  with_covariates(rules, names)
}

may_part_clusters <- function(rules) length(rules$within_clusters$named) > 0

with_covariates <- function(rules, names) replace(rules, "covariates", list(names))

# Sorted, so that ties between covariates do not depend on the order of the data's columns.
rule_names <- function(rules, x) {
  available <- as.character(names(x$specs))
  wanted <- rules$covariates %||% available
  if (!is.character(wanted)) wanted <- picked_names(wanted, x$specs)
  unknown <- setdiff(wanted, available)
  if (length(unknown) > 0) {
    refuse(c(
      "{.arg covariates} must pick from the study's covariates, which lack {.var {unknown}}.",
      i = "The study has {.var {available}}."
    ))
  }
  sort(as.character(wanted), method = "radix")
}

# Removing a column removes every covariate computed from it, as a protected attribute needs.
picked_names <- function(expr, specs) {
  picked <- as.character(names(formula_covariates(call("~", expr), names(specs))))
  for (name in vapply(removed_terms(expr), expression_name, character(1))) {
    removed <- names(Filter(function(spec) name %in% c(spec$name, spec$expr$columns), specs))
    if (length(removed) == 0) {
      refuse("{.arg covariates} removes {.var {name}}, but the study has {.var {names(specs)}}.")
    }
    picked <- setdiff(picked, removed)
  }
  picked
}

rule_columns <- function(rules, x) frame_columns(x, rule_names(rules, x))

#' @export
print.policy_rules <- function(x, ...) {
  cat("Rule class: ", format(x), "\n", sep = "")
  invisible(x)
}
