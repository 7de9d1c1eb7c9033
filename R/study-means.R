# Weighted means whose standard errors respect weights and clusters.

row_shares <- function(study, rows = TRUE) study$weights[rows] / sum(study$weights[rows])

# Clusters come in order of first appearance; without clusters, each row is its own.
cluster_sums <- function(values, cluster) {
  if (is.null(cluster)) return(values)
  if (!is.matrix(values)) return(cluster_sums_cpp(values, cluster))
  unname(rowsum(values, cluster, reorder = FALSE))
}

# For each row, the sum over its group.
group_totals <- function(values, group) {
  group <- match(group, unique(group))
  cluster_sums(rep_len(as.double(values), length(group)), group)[group]
}

# For each row, whether its group holds more than one value.
varies_within <- function(values, group) {
  group_totals(values != values[match(group, group)], group) > 0
}

# The variance is the CR2 sandwich, which is var(values) / n for equal weights. The degrees of
# freedom are Satterthwaite's, so they fall when a few rows or clusters carry the variance.
mean_with_error <- function(values, weights, cluster = NULL) {
  shares <- weights / sum(weights)
  estimate <- sum(shares * values)
  leverage <- cluster_sums(shares, cluster)
  if (length(leverage) < 2) return(list(estimate = estimate, std.error = NA_real_, df = NA_real_))
  squares <- cluster_sums(shares * (values - estimate), cluster)^2 / (1 - leverage)
  variance <- sum(squares)
  unevenness <- if (variance > 0) sum((squares / variance - 1 / length(squares))^2) else 0
  list(
    estimate = estimate, std.error = sqrt(variance),
    df = min(length(squares) - 1, 2 / unevenness)
  )
}

weighted_sd <- function(values, weights) {
  centred <- values - stats::weighted.mean(values, weights)
  sqrt(stats::weighted.mean(centred^2, weights) * length(values) / (length(values) - 1))
}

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
inverse_weights <- function(study, propensity) {
  (study$response %||% 1) * by_arm(study$treated) / propensity
}

# Outcome models centre each arm on its own mean, so a unit's noise is divided by the share that its
# arm got, not by the share expected. Cross-fitted residuals already allow for its leverage there.
arm_inflation <- function(study, scores) {
  if (scores$method == "ipw" || !has_uneven_units(study)) return(1)
  got <- colMeans(study$weights * inverse_weights(study, scores$propensity))
  as.vector(unit_means(by_arm(study$treated), study) %*% (1 / got))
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
# second and fourth powers of their weights (after Bell and McCaffrey, 2002). Those estimated from
# the residuals are too many just when the large units happen to agree.
design_df <- function(second, fourth, count) {
  pmax(1, pmin(count, second^2 / fourth, na.rm = TRUE) * (1 - 1 / count))
}
