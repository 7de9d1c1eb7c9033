# What `regularize` does, for every learner and rule class. The search runs on the effect model's
# posterior means in place of the scores, and pays for each split.

# In standard errors of the average effect.
split_penalty <- 0.1

# What a learner searches: list(rules, effect, penalty). `rules` keeps only the covariates that
# could pay for a split. `guess` is the same with every covariate and the model's best guess, for a
# search that has to split. `leads` are rules, fixed in advance, that may matter to the effect.
search_target <- function(study, rules, effect, regularize, leads = list()) {
  if (!regularize) return(list(rules = rules, effect = effect, penalty = 0))
  names <- rule_names(rules, study$x)
  leads <- c(leads, class_leads(rules, study$x, row_shares(study) * effect))
  leads <- Filter(function(lead) !is_leaf(lead$rule), leads)
  # A known cost that varies has far less noise than the outcome, so it is modelled apart.
  cost <- study$cost
  parts <- if (all(cost == cost[1])) list(effect) else list(effect + cost, -cost)
  fits <- lapply(parts, function(part) fit_effect(study, part, names, leads))
  total <- function(fits) Reduce(`+`, lapply(fits, `[[`, "fitted"))
  supported <- lapply(fits, supported_part)
  fitted <- total(supported)
  error <- mean_with_error(effect - fitted, study$weights, study$cluster)$std.error
  rounding <- max(1e-9 * abs(fitted), .Machine$double.xmin)
  penalty <- max(split_penalty * error, rounding, na.rm = TRUE)
  narrowed <- function(fits, least) {
    importance <- covariate_importance(fits, names, leads)
    with_covariates(rules, names[order(-importance)][seq_len(sum(importance > least))])
  }
  list(
    rules = narrowed(supported, penalty), effect = fitted, penalty = penalty, error = error,
    guess = list(rules = narrowed(fits, -Inf), effect = total(fits))
  )
}

# The standard deviations of the model's components, summed over those that read each covariate.
covariate_importance <- function(fits, names, leads) {
  inputs <- c(as.list(names), lapply(leads, function(lead) rule_covariates(lead$rule)))
  importance <- numeric(length(names))
  for (one in unlist(lapply(fits, `[[`, "components"), recursive = FALSE)) {
    importance <- importance + one$std.dev * (names %in% unlist(inputs[one$columns]))
  }
  importance
}

# Terms that let the effect model say whatever the class can say.
class_leads <- function(rules, x, scores) UseMethod("class_leads")

# The plain optimum was chosen from every rule of its size, and shares its prior chance with them.
# Cuts within one of the model's sqrt(n) bins give nearly the same rule, so they count once.
#' @export
class_leads.policy_rules <- function(rules, x, scores) {
  rule <- best_rule(rules, x, scores)$rule
  count <- length(rule_names(rules, x))
  choices <- vapply(x$specs[unlist(lapply(rule_conditions(rule), covariates_of))], function(spec) {
    values <- length(unique(frame_column(x, spec$name)))
    if (spec$kind != "factor") values <- min(values, sqrt(frame_size(x)))
    max(1, split_count(spec, values))
  }, numeric(1))
  list(list(rule = rule, log_prior = -sum(log(2 * count * choices))))
}

#' @export
class_leads.finite_rules <- function(rules, x, scores) fixed_leads(rules$members)

# Together they are as likely as a term in the covariates.
fixed_leads <- function(rules) {
  lapply(unname(rules), function(rule) list(rule = rule, log_prior = -log(length(rules))))
}

best_supported_rule <- function(target, x, gains) {
  best_penalised_rule(target$rules, x, gains, target$penalty)
}

# What every fit's glance() says about regularisation and heterogeneity.
evidence_details <- function(study, rules, scores, regularize) {
  names <- rule_names(rules, study$x)
  list(regularize = regularize, heterogeneity_p = heterogeneity_p(study, scores, names))
}
