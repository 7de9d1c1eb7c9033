# Choosing the weight. The six methods are one objective with terms switched on or off.

borrow_methods <- list(
  edo = list(label = "Experiment only", reach = "none", bias = "none"),
  hdb = list(label = "Historical controls only", reach = "whole", bias = "none"),
  mve = list(label = "Minimum variance", reach = "tapered", bias = "none"),
  nonpessimistic = list(label = "Non-pessimistic", reach = "tapered", bias = "estimate"),
  cwe = list(label = "Constant weight", reach = "whole", bias = "bound"),
  pessimistic = list(
    label = "Pessimistic", reach = "tapered", bias = "bound", bounds_variance = TRUE
  )
)

# The chance that noise alone lets a covariate into the weight. With free slopes the weight cancels
# the estimated bias by chance, or hides variance. Intervals rest on the variance, hence its level.
entry_levels <- c(shift = 0.05, variance = 0.01)

# For each method, `trusted`: the direction that it takes where a bound on the shift is given, which
# never looks at the estimated shift. Methods that count bias also have `guarded`: the direction and
# scale that the estimated shift allows. Only moments and tilts are kept.
choose_weights <- function(terms, methods, settings) {
  delayedAssign("none", list(moments = experiment_moments(terms), reach = "none"))
  delayedAssign("whole", new_direction(terms, "whole"))
  delayedAssign("tapered", least_variance_direction(new_direction(terms, "tapered"), terms))
  slim <- function(direction) direction[names(direction) != "samples"]
  lapply(stats::setNames(nm = methods), function(name) {
    method <- borrow_methods[[name]]
    if (name == "edo") return(list(trusted = list(moments = experiment_moments(terms$edo))))
    if (is.null(terms$history)) return(list(trusted = none))
    trusted <- if (method$reach == "whole") whole else tapered
    guarded <- if (method$bias != "none") guard_direction(trusted, terms, method, settings)
    list(trusted = slim(trusted), guarded = slim(guarded), fixed = name == "hdb")
  })
}

new_criterion <- function(counts_bias, quantiles = c(0, 0), ridge = 0) {
  list(
    counts_bias = counts_bias, bias_quantile = quantiles[[1]], variance_quantile = quantiles[[2]],
    ridge = ridge
  )
}

least_variance_direction <- function(direction, terms) {
  moments <- direction$moments
  scale <- best_scale(moments, 0)
  columns <- screen_features(variance_trends(direction, terms, scale), terms, "variance")
  if (length(columns) == 0) return(direction)
  criterion <- new_criterion(FALSE, ridge = 0.25 * moments$variance[1] / moments$count[1])
  tilt <- best_tilt(direction, terms, criterion, columns, cbind(c(scale_index(scale), 0 * columns)))
  if (tilt$peak > 0) tilt_direction(direction, tilt, terms) else direction
}

guard_direction <- function(direction, terms, method, settings) {
  quantiles <- bound_quantiles(direction, terms, method, settings)
  bias_bound <- function(moments) abs(moments$gap) + quantiles[1] * sqrt(moments$variance[3])
  trends <- if (method$reach == "tapered") shift_trends(direction, terms)
  columns <- screen_features(trends, terms, "shift")
  peak <- 1
  if (length(columns) > 0 || quantiles[2] > 0) {
    moments <- direction$moments
    starts <- tilt_starts(best_scale(moments, bias_bound(moments)), trends[columns])
    criterion <- new_criterion(TRUE, quantiles, ridge = 1e-4 * moments$variance[1])
    tilt <- best_tilt(direction, terms, criterion, columns, starts)
    peak <- tilt$peak
    if (length(columns) > 0 && peak > 0) direction <- tilt_direction(direction, tilt, terms)
  }
  # A bound on the variance also overstates what borrowing saves, so it may only lower the scale.
  bias <- bias_bound(direction$moments)
  scale <- min(peak, best_scale(direction$moments, bias))
  c(direction, list(scale = scale, risk = (scale * bias)^2 + variance_at(direction$moments, scale)))
}

scale_index <- function(scale) stats::qlogis(min(0.9, max(1e-4, scale)))

# A flat weight, and a steep one to each side of the trend: the objective is not convex.
tilt_starts <- function(scale, trends) {
  flat <- c(scale_index(scale), 0 * trends)
  if (length(trends) == 0) return(cbind(flat))
  steep <- 3 * trends / sqrt(sum(trends^2))
  cbind(flat, c(-4, steep), c(-4, -steep))
}

objective_samples <- function(direction, terms, columns) {
  Map(function(sample, features) {
    list(
      features = tilt_features(features, columns), weight = sample$weight, effect = sample$effect,
      gap = sample$gap, cluster = sample$cluster %||% integer()
    )
  }, direction$samples, terms$features)
}

best_tilt <- function(direction, terms, criterion, columns, starts) {
  theta <- borrow_optimum_cpp(objective_samples(direction, terms, columns), criterion, starts)
  tilt <- list(columns = columns, theta = theta, peak = 1)
  tilt$peak <- max(tilt_share(tilt, terms$features[[1]]))
  tilt
}

screen_features <- function(trends, terms, what) {
  candidates <- terms$candidates
  if (is.null(trends) || length(candidates) == 0) return(integer())
  limit <- stats::qnorm(entry_levels[[what]] / (2 * length(candidates)), lower.tail = FALSE)
  candidates[which(abs(trends[candidates]) > limit)]
}

# For each feature, a z statistic for the sum over clusters of multiplier * sum(value * feature).
feature_trends <- function(direction, terms, values, multipliers = list(1, 1)) {
  centre <- weighted_means(terms$features[[1]], direction$samples[[1]]$mass)
  sums <- Map(function(sample, features, value, multiplier) {
    part_sums <- function(j) {
      part <- cluster_sums((features[, j] - centre[j]) * value, sample$cluster) * multiplier
      c(sum(part), crossprod(part))
    }
    vapply(seq_along(centre), part_sums, numeric(2))
  }, direction$samples, terms$features, values, multipliers)
  total <- sums[[1]] + sums[[2]]
  total[1, ] / sqrt(total[2, ])
}

# Does the shift change along a feature?
shift_trends <- function(direction, terms) {
  mean_gap <- direction$moments$gap / direction$moments$share
  own <- direction$samples[[1]]
  feature_trends(direction, terms, list(own$gap - mean_gap * own$mass, direction$samples[[2]]$gap))
}

# Would a slope along a feature lower the variance?
variance_trends <- function(direction, terms, scale) {
  gaps <- lapply(direction$samples, centred_gap)
  totals <- Map(function(sample, gap) {
    cluster_sums(sample$effect + scale * gap, sample$cluster)
  }, direction$samples, gaps)
  feature_trends(direction, terms, gaps, totals)
}

# w(s) on the rows of a frame.
weight_at <- function(weight, x) {
  share <- rep(weight$scale, frame_size(x))
  if (weight$scale == 0 || weight$reach == "whole") return(1 - share)
  design <- encode(weight$reader$encoder, x)
  ratio <- weight$ratio
  mu <- density_ratio(ratio, design)
  share <- share * overlap_taper(ratio, mu, is_supported(ratio$support, x))
  features <- standardise(weight$reader$scaler, design)
  for (tilt in weight$tilts) share <- share * tilt_share(tilt, features)
  1 - share
}
