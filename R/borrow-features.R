# Features are the encoded covariates, standardised by the experiment's means and spreads. C++
# standardises them as it reads, so that a large sample is held only once.

new_features <- function(design, scaler) c(list(design = design), scaler)

feature_rows <- function(features, rows) {
  features$design <- features$design[rows, , drop = FALSE]
  features
}

# A constant column has an infinite spread, and so reads as zero.
new_scaler <- function(design) {
  centre <- colMeans(design)
  centred <- new_features(design, list(centre = centre, spread = rep(1, ncol(design))))
  spread <- sqrt(feature_sums(centred, rep(1, nrow(design)))[2, ] / nrow(design))
  names(spread) <- names(centre)
  list(centre = centre, spread = replace(spread, spread <= 1e-12 * abs(centre), Inf))
}

# A column for each feature: the sum over clusters of multiplier * sum(value * (feature - offset)),
# and the sum of its squares.
feature_sums <- function(features, value, offset = 0 * features$centre, cluster = NULL,
                         multiplier = NULL) {
  multiplier <- multiplier %||% rep(1, max(cluster %||% length(value)))
  feature_sums_cpp(features, offset, value, as.integer(cluster), multiplier, default_threads())
}

feature_means <- function(features, weights) feature_sums(features, weights)[1, ] / sum(weights)

feature_gram <- function(features, weights) feature_gram_cpp(features, weights, default_threads())
