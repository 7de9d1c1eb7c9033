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

method_labels <- function() vapply(borrow_methods, `[[`, character(1), "label")

# For each method, `trusted`: the direction that it takes where a bound on the shift is given, which
# never looks at the estimated shift. Methods that count bias also have `guarded`: the direction and
# scale that the estimated shift allows. Only moments and tilts are kept.
choose_weights <- function(terms, methods, settings) {
  delayedAssign("none", list(moments = experiment_moments(terms), reach = "none"))
  delayedAssign("whole", new_direction(terms, "whole"))
  delayedAssign("tapered", least_variance_direction(new_direction(terms, "tapered"), terms))
  delayedAssign("search", shift_search(tapered, terms))
  slim <- function(direction) direction[names(direction) != "samples"]
  lapply(stats::setNames(nm = methods), function(name) {
    method <- borrow_methods[[name]]
    if (name == "edo") return(list(trusted = list(moments = experiment_moments(terms$edo))))
    if (is.null(terms$history)) return(list(trusted = none))
    trusted <- if (method$reach == "whole") whole else tapered
    guarded <- if (method$bias != "none") {
      guard_direction(trusted, if (method$reach == "tapered") search, terms, method, settings)
    }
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
  samples <- search_samples(direction)
  columns <- screen_features(variance_trends(samples, scale), terms$candidates, "variance")
  if (length(columns) == 0) return(direction)
  criterion <- new_criterion(FALSE, ridge = 0.25 * moments$variance[1] / moments$count[1])
  tilt <- best_tilt(samples, criterion, columns, cbind(c(scale_index(scale), 0 * columns)))
  if (tilt$peak > 0) tilt_direction(direction, tilt, terms) else direction
}

# The samples to search, and the features along which the shift changes.
shift_search <- function(direction, terms) {
  samples <- search_samples(direction)
  trends <- shift_trends(samples, direction$moments)
  columns <- screen_features(trends, terms$candidates, "shift")
  list(samples = samples, columns = columns, trends = trends[columns])
}

# With no `search`, the direction keeps its shape.
guard_direction <- function(direction, search, terms, method, settings) {
  quantiles <- bound_quantiles(direction, terms, method, settings)
  bias_bound <- function(moments) abs(moments$gap) + quantiles[1] * sqrt(moments$variance[3])
  is_tilted <- length(search$columns) > 0
  peak <- 1
  if (is_tilted || quantiles[2] > 0) {
    moments <- direction$moments
    starts <- tilt_starts(best_scale(moments, bias_bound(moments)), search$trends)
    criterion <- new_criterion(TRUE, quantiles, ridge = 1e-4 * moments$variance[1])
    tilt <- best_tilt(search$samples, criterion, search$columns, starts)
    peak <- tilt$peak
    if (is_tilted && peak > 0) direction <- tilt_direction(direction, tilt, terms)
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

# How many standard errors the bounds add to the estimated bias and to the estimated variance.

bootstrap_weights <- 200
bootstrap_draws <- 1000
bootstrap_blocks <- 500

bound_quantiles <- function(direction, terms, method, settings) {
  if (method$bias != "bound") return(c(0, 0))
  quantiles <- if (settings$bounds == "pointwise") {
    rep(stats::qnorm(settings$pessimism), 2)
  } else {
    columns <- if (method$reach == "tapered") terms$candidates
    simultaneous_quantiles(search_samples(direction), columns, settings$pessimism)
  }
  quantiles * c(1, isTRUE(method$bounds_variance))
}

# Quantiles of the largest studentised error over a random grid of logistic weights, by the Gaussian
# multiplier bootstrap (Chernozhukov, Chetverikov and Kato, 2013).
simultaneous_quantiles <- function(samples, columns, level) {
  count <- if (length(columns) == 0) 1 else bootstrap_weights
  errors <- lapply(seq_len(count), function(index) {
    tilt <- random_tilt(if (index > 1) columns)
    do.call(rbind, lapply(samples, bound_errors, tilt))
  })
  multipliers <- matrix(stats::rnorm(bootstrap_draws * nrow(errors[[1]])), bootstrap_draws)
  largest <- function(bound, size) {
    parts <- vapply(errors, function(error) error[, bound], numeric(ncol(multipliers)))
    spread <- sqrt(colSums(parts^2))
    studentised <- multipliers %*% sweep(parts, 2, ifelse(spread > 0, spread, 1), "/")
    max(0, stats::quantile(apply(size(studentised), 1, max), level, names = FALSE))
  }
  c(largest(1, abs), largest(2, identity))
}

random_tilt <- function(columns) {
  used <- as.integer(columns[sample.int(length(columns), min(length(columns), sample.int(3, 1)))])
  list(columns = used, theta = stats::rnorm(length(used) + 1, sd = 2), peak = 1)
}

# Each cluster's part in the error of the estimated bias and of the estimated variance. Clusters are
# independent, so many of them can share a multiplier.
bound_errors <- function(sample, tilt) {
  sample$gap <- sample$gap * tilt_share(tilt, sample$features)
  gap <- cluster_sums(centred_gap(sample), sample$cluster)
  squares <- (cluster_sums(sample$effect, sample$cluster) + gap)^2
  block <- rep_len(seq_len(bootstrap_blocks), length(gap))
  cbind(cluster_sums(gap, block), cluster_sums(squares - mean(squares), block))
}
