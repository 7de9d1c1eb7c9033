# Error and coverage of the default interval for the average effect, on the ACIC 2016 contest (Dorie
# et al., 2019) and on simulated designs. Every draw has its own seed, so two builds can be compared
# draw by draw: that is how to tell whether a part of the nuisance learner pays.
#
# Usage: Rscript simulations/nuisance-acic.R FOLDER [runs] [pattern of designs] [file for the draws]
# FOLDER holds, from the R package aciccomp2016:
#   covariates.csv.gz  the 4,802 rows
#   outcomes.csv.gz    setting, z and y, for those rows in each setting
#   truth.csv          setting, full_overlap, sd_y and effect_on_all
library(safepolicy)
options(safepolicy.threads = 1)

normal <- function(n, columns) data.frame(matrix(rnorm(n * columns), n))

# A draw is the arguments of policy_study(), the true effect, and the unit of error.
new_draw <- function(data, truth = 0, unit = 1, ...) {
  list(study = list(y ~ ., data, "arm", ...), truth = truth, unit = unit)
}

# Treatment does nothing, and `signal` moves both arm and outcome.
confounded <- function(x, signal, ...) {
  arm <- rbinom(nrow(x), 1, plogis(0.8 * (signal - mean(signal))))
  new_draw(cbind(x, arm, y = signal + rnorm(nrow(x))), ...)
}

# A group, defined by six normal covariates, is treated more often and does better.
hidden <- function(group, n = 2000) {
  function() {
    x <- normal(n, 6)
    confounded(x, 2 * group(x) + x$X6 / 2)
  }
}

# A product of three signs confounds, behind many skewed covariates that each matter more.
behind_skewed <- function(count, sdlog = 1, n = 2000) {
  function() {
    z <- normal(n, count)
    signs <- sign(normal(n, 3))
    signal <- rowSums(z) / sqrt(count) + 0.6 * Reduce(`*`, signs)
    confounded(data.frame(exp(sdlog * z), sign = signs), signal)
  }
}

labelled <- function(n, count, columns) {
  function() {
    x <- data.frame(matrix(sample(count, n * columns, replace = TRUE), n))
    effects <- vapply(x, function(label) rnorm(count)[label], numeric(n))
    confounded(cbind(x, other = rnorm(n)), rowSums(effects) / sqrt(columns))
  }
}

# A confounder is unknown, and so has no effect, in a tenth of the rows. They hold a `code`.
coded <- function(code, round_off = identity) {
  function() {
    x <- transform(normal(1500, 3), X1 = round_off(2 * X1 + 5))
    confounded(transform(x, X1 = replace(X1, 1:150, code)), replace(0.75 * (x$X1 - 5), 1:150, 0))
  }
}

# Forty sites are the clusters, and each has a size.
site <- rep(1:40, each = 50)
in_sites <- function(data, ...) {
  data <- data.frame(replace(data, names(list(...)), list(...)), size = rnorm(40)[site], site)
  list(study = list(y ~ . - site, data, "arm", cluster = "site"), truth = 0, unit = 1)
}

trial <- function(x, y) new_draw(cbind(x, arm = rbinom(nrow(x), 1, 0.5), y), propensity = 0.5)

# The kinds of design that the tests hold, and that the learner's parts were written for.
tested <- list(
  box = hidden(function(x) x$X1 > 0.3 & x$X2 < 0 & x$X3 > -0.5),
  parity = hidden(function(x) x$X1 * x$X2 * x$X3 > 0),
  risk_score = hidden(function(x) x$X1 + x$X2 - x$X3 + x$X4 > 1),
  corner = hidden(function(x) x$X1 > 0.4 & x$X2 < -0.2),
  large_box = hidden(function(x) x$X1 > 0.3 & x$X2 < 0 & x$X3 > -0.5, n = 20000),
  large_parity = hidden(function(x) x$X1 * x$X2 * x$X3 > 0, n = 8000),
  product = hidden(function(x) x$X1 * x$X2 * x$X3 / 3, n = 4000),
  cubic = hidden(function(x) x$X1^2 * x$X2 / 4, n = 4000),
  three_way = behind_skewed(12),
  more_skewed = behind_skewed(20, sdlog = 1.5, n = 3000),
  postcode = labelled(2000, 200, 1),
  sites = function() {
    data <- labelled(2000, 100, 1)()$study[[2]]
    in_sites(data, y = data$y + 2 * rnorm(40)[site])
  },
  rare_postcode = labelled(4000, 500, 1),
  labels = labelled(2000, 40, 6),
  wide = function() {
    x <- normal(1500, 300)
    confounded(x, rowSums(x) / sqrt(300))
  },
  far_code = coded(999999),
  near_code = coded(99, function(x) pmin(pmax(round(x), 0), 10)),
  typing_error = function() {
    x <- normal(2000, 2)
    trial(transform(x, X1 = replace(X1, 1, 10^runif(1, 1, 6))), 2 * x$X1 + rnorm(2000))
  },
  revenue = function() {
    before <- rlnorm(10000, 2, 1.5)
    trial(data.frame(before), before * rlnorm(10000, -0.02, 0.2) + rexp(10000, 1 / 3))
  }
)

