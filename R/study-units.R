# Corrections for a study in which a few large clusters, or heavy rows, carry an arm.

has_uneven_units <- function(study) {
  !is.null(study$cluster %||% study$response) || any(study$weights != study$weights[1])
}

# The clusters, if each has one arm, and otherwise NULL: then rows were assigned one by one.
assigned_units <- function(study) {
  if (assigned_whole(study$treated, given_clusters(study))) given_clusters(study)
}

assigned_whole <- function(treated, cluster) {
  !is.null(cluster) && all(treated == treated[match(cluster, cluster)])
}

# What one unit of noise in a row adds to its score for each arm.
arm_loads <- function(study, propensity) {
  response <- study$response %||% 1
  list(
    control = response * (1 - study$treated) / (1 - propensity),
    treated = response * study$treated / propensity
  )
}

# Outcome models centre each arm on its own mean, so a unit's noise is divided by the share that its
# arm got, not by the share expected. Cross-fitted residuals already allow for its leverage there.
arm_inflation <- function(study, propensity) {
  if (study$scores == "ipw" || !has_uneven_units(study)) return(1)
  by_arm <- Map(function(load, arm) {
    unit_means(study$treated == arm, study) / mean(study$weights * load)
  }, arm_loads(study, propensity), 0:1)
  by_arm$control + by_arm$treated
}

# Each unit's mean residual, centred.
unit_residuals <- function(residual, rows) {
  unit_means(residual - mean(rows$weights * residual), rows)
}

unit_means <- function(values, rows) {
  if (is.null(rows$cluster)) return(values)
  cluster_sums(rows$weights * values, rows$cluster) / cluster_sums(rows$weights, rows$cluster)
}

# The degrees of freedom of a sandwich if all `count` units were equally noisy, from the sums of the
# second and fourth powers of their loads (after Bell and McCaffrey, 2002). Those estimated from the
# residuals are too many just when the large units happen to agree.
design_df <- function(second, fourth, count) {
  pmax(1, pmin(count, second^2 / fourth, na.rm = TRUE) * (1 - 1 / count))
}
