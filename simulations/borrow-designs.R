# The data generator that the borrowing simulations share. Source it from the package's root.

shift_shapes <- list(
  piecewise = function(s) as.double(s > 0),
  linear = function(s) pmin(1, pmax(0, (s + 2) / 4)),
  crossing = function(s) pmin(1, pmax(-1, s / 2)),
  cosine = function(s) cos(s)
)

surfaces <- list(
  none = function(x) 0 * x[, 1],
  linear = function(x) drop(x %*% (1 / seq_len(ncol(x)))),
  dense = function(x) rowSums(x) * 2 / sqrt(ncol(x)),
  curved = function(x) {
    2 * sin(1.5 * x[, 1]) + x[, 2]^2 + 1.5 * abs(x[, 3]) + cos(2 * x[, 4]) + tanh(2 * x[, 5]) +
      0.5 * x[, 6]
  }
)

# Each has mean 0 and variance 1.
noises <- list(
  normal = function(x) rnorm(nrow(x)),
  heavy = function(x) rt(nrow(x), 3) / sqrt(3),
  skewed = function(x) rexp(nrow(x)) - 1,
  lognormal = function(x) (rlnorm(nrow(x)) - exp(0.5)) / sqrt(exp(2) - exp(1)),
  uneven = function(x) rnorm(nrow(x)) * ifelse(x[, 1] > 0, 1.4, 0.2)
)

# A design for simulate_borrowing(). `sd` and `noise` are for the control arm, the treated arm and
# the history. `apart` moves the history's covariates. `rate` makes the outcome binary, and then a
# drift adds to the chance. `size` is the rows in a cluster, all in one arm.
borrowing_design <- function(n, p, old, sd = c(3, 1, 1), noise = rep("normal", 3), apart = 0,
                             surface = "linear", old_surface = surface, shape = "constant",
                             rate = NULL, weighted = FALSE, size = 1, share = 0.5, known = TRUE,
                             scores = "dr", effect = if (is.null(rate)) 0.5 else 0.05) {
  draw <- function(count, treat, group, centre, mean_of) {
    x <- matrix(rnorm(count * p), count) + rep(rep_len(centre, p), each = count)
    id <- rep(seq_len(count / size), each = size)
    error <- vapply(noise, function(kind) noises[[kind]](x), numeric(count))
    error <- error[cbind(seq_len(count), group)]
    if (size > 1) error <- sqrt(0.7) * error + sqrt(0.3) * rnorm(count / size)[id]
    list(
      rows = data.frame(x = x, treat, id, w = if (weighted) rlnorm(count, sdlog = 0.6) else 1),
      signal = surfaces[[mean_of]](x), error = sd[group] * error, luck = runif(count), s = x[, 1]
    )
  }
  observe <- function(part, added) {
    part$rows$y <- if (is.null(rate)) {
      part$signal + added + part$error
    } else {
      as.double(part$luck < rate * (0.5 + plogis(2 * part$signal)) + added)
    }
    part$rows
  }
  function() {
    treat <- rep(sample(seq_len(n / size) <= share * n / size), each = size) + 0
    repeat {
      data <- observe(draw(n, treat, 1 + treat, 0, surface), effect * treat)
      if (var(data$y) > 0) break
    }
    study <- safepolicy::policy_study(y ~ . - id - w, data, "treat",
      propensity = if (known) share, scores = scores, weights = if (weighted) "w",
      cluster = if (size > 1) "id"
    )
    past <- draw(old, 0, 3, apart, old_surface)
    pattern <- if (shape == "constant") 1 else shift_shapes[[shape]](past$s)
    drifted <- function(drift) observe(past, drift * pattern)
    is_constant <- shape == "constant" && is.null(rate)
    historical <- if (is_constant) drifted(0) else drifted
    list(study = study, historical = historical, effect = effect, data = data)
  }
}

# About the standard error of the estimated shift: the scale on which a drift does most harm.
drift_unit <- function(n, old, sd = c(3, 1, 1), rate = NULL, size = 1, share = 0.5, ...) {
  variances <- if (is.null(rate)) sd[c(1, 3)]^2 else rate * (1 - rate)
  sqrt(sum(variances / c(n * (1 - share), old)) * (1 + 0.3 * (size - 1)))
}

# The number of runs is the script's first argument.
runs_wanted <- function(default) as.integer(c(commandArgs(TRUE), default)[1])

save_table <- function(table, name) {
  dir.create("output", showWarnings = FALSE)
  write.csv(table, file.path("output", paste0(name, ".csv")), row.names = FALSE)
}
