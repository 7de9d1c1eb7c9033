# A smooth model of the propensity blurs a sharp exclusion, such as "never above 80", and leaves
# part of the excluded group looking as if it had overlap. So such groups are also sought directly.

# A column for each arm, which is FALSE in the groups excluded from it.
arms_seen <- function(study) {
  if (!is.null(study$propensity)) return(TRUE)
  seen <- function(rule) rule_decisions(rule, study$x) == to_control
  vapply(exclusion_rules(study), seen, logical(study_size(study)))
}

# About the chance, for each arm, of finding an excluded group in a study that has none.
false_exclusion <- 0.02
max_exclusions <- 6

# For each arm, a rule that marks the groups that fall under the floor of overlap, and have too few
# rows of the arm for chance. The tail of a smooth propensity is such a group too, but its trend
# explains it, so it is left to the propensity model.
exclusion_rules <- function(study) {
  found <- rep(list(leaf(to_control)), 2)
  for (arm in 0:1) {
    in_arm <- as.double(study$treated == arm)
    left <- seq_along(in_arm)
    for (step in seq_len(max_exclusions)) {
      rules <- simple_rules(study, left, overlap_floor * mean(in_arm) - in_arm)
      groups <- lapply(rules, function(rule) left[rule_probabilities(rule, study$x)[left] == 1])
      log_p <- mapply(shortfall_log_p, rules, groups, MoreArgs = list(study, in_arm, mean(in_arm)))
      if (min(log_p) >= log(false_exclusion)) break
      best <- which.min(log_p)
      group <- groups[[best]]
      excluded <- rule_decisions(Reduce(either_rule, found), study$x) == to_treated
      rate <- trend_rate(study, in_arm, group, excluded)
      is_sharp <- shortfall_log_p(rules[[best]], group, study, in_arm, rate) < log(false_exclusion)
      if (is_sharp) found[[arm + 1]] <- either_rule(found[[arm + 1]], rules[[best]])
      left <- setdiff(left, group)
      if (length(left) == 0) break
    }
  }
  found
}

either_rule <- function(first, second) {
  simplify_rule(graft(first, function(own) if (own == to_treated) leaf(own) else second))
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
  units <- independent_units(study, group)
  terms <- length(unlist(lapply(rule_conditions(rule), covariates_of)))
  labels <- vapply(rule_conditions(rule), function(condition) {
    lchoose(length(c(condition$levels, condition$others)), length(condition$levels))
  }, numeric(1))
  log_ways <- terms * log(2) + lchoose(length(study$x$specs), length(rule_covariates(rule))) +
    sum(labels) + (terms - 1) * log(study_size(study))
  stats::pbinom(ceiling(units * mean(in_arm[group]) - 1e-9), units, rate, log.p = TRUE) + log_ways
}

# A cluster counts once if it was assigned whole, or if the group takes all of it: then the group
# shows that cluster's habit, and not what its covariates do.
independent_units <- function(study, group) {
  cluster <- given_clusters(study)
  if (is.null(cluster)) return(length(group))
  own <- cluster[group]
  once <- !is.null(assigned_units(study)) | !own %in% cluster[-group]
  sum(!once) + length(unique(own[once]))
}

# The arm's rate in `group` if the trend of the rows that are not yet `excluded` went on. It is
# hardly penalised, since a shrunken trend would make any tail look sharp.
trend_rate <- function(study, in_arm, group, excluded) {
  weights <- replace(study$weights * !excluded, group, 0)
  if (all(weights == 0)) return(0)
  design <- encode(nuisance_encoder(study$x, "additive"), study$x)
  model <- fit_nuisance("light", design, in_arm, weights, study$cluster)
  mean(predict_nuisance(model, design[group, , drop = FALSE]))
}
