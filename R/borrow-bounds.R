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
