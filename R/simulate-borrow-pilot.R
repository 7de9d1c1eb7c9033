#' A design for planning, built on pilot data
#'
#' Makes a design for [simulate_borrowing()] from control rows, such as the historical controls
#' themselves. Each run resamples their covariates. An outcome is an additive model's prediction
#' plus a resampled out-of-fold residual, so that repeated rows do not make the outcome look more
#' predictable than it is. A 0/1 outcome is drawn at the predicted chance; the effect and the drift
#' then add to that chance, which is kept between 0 and 1.
#'
#' @param formula A formula, `outcome ~ covariates`, as in [policy_study()].
#' @param data A data frame of at least 20 independent control rows.
#' @param n,n_historical Whole numbers: the rows in the planned experiment and in the history.
#' @param effect One number: the treatment effect to plan for, the same for every row.
#' @param propensity One number between 0 and 1: the share of the experiment to be treated.
#' @param drop_missing `TRUE` drops the rows whose outcome is missing, and `FALSE` refuses them.
#' @return A function of no arguments that draws one data set. It holds the pilot's covariates,
#'   with a column for each level of a factor, such as `site_north`.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' design <- pilot_design(cd420 ~ age + cd40 + cd80, subset(ACTG175, treat == 0),
#'   n = 100, n_historical = 500, effect = 45
#' )
#' set.seed(1)
#' simulate_borrowing(design, drift = c(0, 20), max_bias = c(20, Inf), runs = 30)
#' @export
pilot_design <- function(formula, data, n, n_historical, effect, propensity = 0.5,
                         drop_missing = FALSE) {
  check_probability(propensity)
  check_count(n, min = ceiling(min_rows_per_arm / min(propensity, 1 - propensity)))
  check_count(n_historical, min = min_historical_rows)
  check_number(effect)
  data <- as_plain_data(data)
  if (nrow(data) < 20) refuse("{.arg data} needs at least 20 rows, not {nrow(data)}.")
  # A stand-in arm lets the pilot pass through the study's checks.
  rows <- setdiff(seq_len(nrow(data)), empty_rows(data, seq_len(nrow(data))))
  data$.arm <- replace(rep(NA, nrow(data)), rows, seq_along(rows) %% 2)
  study <- complete_rows(policy_study(formula, data, ".arm", drop_missing = drop_missing))
  binary <- all(study$y %in% 0:1)
  if (binary && abs(effect) >= 1) {
    refuse_argument("effect", "a change in chance for a 0/1 outcome, such as 0.05", effect)
  }
  pilot_sampler(new_pilot(study, binary), n, n_historical, effect, propensity)
}

new_pilot <- function(study, binary) {
  x <- encode(new_encoder(study$x), study$x)
  names <- make.unique(c("y", "treat", colnames(x)))[-(1:2)]
  design <- encode(nuisance_encoder(study$x, "additive"), study$x)
  residuals <- study$y - cross_predict("additive", design, study$y, NULL, study$fold)
  list(
    x = stats::setNames(as.data.frame(x), names), binary = binary,
    fitted = predict_nuisance(fit_nuisance("additive", design, study$y), design),
    residuals = residuals - mean(residuals)
  )
}

pilot_sampler <- function(pilot, n, n_historical, effect, propensity) {
  true_effect <- mean(pilot_means(pilot, effect) - pilot$fitted)
  treat <- as.double(seq_len(n) <= round(n * propensity))
  terms <- Reduce(function(left, right) call("+", left, right), rlang::syms(names(pilot$x)), 1)
  formula <- rlang::new_formula(quote(y), terms, baseenv())
  force(n_historical)
  function() {
    data <- pilot_experiment(pilot, treat, effect)
    study <- policy_study(formula, data, "treat", propensity = mean(treat))
    past <- pilot_rows(pilot, n_historical)
    list(study = study, historical = if (pilot$binary) past else past(0), effect = true_effect)
  }
}

pilot_means <- function(pilot, added, rows = TRUE) {
  means <- pilot$fitted[rows] + added
  if (pilot$binary) pmin(1, pmax(0, means)) else means
}

# Returns function(added): the same rows and the same luck, with `added` to their mean outcome.
pilot_rows <- function(pilot, count) {
  rows <- sample.int(length(pilot$fitted), count, replace = TRUE)
  luck <- if (pilot$binary) stats::runif(count) else sample(pilot$residuals, count, replace = TRUE)
  x <- lapply(pilot$x, `[`, rows)
  function(added) {
    means <- pilot_means(pilot, added, rows)
    list2DF(c(x, list(y = if (pilot$binary) as.double(luck < means) else means + luck)))
  }
}

# An experiment with no events cannot be analysed, so it is drawn again.
pilot_experiment <- function(pilot, treat, effect) {
  for (attempt in 1:5) {
    data <- pilot_rows(pilot, length(treat))(effect * treat)
    if (any(data$y != data$y[1])) return(cbind(data, treat = treat))
  }
  refuse("With {length(treat)} rows the outcome often never varies. Plan for a larger {.arg n}.")
}
