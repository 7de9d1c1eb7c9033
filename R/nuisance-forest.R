# Regression forests by ranger.

check_ranger <- function() {
  if (!requireNamespace("ranger", quietly = TRUE)) {
    refuse(c(
      "{.code learner = \"forest\"} needs the ranger package, which is not installed.",
      i = "Run {.code install.packages(\"ranger\")}, or use {.code learner = \"additive\"}."
    ))
  }
}

fit_forest <- function(x, y, weights, cluster) {
  check_ranger()
  # A forest samples rows by position, so put them in an order of their own.
  rows <- do.call(order, c(lapply(seq_len(ncol(x)), function(j) x[, j]), list(y, weights)))
  x <- name_by_position(x[rows, , drop = FALSE])
  y <- y[rows]
  weights <- weights[rows] / max(weights)
  centre <- stats::weighted.mean(y, weights)
  span <- max(y) - min(y)
  # Rounding lets ties between splits fall the same way in any units.
  target <- round((y - centre) / span * 2^20) / 2^20
  units <- if (is.null(cluster)) length(y) else length(unique(cluster))
  grown <- ranger::ranger(
    x = x, y = target, num.trees = 200, mtry = min(ncol(x), ceiling(sqrt(ncol(x)) + ncol(x) / 3)),
    min.node.size = ceiling(max(5, sqrt(units) / 2) * length(y) / units),
    case.weights = if (any(weights != 1)) weights, num.threads = default_threads(),
    seed = sample.int(.Machine$integer.max, 1), verbose = FALSE
  )
  trust <- out_of_bag_slope(grown$predictions, target, weights)
  list(forest = grown$forest, centre = centre, scale = span * trust)
}

# How much of the forest's variation holds up on rows that its trees did not see, from 0 to 1.
# With no signal it is near 0, and the model near the mean.
out_of_bag_slope <- function(fitted, target, weights) {
  slope <- sum(weights * fitted * target, na.rm = TRUE) / sum(weights * fitted^2, na.rm = TRUE)
  if (is.finite(slope)) min(max(slope, 0), 1) else 0
}

predict_forest <- function(fit, x) {
  check_ranger()
  # Without a seed, ranger would draw one from the user's stream.
  fitted <- predict(
    fit$forest, name_by_position(x), seed = 1, num.threads = default_threads(), verbose = FALSE
  )
  fit$centre + fit$scale * fitted$predictions
}

name_by_position <- function(x) {
  colnames(x) <- paste0("x", seq_len(ncol(x)))
  x
}