in_tree <- function(x) ifelse(x$X1 > 0, x$X2 > 0.5 | x$X3 > 1, x$X4 < 0 & x$X5 > -0.5)

# Designs that no part was written for.
untested <- list(
  linear = hidden(function(x) (x$X1 + x$X2) / 4),
  ball = hidden(function(x) x$X1^2 + x$X2^2 + x$X3^2 < 2.4),
  any_of_four = hidden(function(x) pmax(x$X1, x$X2, x$X3, x$X4) > 1),
  points = hidden(function(x) rowSums(x[1:5] > 0.3) >= 3),
  tree = hidden(in_tree),
  large_tree = hidden(in_tree, n = 20000),
  referral = hidden(function(x) 2 * (x$X1 > 0.8 & x$X2 < 0 & x$X3 > 0), n = 4000),
  four_criteria = hidden(function(x) 2 * (pmin(x$X1, x$X2, -x$X3, x$X4) > 0), n = 4000),
  index_band = hidden(function(x) abs(x$X1 + x$X2 + x$X3) < 1.2),
  body_mass = function() {
    x <- data.frame(height = rnorm(2000, 1.7, 0.1), age = runif(2000, 20, 80), normal(2000, 3))
    x$weight <- x$height^2 * rlnorm(2000, log(27), 0.18)
    confounded(x, 2 * (x$weight / x$height^2 > 30 & x$age > 40) + x$age / 50)
  },
  comorbidities = function() {
    x <- data.frame(matrix(rbinom(2000 * 12, 1, 0.3), 2000))
    confounded(x, 2 * (rowSums(x[1:6]) >= 2))
  },
  friedman = function() {
    x <- data.frame(matrix(runif(2000 * 8), 2000))
    confounded(x, with(x, 10 * sin(pi * X1 * X2) + 20 * (X3 - 0.5)^2 + 10 * X4 + 5 * X5) / 4)
  },
  kang_schafer = function() {
    z <- normal(1000, 4)
    x <- with(z, data.frame(
      a = exp(X1 / 2), b = X2 / (1 + exp(X1)) + 10, c = (X1 * X3 / 25 + 0.6)^3, d = (X2 + X4 + 20)^2
    ))
    arm <- rbinom(1000, 1, plogis(as.matrix(z) %*% c(-1, 0.5, -0.25, -0.1)))
    y <- drop(as.matrix(z) %*% c(27.4, 13.7, 13.7, 13.7)) + rnorm(1000)
    new_draw(cbind(x, arm, y), unit = 10)
  },
  log_normal = function() {
    z <- normal(2000, 4)
    confounded(exp(2 * z), (z$X1 + z$X2 - z$X3) / 1.5)
  },
  heavy_tails = function() {
    x <- data.frame(matrix(rt(1000 * 5, 2), 1000))
    arm <- rbinom(1000, 1, plogis(tanh(x$X1) + tanh(x$X2) / 2))
    new_draw(cbind(x, arm, y = x$X1 + 2 * tanh(x$X2) + tanh(x$X1 * x$X3) + rnorm(1000)))
  },
  costs = function() {
    z <- normal(2000, 4)
    arm <- rbinom(2000, 1, plogis((z$X1 + z$X2) / 2))
    new_draw(cbind(exp(z), arm, y = exp((z$X1 + z$X2 + z$X3) / 2) * rexp(2000)))
  },
  rare_event = function() {
    x <- normal(3000, 6)
    risk <- x$X1 + x$X2 * (x$X3 > 0)
    arm <- rbinom(3000, 1, plogis(0.7 * risk))
    new_draw(cbind(x, arm, y = rbinom(3000, 1, plogis(risk - 3))), unit = 0.2)
  },
  site_habits = function() {
    x <- normal(2000, 4)
    arm <- rbinom(2000, 1, plogis(x$X1 / 2 + 2 * rnorm(40)[site]))
    in_sites(x, arm = arm, y = x$X1 + rnorm(2000))
  },
  survey_codes = function() {
    x <- data.frame(matrix(sample(c(0, 1, 9), 2000 * 5, TRUE, c(0.45, 0.45, 0.1)), 2000))
    confounded(x, 2 * ((x$X1 == 1) == (x$X2 == 1)) + (x$X3 == 1))
  },
  opposite_effects = function() {
    x <- normal(2000, 6)
    group <- x$X1 + x$X2 - x$X3 > 0.5
    arm <- rbinom(2000, 1, 0.3 + 0.4 * group)
    effect <- ifelse(group, 3, -1)
    new_draw(cbind(x, arm, y = (arm - 0.25) * effect + rnorm(2000)), 4 * pnorm(-0.5 / sqrt(3)) - 1)
  },
  rare_arm = function() {
    x <- normal(4000, 6)
    group <- x$X1 > 0 & x$X2 + x$X3 > 0
    new_draw(cbind(x, arm = rbinom(4000, 1, 0.05 + 0.15 * group), y = 2 * group + rnorm(4000)))
  },
  small = hidden(function(x) x$X1 + x$X2 * x$X3 > 0, n = 400)
)

