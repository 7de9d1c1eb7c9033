# Randomisation strata. Arms are balanced within a stratum, so its level is no noise in a gain. A
# small stratum, such as a pair, becomes one independent unit and joins the study's `cluster`. In
# any stratum with two units of each arm, the outcome models also take up the stratum's level.

# With fewer units of an arm, a stratum's mean is too noisy to adjust for and leave at that.
min_stratum_arm <- 5

# Strata that become units leave one degree of freedom each.
min_whole_strata <- 10

# Each label is a column of the nuisance models. More strata than this have only their means.
max_labelled_strata <- 50

with_strata <- function(study, strata) {
  study["strata"] <- list(as_groups(strata, "strata", study$kept))
  if (is.null(strata)) return(study)
  check_arms_in_strata(study)
  study["given_cluster"] <- list(study$cluster)
  whole <- is_kept_whole(study)
  if (any(whole)) {
    units <- ifelse(whole, -study$strata, study_units(study)$of_row)
    study$cluster <- match(units, unique(units))
  }
  labels <- match(strata, sort(unique(strata), method = "radix"))
  study$design <- design_columns(study, replace(labels, whole, 0L))
  study
}

# What the nuisance models see of the strata, and rules do not: the labels of a few large ones, and
# the share treated, on which an estimated propensity depends.
design_columns <- function(study, labels) {
  shares <- group_totals(study$treated, study$strata) / group_totals(1, study$strata)
  Filter(function(values) any(values != values[1]), list(
    "(stratum)" = if (length(unique(labels)) <= max_labelled_strata) factor(labels),
    "(share treated)" = if (is.null(study$propensity)) shares
  ))
}

with_design <- function(study) {
  study$x$columns <- c(study$x$columns, study$design)
  study$x$specs <- c(study$x$specs, Map(function(values, name) {
    list(name = name, kind = column_kind(values), levels = levels(values), missing = FALSE)
  }, study$design, names(study$design)))
  study
}

# The clusters that the user gave, without the strata that joined them.
given_clusters <- function(study) if (is.null(study$strata)) study$cluster else study$given_cluster

check_arms_in_strata <- function(study) {
  counts <- arm_counts(study$treated, study$strata, max(study$strata))
  one_arm <- counts[1, ] == 0 | counts[2, ] == 0
  if (mean(one_arm[study$strata]) <= 0.5) return(invisible())
  refuse(c(
    "{.arg strata} must be groups within which the arms were assigned.",
    x = "There is only one arm in {sum(one_arm)} of its {length(one_arm)} values.",
    i = "If each group got one arm, give the groups as {.arg cluster}."
  ))
}

# Whether each row's stratum is small. One that cuts through a cluster cannot be a unit.
is_kept_whole <- function(study) {
  strata <- study$strata
  unit <- study_units(study)$of_row
  fewest <- fewest_units(study)
  cuts <- group_totals(varies_within(strata, unit), strata) > 0
  if (mean(cuts & fewest < 2 & stratum_units(study, TRUE) > 1) > 0.5) {
    refuse("Small {.arg strata} must lie within one {.arg cluster}, or be made of whole clusters.")
  }
  small <- !cuts & fewest < min_stratum_arm
  if (length(unique(strata[small])) >= min_whole_strata) small else small & fewest < 2
}

# For each row, the number of its stratum's rows or clusters that have a row where `use` holds.
stratum_units <- function(study, use) {
  group_totals(use & !duplicated(2 * stratum_members(study) + use), study$strata)
}

fewest_units <- function(study) {
  pmin(stratum_units(study, study$treated == 0), stratum_units(study, study$treated == 1))
}

# A number for each row, shared by those of one cluster in one stratum.
stratum_members <- function(study) {
  if (is.null(study$given_cluster)) return(seq_along(study$strata))
  study$strata + as.double(max(study$strata)) * study$given_cluster
}

stratum_adjusted <- function(study, fitted) {
  if (is.null(study$strata)) return(fitted)
  within <- within_slopes(study, residuals_of(study, fitted))
  with_stratum_means(study, fitted + within)
}

# The strata's levels are noise to the outcome models, and can swamp their slopes. So the residuals
# are regressed again, with the strata's means taken out of both sides (Frisch and Waugh).
within_slopes <- function(study, residual) {
  weights <- study$weights
  varying <- varying_covariates(study$x, study$strata)
  if (length(varying) == 0) return(0)
  values <- cbind(residual, encode(new_encoder(study$x, varying), study$x))
  strata <- match(study$strata, unique(study$strata))
  means <- cluster_sums(weights * values, strata) / cluster_sums(weights, strata)
  values <- values - means[strata, , drop = FALSE]
  cross_predict(
    "linear", values[, -1, drop = FALSE], values[, 1], weights, study$fold, cluster = study$cluster
  )
}

# The names of the covariates that take more than one value in some group.
varying_covariates <- function(x, group) {
  first <- match(group, group)
  columns <- lapply(frame_columns(x, names(x$specs)), as.double)
  as.character(names(Filter(function(values) !identical(values, values[first]), columns)))
}

# Adds to each arm's fitted outcome the mean residual of that arm's other units in the stratum.
# Leaving the row's own unit out keeps its score unbiased. With no covariates and no shrinkage, the
# mean effect score is the stratified difference in means.
with_stratum_means <- function(study, fitted) {
  residual <- residuals_of(study, fitted)
  means <- apply(by_arm(study$treated) == 1, 2, others_mean, study = study, values = residual)
  means <- means * (fewest_units(study) >= 2) # adjusting one arm alone would leave the level in
  fitted + shrinkage(residual, rowSums(by_arm(study$treated) * means), study$weights) * means
}

# What the stratum's other units predict of each row's residual.
stratum_level <- function(study, residual) {
  level <- others_mean(study, residual, has_outcome(study))
  shrinkage(residual, level, outcome_weights(study)) * level
}

# The mean of `values` over the other units of each row's stratum, among the rows where `use` holds.
# It is 0 where there are none.
others_mean <- function(study, values, use) {
  members <- stratum_members(study)
  others <- function(terms) group_totals(terms, study$strata) - group_totals(terms, members)
  weights <- study$weights * use
  total <- others(weights)
  ifelse(total > 0, others(weights * values) / total, 0)
}

# The least-squares slope of `values` on `guess`, held between 0 and 1.
shrinkage <- function(values, guess, weights) {
  min(1, max(0, sum(weights * values * guess) / sum(weights * guess^2), na.rm = TRUE))
}
