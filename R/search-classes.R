# What every rule class provides. Learners search through these generics and nothing else.

# A class keeps the names of its covariates, not the formula, which would keep the workspace.
new_rules <- function(class, covariates, ...) {
  check_covariates(covariates)
  structure(list(covariates = covariates[[2]], ...), class = c(class, "policy_rules"))
}

check_covariates <- function(covariates) {
  if (!is.null(covariates) && !is_one_sided(covariates)) {
    refuse_argument("covariates", "a one-sided formula such as `~ age + sex`, or NULL", covariates)
  }
  covariates
}

# The rule with the largest sum of `scores` over the rows it treats: list(rule, value, exact).
best_rule <- function(rules, x, scores) UseMethod("best_rule")

# An upper bound on the class's VC dimension.
rule_dimension <- function(rules, x) UseMethod("rule_dimension")

with_covariates <- function(rules, names) replace(rules, "covariates", list(names))

rule_names <- function(rules, x) chosen_covariates(rules$covariates, x)

# `wanted` is names, the right side of a formula, or NULL for all. The result is sorted, so that
# ties between covariates do not depend on the order of the data's columns.
chosen_covariates <- function(wanted, x) {
  available <- as.character(names(x$specs))
  wanted <- wanted %||% available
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
