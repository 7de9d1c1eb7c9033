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