# Only the settings with full overlap identify the effect on all rows.
acic_draws <- function(folder) {
  read <- function(name) read.csv(file.path(folder, name))
  x <- read("covariates.csv.gz")
  outcomes <- read("outcomes.csv.gz")
  truth <- read("truth.csv")
  lapply(which(truth$full_overlap), function(k) {
    own <- outcomes[outcomes$setting == truth$setting[k], ]
    new_draw(cbind(x, arm = own$z, y = own$y), truth$effect_on_all[k], truth$sd_y[k])
  })
}

simulated_draws <- function(design, runs) {
  lapply(seq_len(runs), function(run) {
    set.seed(run)
    design()
  })
}

# The estimate and its limits, less the truth. A refusal gives NA.
errors_of <- function(draw) {
  value <- tryCatch(
    suppressMessages(suppressWarnings(policy_value(1, do.call(policy_study, draw$study), 0))),
    safepolicy_error = function(error) list(estimate = NA, conf.low = NA, conf.high = NA)
  )
  (unlist(value[c("estimate", "conf.low", "conf.high")]) - draw$truth) / draw$unit
}

summarise <- function(errors) {
  given <- errors[!is.na(errors$estimate), ]
  sprintf(
    "bias %6.3f  rmse %5.3f  length %5.3f  covered %d of %d  refused %d",
    mean(given$estimate), sqrt(mean(given$estimate^2)), mean(given$conf.high - given$conf.low),
    sum(given$conf.low <= 0 & given$conf.high >= 0), nrow(given), nrow(errors) - nrow(given)
  )
}

main <- function(folder, runs = 40, pattern = "", file = NULL) {
  designs <- c(tested, untested)
  results <- lapply(grep(pattern, c("acic", names(designs)), value = TRUE), function(name) {
    draws <- if (name == "acic") acic_draws(folder) else simulated_draws(designs[[name]], runs)
    errors <- data.frame(design = name, do.call(rbind, lapply(draws, errors_of)))
    cat(format(name, width = 14), summarise(errors), "\n")
    errors
  })
  if (!is.null(file)) write.csv(do.call(rbind, results), file, row.names = FALSE)
}

if (sys.nframe() == 0) {
  do.call(main, type.convert(as.list(commandArgs(trailingOnly = TRUE)), as.is = TRUE))
}
