# A smooth model of the propensity blurs a sharp exclusion, such as "never above 80", and leaves
# part of the excluded group looking as if it had overlap. So such groups are also sought directly.

# IPW scores would carry the whole error of estimated propensities, which no standard error shows.
# The same goes for an estimated chance of an outcome. Nor can they be adjusted for strata.
interval_study <- function(study) {
  needs_models <- is.null(study$propensity) || !is.null(study$strata %||% study$response)
  if (study$scores == "ipw" && needs_models) study$scores <- "dr"
  study
}

# The scores behind an interval or a test. If the covariates cannot be adjusted for, a caller with
# more to give than an interval may `object` with a warning, and its limits are then infinite.
interval_scores <- function(study, object = refuse) {
  study <- interval_study(study)
  scores <- study_scores(study, debias = TRUE)
  if (!is.null(study$propensity)) return(scores)
  scores <- with_reference_bias(study, scores)
  scores$overlap <- scores$overlap & both_arms_seen(study)
  attr(scores, "is_confounded") <- objects_to_covariates(study, scores, object)
  scores
}

both_arms_seen <- function(study) {
  if (is.null(study$propensity)) rule_actions(exclusion_rule(study), study$x) == 0 else TRUE
}

# About the chance, for each arm, of finding an excluded group in a study that has none.
false_exclusion <- 0.02
max_exclusions <- 6

# A rule that is 1 in the groups that fall under the floor of overlap, and have too few rows of the
# arm for chance. The tail of a smooth propensity is such a group too, but its trend explains it, so
# it is left to the propensity model.
exclusion_rule <- function(study) {
  rule <- leaf(0)
  for (arm in 0:1) {
    in_arm <- as.double(study$treated == arm)
    left <- seq_along(in_arm)
    for (step in seq_len(max_exclusions)) {
      rules <- simple_rules(study, left, overlap_floor * mean(in_arm) - in_arm)
      groups <- lapply(rules, function(rule) left[rule_actions(rule, study$x)[left] == 1])
      log_p <- mapply(shortfall_log_p, rules, groups, MoreArgs = list(study, in_arm, mean(in_arm)))
      if (min(log_p) >= log(false_exclusion)) break
      best <- which.min(log_p)
      group <- groups[[best]]
      rate <- trend_rate(study, in_arm, group, rule_actions(rule, study$x) == 1)
      is_sharp <- shortfall_log_p(rules[[best]], group, study, in_arm, rate) < log(false_exclusion)
      if (is_sharp) rule <- either_rule(rule, rules[[best]])
      left <- setdiff(left, group)
      if (length(left) == 0) break
    }
  }
  rule
}

either_rule <- function(first, second) {
  simplify_rule(graft(first, function(holds) if (holds == 1) leaf(1) else second))
}

max_corner_covariates <- 5
max_corner_rows <- 5000

# The cut, the corner and the line that take in the most `gains` among `rows`. The last two cost
# more, so they are sought on a sample, in the covariates that move the gains most.
simple_rules <- function(study, rows, gains, names = rule_names(threshold_rules(), study$x)) {
  search <- function(rules, rows, gains) best_rule(rules, frame_rows(study$x, rows), gains[rows])
  cut <- search(with_covariates(threshold_rules(), names), rows, gains)$rule
  if (length(names) == 0) return(list(cut))
  rows <- sampled_rows(study, max_corner_rows, rows)
  if (length(names) > max_corner_covariates) {
    centred <- gains - mean(gains[rows])
    moves <- vapply(names, function(name) {
      search(with_covariates(threshold_rules(), name), rows, centred)$value
    }, numeric(1))
    names <- utils::head(names[order(-moves)], max_corner_covariates)
  }
  numbers <- Filter(function(name) {
    !is_categorical(study$x$specs[[name]]) && is_on_scale(frame_column(study$x, name)[rows])
  }, names)
  classes <- list(with_covariates(quadrant_rules(), names))
  line <- with_covariates(new_rules("linear_rules", NULL, starts = 2L), numbers)
  if (length(numbers) > 1) classes <- c(classes, list(line))
  c(list(cut), lapply(classes, function(rules) search(rules, rows, gains)$rule))
}

