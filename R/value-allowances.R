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

# Among the rows that lack overlap, those that took an arm stand for 1 / propensity rows each. The
# rest of the group rests on the outcome model alone, and could lie anywhere in the outcome's range.
extrapolation <- function(study, scores, loads) {
  blind <- which(!scores$overlap)
  if (length(blind) == 0) return(c(0, 0))
  limits <- range(study$sign * study$y)
  stand_ins <- arm_loads(study, scores$propensity)
  outcomes <- list(control = scores$control, treated = scores$treated + study$cost)
  reach <- c(0, 0)
  for (arm in names(loads)) {
    for (direction in c(-1, 1)) {
      load <- pmax(direction * loads[[arm]][blind], 0)
      unsupported <- sum(load * (1 - stand_ins[[arm]][blind]))
      if (unsupported <= 0) next
      assumed <- stats::weighted.mean(outcomes[[arm]][blind], load)
      reach <- reach + range(0, direction * unsupported * (limits - assumed))
    }
  }
  reach
}
