# What an interval allows for besides sampling error. Each function gives how far the truth may lie
# below and above the estimate, where higher is better. `loads` has, for each arm, the weight of
# each row's score in the estimate.

# If a rare, large score happens not to show, the mean and its standard error both miss it. So the
# skewed side allows for one more, of size E[noise^3] / E[noise^2], where any unit might have had
# any unit's residual and either arm. This is zero for symmetric noise.
unseen_score <- function(study, scores, loads) {
  residual <- unit_residuals(scores$residual, study)
  chance <- unit_means(scores$propensity, study)
  loads <- lapply(loads, cluster_sums, study$cluster)
  moment <- function(k) {
    sum(residual^k) *
      sum(loads$treated^k / chance^(k - 1) + loads$control^k / (1 - chance)^(k - 1))
  }
  spread <- moment(2)
  range(0, if (isTRUE(spread > 0)) moment(3) / spread)
}

model_bias <- function(scores, loads) {
  range(0, -sum(loads$control * scores$control_bias, loads$treated * scores$treated_bias))
}

# Bounds for rows that lack overlap: what each row adds to the estimate's lower and upper end, as
# two columns. With w = 1{arm} / c, the mean of limit + w (y - limit) bounds the arm's outcome for
# any c above the true propensity; c = 1 is Manski's bound. The floor of overlap is such a c, where
# an estimated propensity is not: by that, two or three rows at its edge would stand for a group.
extrapolation <- function(study, scores, loads) {
  shifts <- matrix(0, study_size(study), 2)
  rows <- which(!scores$overlap)
  limits <- outcome_limits(study)
  share <- stats::weighted.mean(study$treated, study$weights)
  floored <- pmin(pmax(scores$propensity, overlap_floor * share), 1 - overlap_floor * (1 - share))
  weights <- arm_loads(study, floored)
  outcomes <- list(control = scores$control, treated = scores$treated + study$cost)
  for (arm in names(loads)) {
    load <- loads[[arm]][rows]
    for (end in 1:2) {
      limit <- limits[ifelse(load > 0, end, 3 - end)]
      bound <- limit + weights[[arm]][rows] * (study$sign * study$y[rows] - limit)
      shifts[rows, end] <- shifts[rows, end] + load * (bound - outcomes[[arm]][rows])
    }
  }
  shifts
}
