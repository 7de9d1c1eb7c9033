# Every learner and every rule class, for the tests that run over all the pairs.
rule_classes <- function() {
  list(
    threshold = threshold_rules(), quadrant = quadrant_rules(), tree = tree_rules(),
    plane = linear_rules(~ x1 + x2), linear = linear_rules(),
    finite = finite_rules(
      none = ~FALSE, positive = ~ x1 > 0, high = ~ x1 > 0.8,
      sites = function(d) d$site %in% c("a", "c") | d$x1 > 1
    )
  )
}

# `unit` is the outcome's scale; `halves` and `thirds` are fixed splits.
learner_calls <- function(unit = 1, halves = NULL, thirds = NULL) {
  list(
    welfare = function(study, rules) welfare_policy(study, rules),
    budget = function(study, rules) welfare_policy(study, rules, budget = 0.3),
    two_stage = function(study, rules) abstaining_policy(study, rules, split = halves),
    direct = function(study, rules) abstaining_policy(study, rules, 0.2 * unit, "direct"),
    margin = function(study, rules) margin_policy(study, rules, 0.6 * unit, split = thirds),
    robust = function(study, rules) robust_policy(study, rules, 0.4 * unit, split = halves),
    safe = function(study, rules) safe_policy(study, 0, rules, split = halves),
    plain = function(study, rules) welfare_policy(study, rules, regularize = FALSE)
  )
}

# A list of fits, named "learner class".
fit_all_pairs <- function(study, learners = learner_calls(), classes = rule_classes()) {
  pairs <- expand.grid(learner = names(learners), class = names(classes), stringsAsFactors = FALSE)
  fits <- Map(function(learner, class) {
    set.seed(1)
    learners[[learner]](study, classes[[class]])
  }, pairs$learner, pairs$class)
  stats::setNames(fits, paste(pairs$learner, pairs$class))
}
