# The terms that every borrowing method sums, on the outcome's own scale. With b = 1 - w,
#   estimate(w) = sum(effect) + sum over both samples of mass * b * gap,
# where gap is psi_0 - r_h(S) on the experiment and r_h(S) - R on the history.

# The experiment's part, which reads no history.
experiment_terms <- function(study) {
  cost <- study$sign * study$cost
  study$sign <- 1
  study$cost <- 0 * cost
  scores <- study_scores(study)
  study$propensity <- scores$propensity
  terms <- list(study = study, cost = cost, padding = arm_padding(study))
  terms$is_rate <- !is.null(two_levels(study$y))
  terms <- with_scores(terms, scores)
  c(terms, list(edo = terms[c("estimate", "experiment", "padding", "is_rate")]))
}

with_scores <- function(terms, scores) {
  effect <- scores$treated - scores$control - terms$cost
  sample <- new_sample(terms$study)
  terms$scores <- scores
  terms$estimate <- sum(sample$weight * effect)
  sample$effect <- sample$weight * (effect - terms$estimate)
  sample$noise <- experiment_noise(terms$study, scores)
  sample$inflation <- sample$inflation * arm_inflation(terms$study, scores$propensity)
  # Folds share their fitted slopes, so their errors are slightly correlated. The sandwich misses
  # that, and pays a degree of freedom for each arm's model instead.
  if (has_outcome_models(terms$study)) {
    sample$inflation <- sample$inflation * sqrt(1 + 2 / length(sample$inflation))
  }
  terms$experiment <- sample
  terms
}

# Outcome models centre each arm on its own mean, so a unit's noise is divided by the share that its
# arm got, not by the share expected. Cross-fitted residuals already allow for its leverage there.
arm_inflation <- function(study, propensity) {
  if (study$scores == "ipw" || !has_uneven_units(study)) return(1)
  by_arm <- lapply(arm_loads(study, propensity), function(load) {
    unit_means(load > 0, study) / mean(study$weights * load)
  })
  by_arm$control + by_arm$treated
}

has_outcome_models <- function(study) study$scores == "dr" && length(study$x$specs) > 0

# `inflation` is the CR2 correction of a cluster's total, as in mean_with_error().
new_sample <- function(rows) {
  weight <- rows$weights / sum(rows$weights)
  cluster <- if (!is.null(rows$cluster)) match(rows$cluster, unique(rows$cluster))
  none <- numeric(length(weight))
  list(
    weight = weight, cluster = cluster, effect = none, gap = none, mass = none,
    inflation = 1 / sqrt(1 - cluster_sums(weight, cluster))
  )
}

# With few events, a rate's estimated variance is too small just when the rate is. This is what
# two more events and two more non-events would add (Agresti and Coull, 1998).
rate_padding <- function(y, weights, levels) {
  if (is.null(levels) || sum(weights) <= 0) return(0)
  size <- effective_size(weights)
  rate <- min(1, max(0, sum(weights[y == levels[2]]) / sum(weights)))
  padded <- (size * rate + 2) / (size + 4)
  diff(levels)^2 * (padded * (1 - padded) - rate * (1 - rate)) / size
}

two_levels <- function(y) if (all(y == min(y) | y == max(y))) range(y)

arm_padding <- function(study) {
  vapply(0:1, function(arm) {
    rate_padding(study$y, study$weights * (study$treated == arm), two_levels(study$y))
  }, numeric(1))
}

# Adds the history's part, unless too few of its rows resemble the experiment. `obstacle` is the
# covariate that rules out most.
history_terms <- function(terms, history, settings) {
  study <- terms$study
  covariates <- rule_names(settings$picked, study$x)
  check_control_scores(study)
  inside <- supported_by_covariate(covariate_support(study$x), history$x)
  alike <- history_rows(history, Reduce(`&`, inside, rep(TRUE, study_size(history))))
  terms$obstacle <- names(which.min(vapply(inside, sum, numeric(1))))
  terms$sizes <- c(given = study_size(history), alike = study_size(alike))
  if (!is_enough_history(alike)) return(terms)
  encoder <- new_encoder(study$x)
  designs <- lapply(list(study$x, alike$x), encode, encoder = encoder)
  scaler <- new_scaler(designs[[1]])
  terms$features <- lapply(designs, new_features, scaler)
  if (!isTRUE(settings$resampled)) check_separate_rows(study, alike, terms$features)
  terms$overlap <- weigh_samples(study, alike, terms$features)
  labels <- lapply(encoder, `[[`, "labels")
  owners <- as.character(rep(names(labels), lengths(labels)))
  terms$reader <- list(specs = study$x$specs, encoder = encoder, scaler = scaler, owners = owners)
  terms$candidates <- which(owners %in% covariates)
  outcome_terms(terms, alike, designs, settings$prognostic)
}

outcome_terms <- function(terms, history, designs, prognostic) {
  study <- terms$study
  fitted <- list(0, 0)
  if (study$scores != "ipw") fitted <- historical_regression(study, history, designs)
  terms$adjusted <- prognostic && has_outcome_models(study)
  if (terms$adjusted) terms <- with_scores(terms, prognostic_scores(terms, fitted[[1]]))
  terms$history <- new_sample(history)
  terms$gaps <- list(terms$scores$control - fitted[[1]], fitted[[2]] - history$y)
  terms$history$noise <- noise_sums(-terms$gaps[[2]], history)
  levels <- two_levels(study$y)
  if (!is.null(levels) && all(history$y %in% levels)) {
    terms$events <- list(y = history$y, levels = levels)
  }
  terms
}

# Every historical row corrects r_h through its residual, so more training rows add only time.
max_regression_rows <- 100000

# r_h on each sample: cross-fitted on the history, and the folds' average on the experiment.
historical_regression <- function(study, history, designs) {
  units <- count_units(history)
  count <- if (units < 1000) min(5, units) else 2
  fold <- deal_folds(c(history, list(treated = 0 * history$y)), count)
  fitted <- list(0, history$y)
  for (k in seq_len(count)) {
    held <- fold == k
    rows <- which(!held)[spaced_rows(sum(!held), max_regression_rows)]
    weights <- replace(numeric(length(held)), rows, history$weights[rows])
    model <- fit_learner(study$learner, designs[[2]], history$y, weights, history$cluster)
    fitted[[1]] <- fitted[[1]] + predict_learner(model, designs[[1]]) / count
    fitted[[2]][held] <- predict_learner(model, designs[[2]][held, , drop = FALSE])
  }
  fitted
}

# Scores whose outcome models start from the historical prediction and learn what it misses, mixed
# with the study's own. Any mix is unbiased, and a history that predicts nothing gets no part in
# it. Each cluster's mix is the one that gives the other clusters the least variance.
prognostic_scores <- function(terms, prediction) {
  rest <- terms$study
  rest$y <- rest$y - prediction
  helped <- study_scores(rest)[c("control", "treated", "residual")]
  helped[1:2] <- lapply(helped[1:2], `+`, prediction)
  scores <- terms$scores
  sample <- terms$experiment
  change <- helped$treated - helped$control - (scores$treated - scores$control)
  change <- cluster_sums(sample$weight * (change - sum(sample$weight * change)), sample$cluster)
  gain <- -change * cluster_sums(sample$effect, sample$cluster)
  mix <- pmin(1, pmax(0, (sum(gain) - gain) / (sum(change^2) - change^2), na.rm = TRUE))
  if (!is.null(sample$cluster)) mix <- mix[sample$cluster]
  for (arm in names(helped)) scores[[arm]] <- scores[[arm]] + mix * (helped[[arm]] - scores[[arm]])
  scores
}
