# The search for a weight's shape: which features it may use, and their slopes. How much is then
# borrowed along that shape is settled on all rows.

# The chance that noise alone lets a covariate into the weight. With free slopes the weight cancels
# the estimated bias by chance, or hides variance. Intervals rest on the variance, hence its level.
entry_levels <- c(shift = 0.05, variance = 0.01)

max_search_units <- 50000

# A direction's samples, with a large history thinned.
search_samples <- function(direction) {
  old <- direction$samples[[2]]
  if (length(old$lot) > max_search_units) {
    old <- thin_history(old, lowest_lots(old$lot, max_search_units))
  }
  list(direction$samples[[1]], old)
}

# Keeps some clusters, rescaled so that the gaps have the same total and about the same variance.
thin_history <- function(sample, units) {
  rows <- if (is.null(sample$cluster)) units else which(sample$cluster %in% units)
  weight <- prop.table(sample$weight[rows])
  gap <- sample$gap[rows] * sqrt(length(sample$inflation) / length(units))
  cluster <- sample$cluster[rows]
  list(
    features = feature_rows(sample$features, rows), weight = weight, effect = 0 * weight,
    gap = gap + (sum(sample$gap) - sum(gap)) * weight,
    cluster = if (!is.null(cluster)) match(cluster, unique(cluster))
  )
}

best_tilt <- function(samples, criterion, columns, starts) {
  narrowed <- lapply(samples, function(sample) {
    list(
      features = tilt_features_cpp(sample$features, columns), weight = sample$weight,
      effect = sample$effect, gap = sample$gap, cluster = sample$cluster %||% integer()
    )
  })
  tilt <- list(columns = columns, theta = borrow_optimum_cpp(narrowed, criterion, starts), peak = 1)
  tilt$peak <- max(tilt_share(tilt, samples[[1]]$features))
  tilt
}

screen_features <- function(trends, candidates, what) {
  if (length(candidates) == 0) return(integer())
  limit <- stats::qnorm(entry_levels[[what]] / (2 * length(candidates)), lower.tail = FALSE)
  candidates[which(abs(trends[candidates]) > limit)]
}

# For each feature, a z statistic for the sum over clusters of multiplier * sum(value * feature).
feature_trends <- function(samples, values, multipliers = list(NULL, NULL)) {
  centre <- feature_means(samples[[1]]$features, samples[[1]]$mass)
  sums <- Map(function(sample, value, multiplier) {
    feature_sums(sample$features, value, centre, sample$cluster, multiplier)
  }, samples, values, multipliers)
  total <- sums[[1]] + sums[[2]]
  total[1, ] / sqrt(total[2, ])
}

# Does the shift change along a feature?
shift_trends <- function(samples, moments) {
  own <- samples[[1]]
  feature_trends(samples, list(own$gap - moments$gap / moments$share * own$mass, samples[[2]]$gap))
}

# Would a slope along a feature lower the variance?
variance_trends <- function(samples, scale) {
  gaps <- lapply(samples, centred_gap)
  totals <- Map(function(sample, gap) {
    cluster_sums(sample$effect + scale * gap, sample$cluster)
  }, samples, gaps)
  feature_trends(samples, gaps, totals)
}
