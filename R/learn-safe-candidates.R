# The rules that each method puts forward. `train` is a training_part(), and `setup` holds the
# rule class, the baseline and the settings. A candidate is list(label, rule, exact).

new_candidate <- function(label, found) list(label = label, rule = found$rule, exact = found$exact)

grid_label <- function(name, value) paste(name, format_amount(value, 2))

welfare_candidates <- function(train, setup) {
  gains <- row_shares(train$study) * cautious_effect(train)
  list(new_candidate("best rule", best_rule(setup$rules, train$study$x, gains)))
}

# Steps 4 and 5 of Algorithm 3.
abstention_candidates <- function(train, setup) {
  study <- train$study
  check_room_for_halves(study)
  scores <- list(effect = cautious_effect(train), propensity = train$propensity)
  radius <- near_optimal_settings(setup$delta)
  stage <- first_stage(study, setup$rules, scores, draw_split(study, c(1, 1)), radius)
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

# Effect scores less a toll for each override of the baseline.
tolled <- function(train, effect, toll) {
  row_shares(train$study) * (effect + toll * (2 * train$actions - 1))
}

# A toll is there to stop overrides that noise alone suggests, so it is set in standard errors.
toll_grid <- function(train, setup, noise, multiples) {
  study <- train$study
  setup$grid %||% (multiples * mean_with_error(noise, study$weights, study$cluster)$std.error)
}

# HCPI keeps the one rule whose bound on the test part it predicts to be highest. A bound is not a
# sum over rows, so it is maximised along the path of tolls, which trades gain against variance.
hcpi_candidates <- function(train, setup, bound) {
  effect <- cautious_effect(train)
  path <- lapply(toll_grid(train, setup, train$effect, c(0, 1, 2, 4)), function(toll) {
    found <- best_rule(setup$rules, train$study$x, tolled(train, effect, toll))
    new_candidate(grid_label("toll", toll), found)
  })
  predicted <- vapply(path, function(candidate) {
    change <- rule_actions(candidate$rule, train$study$x) - train$actions
    if (all(change == 0)) return(-Inf)
    bound(train, change, setup$delta, setup$test_units, train, change)
  }, numeric(1))
  path[which.max(predicted)]
}

# A search of the outcome models' effects overfits far less than one of the scores, but only the
# scores are right when the models are wrong. Both propose, and the test decides.
anchored_candidates <- function(train, setup) {
  effects <- list(scores = train$effect)
  if (train$study$scores == "dr") effects <- c(list(model = fitted_effect(train$study)), effects)
  tolls <- toll_grid(train, setup, effects$scores - (effects$model %||% 0), c(0, 2))
  search <- function(x, gains) best_rule(setup$rules, x, gains)
  unlist(recursive = FALSE, lapply(names(effects), function(source) {
    effect <- cautious_effect(train, effects[[source]])
    lapply(tolls, function(toll) {
      found <- amend_baseline(train, setup, tolled(train, effect, toll), search)
      new_candidate(grid_label(paste0(source, ", toll"), toll), found)
    })
  }))
}

fitted_effect <- function(study) {
  study <- nuisance_view(study)
  regress <- nuisance_regression(study, train = study)
  fitted <- lapply(0:1, function(arm) regress(study$y, study$treated == arm))
  study$sign * (fitted[[2]] - fitted[[1]]) - study$cost
}

# Searches the rows of each of the baseline's decisions apart, so that the baseline itself is
# always within reach, whether or not the class holds it.
amend_baseline <- function(train, setup, gains, search) {
  actions <- sort(unique(train$actions))
  found <- lapply(actions, function(action) {
    rows <- train$actions == action
    best <- search(frame_rows(train$study$x, rows), gains[rows])
    if (best$value <= action * sum(gains[rows])) best$rule <- leaf(action)
    best
  })
  rule <- graft(setup$baseline$rule, function(action) {
    if (action %in% actions) found[[match(action, actions)]]$rule else leaf(action)
  })
  list(rule = rule, exact = all(vapply(found, `[[`, logical(1), "exact")))
}
