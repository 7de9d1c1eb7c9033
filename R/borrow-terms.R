# The terms that every borrowing method sums, on the outcome's own scale. With b = 1 - w,
#   estimate(w) = sum(effect) + sum over both samples of mass * b * gap,
# where gap is psi_0 - r_h(S) on the experiment and r_h(S) - R on the history.

# The experiment's part, which reads no history.
experiment_terms <- function(study) {
  cost <- study$outcome$sign * study$cost
  study <- with_goal(study, sign = 1, cost = 0)
  terms <- list(study = study, cost = cost, rate_correction = rate_corrections(study))
  terms$is_rate <- !is.null(two_levels(study$y))
  terms <- with_scores(terms, interval_scores(study))
  own <- c("estimate", "experiment", "rate_correction", "bias_variance", "is_rate", "limits")
  c(terms, list(edo = terms[own]))
}

with_scores <- function(terms, scores) {
  effect <- effect_scores(scores) - terms$cost
  sample <- sample_terms(terms$study)
  terms$scores <- scores
  terms$estimate <- sum(sample$weight * effect)
  sample$effect <- sample$weight * (effect - terms$estimate)
  sample$noise <- experiment_noise(terms$study, scores)
  sample$inflation <- sample$inflation * arm_inflation(terms$study, scores)
  # Folds share their fitted slopes, so their errors are slightly correlated. The sandwich misses
  # that, and pays a degree of freedom for each arm's model instead.
  if (has_outcome_models(terms$study)) {
    sample$inflation <- sample$inflation * sqrt(1 + 2 / length(sample$inflation))
  }
  terms$bias_variance <- bias_variance(terms$study, scores, sample)
  found <- estimate(terms$study, scores, average_effect(terms$study), offset = -terms$cost)
  terms$limits <- found[!names(found) %in% c("estimate", "std.error")]
  terms$experiment <- sample
  terms
}

# The models' errors, and rows for which an arm's outcome is only bounded, can leave a bias. This is
# the variance to add for a 95% interval to cover under that bias.
bias_variance <- function(study, scores, sample) {
  contrast <- effect_contrast(sample$weight)
  bounded <- bounded_rows(study, scores, contrast)
  if (!has_estimated_weights(study) && !any(bounded)) return(0)
  ends <- bounded_means(study, scores, sample$effect / sample$weight, contrast, bounded)
  biases <- abs(ends$estimate + model_bias(scores, contrast))
  reach <- max(mapply(half_width, ends$std.error, biases, Inf, 0.95))
  max(0, (reach / stats::qnorm(0.975))^2 - sum(cluster_sums(sample$effect, sample$cluster)^2))
}

has_outcome_models <- function(study) interval_method(study) == "dr" && length(study$x$specs) > 0

# `inflation` is the CR2 correction of a cluster's total, as in mean_with_error().
sample_terms <- function(rows) {
  weight <- rows$weights / sum(rows$weights)
  cluster <- if (!is.null(rows$cluster)) match(rows$cluster, unique(rows$cluster))
  none <- numeric(length(weight))
  list(
    weight = weight, cluster = cluster, effect = none, gap = none, mass = none,
    inflation = 1 / sqrt(1 - cluster_sums(weight, cluster))
  )
}

# Adds the history's part, unless too few of its rows resemble the experiment. `obstacle` is the
# covariate that rules out most.
history_terms <- function(terms, history, settings) {
  study <- terms$study
  covariates <- chosen_covariates(settings$covariates[[2]], study$x)
  check_control_scores(study)
  inside <- supported_by_covariate(covariate_support(study$x), history$x)
  alike <- study_rows(history, Reduce(`&`, inside, rep(TRUE, study_size(history))))
  terms$obstacle <- names(which.min(vapply(inside, sum, numeric(1))))
  terms$sizes <- c(given = study_size(history), alike = study_size(alike))
  if (!is_enough_history(alike)) return(terms)
  alike <- with_lots(alike)
  encoder <- nuisance_encoder(study$x, study$learner)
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
  if (terms$scores$method != "ipw") fitted <- historical_regression(study, history, designs)
  terms$adjusted <- prognostic && has_outcome_models(study) && can_learn_from_history(study)
  if (terms$adjusted) terms <- with_scores(terms, prognostic_scores(terms, fitted[[1]]))
  terms$history <- c(sample_terms(history), list(lot = history$lot[study_units(history)$first]))
  terms$gaps <- list(terms$scores$value[, 1] - fitted[[1]], fitted[[2]] - history$y)
  terms$history$noise <- noise_sums(-terms$gaps[[2]], history)
  levels <- two_levels(study$y)
  if (!is.null(levels) && all(history$y %in% levels)) {
    terms$events <- list(y = history$y, levels = levels)
  }
  terms
}

# A policy ignores what both scores of a row share, but a comparison with the history does not.
check_control_scores <- function(study) {
  if (study$scores != "given") return(invisible())
  scores <- mean_with_error(study$given_scores[, 1], study$weights, study$cluster)
  seen <- stats::weighted.mean(study$y, outcome_weights(study) * (study$treated == 0))
  is_far <- abs(scores$estimate - seen) > stats::sd(study$y) + 4 * scores$std.error
  if (is_far || scores$std.error == 0) {
    refuse(c(
      "To borrow, the control column of {.arg scores} must estimate the control outcome.",
      x = "It averages {signif(scores$estimate, 3)}, and the controls average {signif(seen, 3)}.",
      i = "Pass uncentred scores, or only the effect scores as one vector."
    ))
  }
}