# A binomial test of the group's count of the arm, with Bonferroni's correction for the ways to
# choose its covariates, its labels, and each cut or slope after the first.
shortfall_log_p <- function(rule, group, study, in_arm, rate) {
  if (length(group) == 0 || is_leaf(rule)) return(0)
  units <- length(unique(assigned_units(study)[group] %||% group))
  terms <- length(unlist(lapply(rule_tests(rule), test_covariates)))
  labels <- vapply(rule_tests(rule), function(test) {
    lchoose(length(c(test$levels, test$others)), length(test$levels))
  }, numeric(1))
  log_ways <- terms * log(2) + lchoose(length(study$x$specs), length(rule_covariates(rule))) +
    sum(labels) + (terms - 1) * log(study_size(study))
  stats::pbinom(ceiling(units * mean(in_arm[group]) - 1e-9), units, rate, log.p = TRUE) + log_ways
}

# The arm's rate in `group` if the trend of the rows that are not yet `excluded` went on. It is
# hardly penalised, since a shrunken trend would make any tail look sharp.
trend_rate <- function(study, in_arm, group, excluded) {
  weights <- replace(study$weights * !excluded, group, 0)
  if (all(weights == 0)) return(0)
  design <- encode(learner_encoder(study$x, "additive"), study$x)
  model <- fit_learner("light", design, in_arm, weights, study$cluster)
  mean(predict_learner(model, design[group, , drop = FALSE]))
}

# Confounding that the study's own nuisance models may leave, where propensities are estimated.

# Only the additive learner searches for what both models miss, and estimates the bias that is left.
# So another learner's bias is taken to be that, plus its distance from the additive scores.
with_reference_bias <- function(study, scores) {
  if (study$scores != "dr" || identical(study$learner, "additive")) return(scores)
  reference <- study_scores(replace(study, "learner", "additive"), debias = TRUE)
  scores$overlap <- scores$overlap & reference$overlap
  for (arm in c("control", "treated")) {
    bias <- paste0(arm, "_bias")
    scores[[bias]] <- reference[[bias]] + scores$overlap * (scores[[arm]] - reference[[arm]])
  }
  scores
}

# Calls `object` with the reason, and returns TRUE, if no model could adjust for the covariates. A
# part of a study, as in cross-validation, shares the verdict on the whole.
objects_to_covariates <- function(study, scores, object) {
  if (study$scores != "dr" || study_size(study) < nrow(study$x$data)) return(FALSE)
  columns <- sum(lengths(lapply(new_encoder(study$x), `[[`, "labels")))
  rows <- min(tabulate(study$treated[has_outcome(study)] + 1, 2))
  labels <- if (columns <= rows) confounding_labels(study, scores)
  problem <- if (columns > rows) {
    c(
      "There are too many covariates to adjust for, so no interval or certificate would hold.",
      x = "They make {columns} columns, counting each label, and the smaller arm has {rows} rows.",
      i = "Keep the likely causes of both arm and outcome, merge labels, or give {.arg propensity}."
    )
  } else if (length(labels) > 0) {
    c(
      "The values of {.var {labels}} act as labels, and are too rare to adjust for.",
      x = "Rows that share a value are alike in arm and outcome, but few rows share each.",
      i = "Merge the values into larger groups, or keep the rows whose value has both arms."
    )
  }
  if (!is.null(problem)) object(problem)
  !is.null(problem)
}

# The chance of naming a covariate that confounds nothing.
false_confounder <- 1e-3

# The numbers with under three rows a value whose values confound the arms. For two rows that share
# a value, the product of one's arm residual and the other's outcome residual estimates the product
# of the models' errors there, which is the bias (Robins, Li, Tchetgen and van der Vaart, 2008).
confounding_labels <- function(study, scores) {
  arm <- study$treated - scores$propensity
  terms <- cbind(1, arm, scores$residual, arm * scores$residual)
  numbers <- frame_columns(study$x, names(Filter(Negate(is_categorical), study$x$specs)))
  critical <- stats::qnorm(false_confounder / 2 / max(1, length(numbers)), lower.tail = FALSE)
  names(Filter(function(values) {
    value <- match(values, unique(values))
    if (max(value) < length(value) / 3 || max(value) == length(value)) return(FALSE)
    sums <- cluster_sums(terms, value)
    sums <- sums[sums[, 1] > 1, , drop = FALSE]
    products <- (sums[, 2] * sums[, 3] - sums[, 4]) / (sums[, 1] * (sums[, 1] - 1))
    abs(sum(products)) > critical * sqrt(sum(products^2))
  }, numbers))
}
