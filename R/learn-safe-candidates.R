# The rules that each method puts forward. `train` is a training_part(), and `setup` holds the
# rule class, the baseline and the settings. A candidate is list(label, rule, exact).

new_candidate <- function(label, found) list(label = label, rule = found$rule, exact = found$exact)

# Adds each row's probability of treatment, and `change(other)`: what multiplies the row's effect
# score in the candidate's gain over the probabilities `other`.
with_treats <- function(candidate, study, baseline, test_rows = study_size(study)) {
  x <- frame_with(study$x, baseline$specs)
  treats <- rule_probabilities(candidate$rule, x, baseline_fallback(baseline))
  change <- function(other) treats - other
  c(candidate, list(treats = treats, test_rows = test_rows, change = change))
}

changes_from <- function(other, candidates) lapply(candidates, function(one) one$change(other))

grid_label <- function(name, value) paste(name, format_amount(value, 2))

welfare_candidates <- function(train, setup) {
  gains <- row_shares(train$study) * cautious_effect(train)
  list(new_candidate("best rule", best_rule(setup$rules, train$study$x, gains)))
}

# Steps 4 and 5 of Algorithm 3.
abstention_candidates <- function(train, setup) {
  study <- train$study
  check_room_for_halves(study)
  radius <- near_optimal_settings(setup$delta)
  halves <- draw_split(study, c(1, 1))
  stage <- first_stage(study, setup$rules, train$scores, halves, radius, cautious_effect(train))
  # The paper's grid suits an outcome whose standard deviation is near 1.
  spread <- weighted_sd(study$y, outcome_weights(study))
  grid <- setup$grid %||% (c(0, 0.01, 0.05, 0.1, 0.2) * spread)
  lapply(sort(grid), function(bonus) {
    found <- second_stage(stage, bonus)
    found$rule <- resolve_leaves(found$rule, setup$baseline$rule)
    new_candidate(grid_label("bonus", bonus), found)
  })
}

check_room_for_halves <- function(study) {
  smaller <- min(tabulate(study$treated + 1, 2))
  if (smaller < 2 * min_rows_per_arm) {
    refuse(c(
      "Algorithm 3 needs {2 * min_rows_per_arm} rows of each arm in its training part.",
      x = "One arm has only {smaller} there. Use another {.arg method}."
    ))
  }
}

# Effect scores less a switching penalty for each override of the baseline.
switching_gains <- function(train, effect, penalty) {
  row_shares(train$study) * (effect + penalty * (2 * train$treats - 1))
}

# A switching penalty is there to stop overrides that noise alone suggests, so it is set in standard
# errors.
penalty_grid <- function(train, setup, noise, multiples) {
  study <- train$study
  setup$grid %||% (multiples * mean_with_error(noise, study$weights, study$cluster)$std.error)
}

# HCPI keeps the one rule whose bound on the test part it predicts to be highest. A bound is not a
# sum over rows, so it is maximised along the path of penalties, which trades gain against variance.
hcpi_candidates <- function(train, setup, bound) {
  effect <- cautious_effect(train)
  penalties <- penalty_grid(train, setup, effect_scores(train$scores), c(0, 1, 2, 4))
  path <- lapply(penalties, function(penalty) {
    found <- best_rule(setup$rules, train$study$x, switching_gains(train, effect, penalty))
    new_candidate(grid_label("penalty", penalty), found)
  })
  predicted <- vapply(path, function(candidate) {
    change <- rule_probabilities(candidate$rule, train$study$x) - train$treats
    if (all(change == 0)) return(-Inf)
    bound(train, change, setup$delta, setup$test_units, train, change)
  }, numeric(1))
  path[which.max(predicted)]
}

# A search of the outcome models' effects overfits far less than one of the scores, but only the
# scores are right when the models are wrong. Both propose, and the test decides.
anchored_candidates <- function(train, setup) {
  effects <- list(scores = effect_scores(train$scores))
  if (train$scores$method == "dr") effects <- c(list(model = fitted_effect(train$study)), effects)
  penalties <- penalty_grid(train, setup, effects$scores - (effects$model %||% 0), c(0, 2))
  search <- function(x, gains) best_rule(setup$rules, x, gains)
  unlist(recursive = FALSE, lapply(names(effects), function(source) {
    effect <- cautious_effect(train, effects[[source]])
    lapply(penalties, function(penalty) {
      found <- amend_baseline(train, setup, switching_gains(train, effect, penalty), search)
      new_candidate(grid_label(paste0(source, ", penalty"), penalty), found)
    })
  }))
}

fitted_effect <- function(study) {
  fitted <- study_scores(study, "dr", train = study)$fitted
  fitted[, 2] - fitted[, 1] - study$cost
}

# Searches the rows of each of the baseline's decisions apart, so that the baseline itself is
# always within reach, whether or not the class holds it.
amend_baseline <- function(train, setup, gains, search) {
  current <- decision_with(train$treats)
  decisions <- sort(unique(current))
  found <- lapply(decisions, function(decision) {
    rows <- current == decision
    best <- search(frame_rows(train$study$x, rows), gains[rows])
    if (best$value <= treated_probability(decision) * sum(gains[rows])) best$rule <- leaf(decision)
    best
  })
  rule <- graft(setup$baseline$rule, function(decision) {
    if (decision %in% decisions) found[[match(decision, decisions)]]$rule else leaf(decision)
  })
  list(rule = rule, exact = all(vapply(found, `[[`, logical(1), "exact")))
}
