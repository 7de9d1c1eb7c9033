# The one estimator behind every value, gain, certificate and borrowed effect: the weighted mean of
# rowSums(contrast * scores), where a contrast has a row for each row and a column for each arm.

# The contrast of the treated arm with the control, on a share `change` of each row.
effect_contrast <- function(change) cbind(-change, change, deparse.level = 0)

average_effect <- function(study) effect_contrast(rep(1, study_size(study)))

# `each` has a vector or a matrix for each fold's policy, or just one. This takes every row from the
# one that never saw it.
out_of_fold <- function(each, study) {
  result <- each[[1]]
  folds <- if (length(each) > 1) sort(unique(study$fold))
  for (index in seq_along(each)[-1]) {
    cells <- rep_len(study$fold == folds[index], length(result))
    result[cells] <- each[[index]][cells]
  }
  result
}

# The estimate, where higher is better, and the few numbers that give its limits at any level.
# `members` picks the rows, and `offset` is added to each row's value. Any of the three may be a
# list with one for each fold's policy.
estimate <- function(study, scores, contrast, members = TRUE, offset = 0) {
  by_fold <- function(value) if (is.list(value)) value else list(value)
  values <- Map(function(contrast, offset) {
    rowSums(contrast * scores$value) + offset
  }, by_fold(contrast), by_fold(offset))
  members <- lapply(by_fold(members), rep_len, study_size(study))
  rows <- out_of_fold(members, study)
  if (!any(rows)) return(NULL)
  shares <- study$weights / sum(study$weights[rows])
  own <- out_of_fold(values, study)
  mean <- mean_with_error(own[rows], shares[rows], study$cluster[rows])
  shared <- fold_covariance(study, Map(function(values, members) {
    members * shares * (values - mean$estimate)
  }, values, members))
  contrast <- rows * shares * out_of_fold(by_fold(contrast), study)
  c(
    list(estimate = mean$estimate, std.error = sqrt(mean$std.error^2 + shared)),
    limit_terms(study, scores, own, contrast, rows, shared)
  )
}

# An estimate() as a user sees it, on the outcome's own sign.
as_interval <- function(found, study, level = 0.95) {
  limits <- if (is.null(found)) NA_real_ else c(limits_at(found, level), found$estimate)
  sign <- study$outcome$sign
  list(
    estimate = sign * (found$estimate %||% NA_real_), std.error = found$std.error %||% NA_real_,
    conf.low = min(sign * limits), conf.high = max(sign * limits)
  )
}

# Here and in infer-corrections.R, `contrast` includes each row's share of the weight.
limit_terms <- function(study, scores, values, contrast, rows, added_variance) {
  bounded <- bounded_rows(study, scores, contrast)
  ends <- bounded_means(study, scores, values, contrast, bounded, rows)
  shares <- rows * study$weights / sum(study$weights[rows])
  totals <- cluster_sums(shares * (values - sum(shares * values)), study$cluster)
  inflation <- sum((arm_inflation(study, scores) * totals)^2) / sum(totals^2)
  variance <- max(1, inflation, na.rm = TRUE) * ends$std.error^2 + added_variance
  skew <- unseen_score(study, scores, contrast * !bounded)
  unseen <- pmax(unseen_variance(study, scores, contrast * !bounded, variance) - skew^2, 0)
  # By Satterthwaite's formula, in which what the skewness has not allowed for is one more term.
  df <- (variance + unseen)^2 / (variance^2 / ends$df + unseen^2 / 2)
  bias <- if (scores$is_confounded) c(-Inf, Inf) else model_bias(scores, contrast)
  list(
    centre = ends$estimate + bias, skew = skew, error = sqrt(variance + skew^2 + unseen),
    df = pmin(df, count_units(study) - 1, contrast_df(study, scores, contrast), na.rm = TRUE),
    second = sum(totals^2), third = if (is.null(two_levels(study$y))) clear_third(totals) else 0
  )
}

limits_at <- function(found, level) {
  found$centre + c(-1, 1) * stats::qt((1 + level) / 2, found$df) * found$error +
    range(found$skew, cornish_fisher(found$third, found$second, level))
}

# mean_with_error() for the lower and the upper end, where the `bounded` scores take their bounds.
bounded_means <- function(study, scores, values, contrast, bounded, rows = TRUE) {
  shares <- study$weights / sum(study$weights[rows])
  mean_of <- function(values) mean_with_error(values[rows], shares[rows], study$cluster[rows])
  if (!any(bounded)) return(lapply(mean_of(values), rep, 2))
  shifts <- extrapolation(study, scores, contrast * !scores$overlap) +
    extrapolation(study, scores, contrast * (bounded & scores$overlap), unit_limits(study))
  bounds <- values + shifts / shares
  Map(c, mean_of(bounds[, 1]), mean_of(bounds[, 2]))
}

# The most degrees of freedom that the units which carry the contrast allow.
contrast_df <- function(study, scores, contrast) {
  if (!has_uneven_units(study)) return(Inf)
  noise <- rowSums(abs(contrast) * inverse_weights(study, scores$propensity))
  noise <- cluster_sums(noise, study$cluster)
  if (any(noise > 0)) design_df(sum(noise^2), sum(noise^4), length(noise)) else Inf
}

# Each fold's noise shapes the policies that judge the others, so the folds' means are correlated.
# By Efron and Stein's inequality, the covariance that this adds is at most the sum of squares of
# each unit's contribution across the folds' policies. It is zero when they all agree.
fold_covariance <- function(study, contributions) {
  if (length(contributions) == 1) return(0)
  contributions <- cluster_sums(do.call(cbind, contributions), study$cluster)
  sum((contributions - rowMeans(contributions))^2)
}
