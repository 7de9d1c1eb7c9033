# Where one arm was all but never tried, its harm has no bound unless the outcome's range is
# known. Such rows keep the baseline, so they must be described by a rule.

# A rule that is 1 where the baseline stays. It reads no outcome, so it may use the test rows.
untried_rule <- function(study, rules) {
  if (has_known_range(study)) return(leaf(to_control))
  exclusions <- if (is.null(study$propensity)) exclusion_rules(study)
  rule <- Reduce(either_rule, exclusions, leaf(to_control))
  names <- rule_names(rules, study$x)
  barred <- setdiff(rule_covariates(rule), names)
  if (length(barred) > 0) {
    caution(c(
      "A group marked by {.var {barred}} almost never took one arm, but rules may not use that.",
      i = "So no rule that changes the group is tested. Allow it, or give {.arg outcome_range}."
    ))
    return(structure(rule, is_barred = TRUE))
  }
  # A group may take in ten other rows for each of these. A cut is preferred unless a tenth worse.
  gains <- ifelse(under_floor(study) | (study$unseen %||% FALSE), 1, -0.1)
  for (step in seq_len(max_exclusions)) {
    left <- which(rule_probabilities(rule, study$x) == 0)
    if (sum(gains[left] > 0) < min_untried_rows) break
    found <- simple_rules(study, left, gains, names)
    values <- vapply(found, function(rule) {
      sum((gains * rule_probabilities(rule, study$x))[left])
    }, 0)
    best <- which(values >= max(values / 1.1, min_untried_rows))[1]
    if (is.na(best)) break
    rule <- either_rule(rule, found[[best]])
  }
  rule
}

# Fewer are scattered among rows that have overlap, and are counted at their worst.
min_untried_rows <- 3

# A known propensity is never 0, so its rows count only if together they expect few of the arm.
under_floor <- function(study) {
  if (is.null(study$propensity)) return(!has_estimated_overlap(study))
  is_rare <- function(probability) {
    floor <- overlap_floor * mean(probability)
    low <- sort(probability[probability < floor])
    probability < min(low[cumsum(low) > -log(false_exclusion)], floor)
  }
  is_rare(study$propensity) | is_rare(1 - study$propensity)
}

where_tried <- "where both arms were tried"

# The candidate, but with the baseline on the rows of `setup$untried`, if it would change any.
sparing_untried <- function(candidate, setup, study, treats) {
  if (identical(setup$untried, leaf(to_control))) return(candidate)
  stays <- rule_decisions(setup$untried, study$x) == to_treated
  if (all(candidate$treats[stays] == treats[stays])) return(candidate)
  untried <- if (isTRUE(attr(setup$untried, "is_barred"))) leaf(to_treated) else setup$untried
  stays <- rule_decisions(untried, study$x) == to_treated
  change <- candidate$change
  candidate$rule <- graft(untried, function(decision) {
    if (decision == to_treated) setup$baseline$rule else candidate$rule
  })
  candidate$label <- paste(candidate$label, where_tried)
  candidate$treats <- ifelse(stays, treats, candidate$treats)
  candidate$change <- function(other) ifelse(stays, treats - other, change(other))
  candidate
}
