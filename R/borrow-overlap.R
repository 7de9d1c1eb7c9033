# Where the two samples overlap, and the weights that make the history resemble the experiment.
# Nothing here reads an outcome.

# The density ratio has few parameters, so more rows than this from a sample add only time.
max_ratio_rows <- 25000

# For each covariate, the labels or the range that a sample covers, and whether it has NA.
covariate_support <- function(x) {
  lapply(frame_columns(x, names(x$specs)), function(column) {
    missing <- anyNA(column)
    if (is.factor(column)) return(list(labels = observed_levels(column), missing = missing))
    if (missing) column <- column[!is.na(column)]
    if (length(column) == 0) return(list(limits = c(Inf, -Inf), missing = TRUE))
    # A small sample's range falls short of its population's.
    ends <- c(min(column), max(column))
    list(limits = ends + c(-1, 1) * diff(ends) * min(0.5, 10 / length(column)), missing = missing)
  })
}

# For each covariate, whether each row lies within the support.
supported_by_covariate <- function(support, x) {
  Map(function(covered, column) {
    inside <- if (is.factor(column)) {
      (levels(column) %in% covered$labels)[column]
    } else {
      column >= covered$limits[1] & column <= covered$limits[2]
    }
    if (anyNA(inside)) inside[is.na(inside)] <- covered$missing
    inside
  }, support, frame_columns(x, names(support)))
}

is_supported <- function(support, x) {
  Reduce(`&`, supported_by_covariate(support, x), rep(TRUE, frame_size(x)))
}

# Plain data that gives mu(s), the experiment's density over the history's, at any row.
# A built-in learner is used whatever the study's, because the fit keeps this model.
fit_density_ratio <- function(study, history, features) {
  samples <- list(study, history)
  rows <- lapply(samples, sampled_rows, max_ratio_rows)
  weights <- Map(function(sample, at) sample$weights[at], samples, rows)
  units <- Map(function(sample, at) sample$cluster[at] %||% at, samples, rows)
  model <- fit_nuisance(
    if (identical(study$learner, "linear")) "linear" else "additive",
    do.call(rbind, Map(function(own, at) feature_rows(own, at)$design, features, rows)),
    rep(c(1, 0), lengths(rows)), unlist(weights),
    if (!is.null(study$cluster %||% history$cluster)) c(units[[1]], -units[[2]])
  )
  list(
    model = model, prior_odds = sum(weights[[1]]) / sum(weights[[2]]),
    # Past this ratio, one historical row would count for more than one concurrent control.
    limit = max(4, study_size(history) / sum(study$treated == 0)),
    support = covariate_support(history$x)
  )
}

density_ratio <- function(ratio, features) {
  exp(pmin.int(predict_nuisance(ratio$model, features$design, "link"), 30)) / ratio$prior_odds
}

# The most that may be borrowed at a row: 1, falling to 0 as the history runs out.
overlap_taper <- function(ratio, mu, supported = TRUE) {
  supported * pmin.int(1, pmax.int(0, 2 - mu / ratio$limit))
}

# Corrects `mass` on the history so that its total and its covariate means equal those of `target`
# on the experiment (Deville and Sarndal, 1992). Then no linear error in either nuisance model
# becomes a bias, and extrapolation shows in the variance.
calibrate <- function(mass, features, target, target_features,
                      gram = feature_gram(features, mass)) {
  total <- sum(target)
  if (total == 0 || sum(mass) == 0) return(0 * mass)
  if (length(gram) == 0) return(total * mass / sum(mass))
  centre <- feature_means(features, mass)
  spread <- gram / sum(mass) - tcrossprod(centre) + diag(0.01 / length(mass), length(centre))
  slopes <- solve(spread, feature_means(target_features, target) - centre, tol = 0)
  total / sum(mass) * mass * (1 + feature_index_cpp(features, slopes) - sum(centre * slopes))
}

effective_size <- function(weights) if (any(weights != 0)) sum(weights)^2 / sum(weights^2) else 0

# Each row's `mass`, its weight in a sum over its sample when all that may be borrowed is.
# `tapered` leaves out the rows with no counterpart, and `whole` extrapolates to them.
weigh_samples <- function(study, history, features) {
  ratio <- fit_density_ratio(study, history, features)
  mu <- lapply(features, density_ratio, ratio = ratio)
  taper <- overlap_taper(ratio, mu[[1]], is_supported(ratio$support, study$x))
  own <- study$weights / study_size(study)
  old <- history$weights * mu[[2]]
  tapered_old <- old * overlap_taper(ratio, mu[[2]])
  if (sum(tapered_old) == 0) taper[] <- 0
  tapered_own <- own * taper
  masses <- function(target, mass, gram) {
    list(target, calibrate(mass, features[[2]], target, features[[1]], gram))
  }
  gram <- feature_gram(features[[2]], tapered_old)
  cut <- which(old > tapered_old)
  whole_gram <- gram + feature_gram(feature_rows(features[[2]], cut), old[cut] - tapered_old[cut])
  list(
    ratio = ratio, whole = masses(own, old, whole_gram),
    tapered = masses(tapered_own, tapered_old, gram), unmatched = 1 - sum(tapered_own),
    imbalance = feature_means(features[[2]], tapered_old) -
      feature_means(features[[1]], tapered_own)
  )
}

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
