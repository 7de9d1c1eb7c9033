# What the rows say about leaving the baseline. A part has a `study`, its `scores`, the baseline's
# probabilities of treatment (`treats`), and the rows that are `tested`. A change is a candidate's
# probabilities less the baseline's.

new_part <- function(study, scores, treats, tested = TRUE, limits = outcome_limits(study)) {
  tested <- rep_len(tested, study_size(study))
  list(study = study, scores = scores, treats = treats, tested = tested, limits = limits)
}

part_rows <- function(part, rows) {
  study <- study_rows(part$study, rows)
  new_part(study, score_rows(part$scores, rows), part$treats[rows], limits = part$limits)
}

# Reads nothing of the other rows. Supplied scores were made from models that saw every outcome,
# so candidates learn from the package's own.
training_part <- function(study, rows, treats) {
  study <- study_rows(study, rows)
  scores <- study_scores(study, if (is.null(study$given_scores)) study$scores else "dr")
  scores$overlap <- scores$overlap & arms_seen(study)
  new_part(study, scores, treats[rows])
}

# All rows, of which those that `train` did not see are tested. With known propensities, models from
# its rows leave the test scores independent and unbiased. Estimated ones leave a bias, which
# shrinks when the models see more rows. The guard needs outcome models beside supplied scores.
testing_part <- function(study, treats, train = NULL, tested = TRUE) {
  method <- if (study$scores == "given") "effects" else study$scores
  scores <- if (is.null(train) || has_estimated_weights(study)) {
    interval_scores(study, method = if (method == "ipw") interval_method(study) else method)
  } else {
    held_out <- study_scores(study_rows(study, tested), method, train = train$study)
    bind_scores(train$scores, held_out, order(c(which(!tested), which(tested))))
  }
  new_part(study, scores, treats, tested)
}

# Without overlap, the outcome that was not seen is taken at its worst (Manski's bound), and the row
# can only count against a change.
row_gains <- function(part, change, effect = effect_scores(part$scores)) {
  gains <- change * effect
  rows <- which(!has_overlap(part$scores))
  if (length(rows) == 0) return(gains)
  study <- part$study
  towards_seen <- change[rows] * (2 * study$treated[rows] - 1)
  unseen <- part$limits[1 + (towards_seen > 0)]
  y <- study$outcome$sign * study$y[rows]
  seen <- ifelse(has_outcome(study)[rows], y, sum(part$limits) - unseen)
  replace(gains, rows, pmin(towards_seen * (seen - unseen) - change[rows] * study$cost[rows], 0))
}

# The estimate() of a change's gain on the tested rows, with the `bias` that it may owe to estimated
# propensities and to rows that hold none of an arm. If nothing bounds their harm, that is all.
tested_gain <- function(part, change) {
  contrast <- effect_contrast(change * has_overlap(part$scores))
  worst <- row_gains(part, change, effect = 0)
  gain <- estimate(part$study, part$scores, contrast, part$tested, offset = worst)
  gain$bias <- max(0, gain$estimate - gain$centre[1])
  contrast <- contrast * part$tested * part$study$weights / sum(part$study$weights[part$tested])
  untried <- if (gain$bias > 0) untried_arm(part$study, part$scores, contrast, gain$std.error)
  if (!is.null(untried)) gain$bias <- max(gain$bias, gain$estimate)
  gain
}

# Effect scores for a search, in which moving a row that lacks overlap never pays.
cautious_effect <- function(part, effect = effect_scores(part$scores)) {
  current <- decision_with(part$treats)
  direction <- 1 - 2 * (current == to_treated)
  cautious <- direction * row_gains(part, direction, effect)
  replace(cautious, !has_overlap(part$scores) & current == abstain, 0)
}
