# Outcomes that are missing at random, given arm and covariates. A row with none stays in the study,
# so the population does too. `response` is 1{outcome seen} / P(outcome seen | arm, covariates) for
# each row, or NULL if all were seen. Where it is 0, `y` is a filler that nothing may learn from.

# 0, 1 or NA for every row of the data, given `treated` for the `complete` ones.
arms_of_all <- function(arm, complete, treated) {
  if (length(complete) == length(arm)) return(treated)
  match(arm, arm[complete[match(0:1, treated)]]) - 1
}

# The rows that have an outcome, and those that lack nothing else.
rows_with_arm <- function(complete, treated, roles) {
  if (length(complete) == length(treated)) return(complete)
  known <- Reduce(`&`, lapply(Filter(length, roles), Negate(is.na)), !is.na(treated))
  sort(union(complete, which(known & !is_weightless(roles$weights))))
}

# The filler is a real outcome, so that the range and the levels of `y` are those seen.
with_fillers <- function(study) {
  if (!anyNA(study$y)) return(study)
  seen <- !is.na(study$y)
  study$y[!seen] <- stats::quantile(study$y[seen], 0.5, type = 1, names = FALSE)
  study$response <- as.double(seen)
  study
}

has_outcome <- function(study) (study$response %||% rep(1, study_size(study))) > 0

complete_rows <- function(study) {
  if (is.null(study$response)) study else study_rows(study, has_outcome(study))
}

# Weights under which the rows that have an outcome stand for all.
outcome_weights <- function(study) study$weights * (study$response %||% 1)

# The models read no outcome, so one cross-fit serves every part of the study. `unseen` marks the
# rows whose like almost never have an outcome in some arm: they lack overlap.
with_response <- function(study) {
  if (is.null(study$response)) return(study)
  seen <- has_outcome(study)
  check_outcomes_in_folds(study)
  view <- within_sites(with_design(study), needs_arms = FALSE)
  arms <- lapply(0:1, function(arm) response_probability(view, study$treated == arm))
  study$response <- seen / ifelse(study$treated == 1, arms[[2]]$probability, arms[[1]]$probability)
  study$unseen <- arms[[1]]$unseen | arms[[2]]$unseen
  study$models_response <- any(lengths(lapply(arms, `[[`, "probability")) > 1)
  study["given_scores"] <- list(completed_scores(study))
  study
}

# Dropout confounds as assignment does. So each arm's outcome model comes from a joint fit, in which
# the rows seen in that arm are the treated ones. Returns the models, and the bias that they leave.
response_fits <- function(study) {
  view <- within_sites(with_design(study), needs_arms = FALSE)
  arms <- lapply(0:1, function(arm) {
    seen <- has_outcome(study) & study$treated == arm
    roles <- list(treated = as.double(seen), y = ifelse(seen, study$y, mean(study$y[seen])))
    fits <- joint_fits(replace(view, names(roles), roles), debias = TRUE)
    probability <- pmax(fits$propensity, overlap_floor * mean(seen))
    list(fitted = fits$outcomes[[2]], bias = fits$covariances[[2]] / probability)
  })
  Map(cbind, arms[[1]], arms[[2]])
}

check_outcomes_in_folds <- function(study) {
  seen <- has_outcome(study)
  check_arms_in_folds(study$treated[seen], study$fold[seen], study$labels)
}

# Each row's chance of an outcome in one arm. Too few missing to move an estimate need no model.
response_probability <- function(study, in_arm) {
  seen <- study$response
  rate <- stats::weighted.mean(seen, study$weights * in_arm)
  if (sum(in_arm & !seen) < max(5, sqrt(sum(in_arm)) / 4)) {
    return(list(probability = rate, unseen = logical(length(seen))))
  }
  modelled <- built_in_regression(study)(seen, in_arm)
  probability <- calibrated(modelled, seen, study$weights * in_arm, study$cluster)
  unseen <- unseen_rows(study, in_arm, modelled, rate)
  list(probability = pmax(probability, overlap_floor * rate), unseen = unseen)
}

# The rows whose like almost never have an outcome in the arm. A smooth model blurs such a group but
# ranks it lowest, and may miss a narrow one, so the range of each numeric covariate is tried too.
unseen_rows <- function(study, in_arm, modelled, rate) {
  numbers <- Filter(is.numeric, frame_columns(study$x, names(study$x$specs)))
  level <- 0.01 / (sum(in_arm) * (length(numbers) + 1)) # Bonferroni's, for where a run starts
  in_run <- function(values, is_model = FALSE) {
    rows <- in_arm & !is.na(values)
    run <- sparse_run(values[rows], study$response[rows], rate)
    if (is.null(run)) return(logical(length(values)))
    # The rows beside it explain the thin tail of a trend, unless that is large enough to bias.
    is_large <- is_model && run$size >= 1.5 * sqrt(sum(in_arm))
    luck <- stats::pbinom(run$seen, run$size, min(rate, if (!is_large) run$beside, na.rm = TRUE))
    luck < level & !is.na(values) & values >= run$from & values <= run$to
  }
  Reduce(`|`, lapply(numbers, in_run), in_run(modelled, TRUE))
}

# The range of `values` in which the outcomes seen fall furthest under the floor of overlap, with
# its counts and the rate `beside` it, among as many rows on each side. NULL if there is none.
sparse_run <- function(values, seen, rate) {
  sorted <- sort(unique(values))
  at <- match(values, sorted)
  sizes <- c(0, cumsum(tabulate(at, length(sorted))))
  counts <- c(0, cumsum(tabulate(at[seen > 0], length(sorted))))
  shortfall <- overlap_floor * rate * sizes - counts
  last <- which.max(shortfall - cummin(shortfall))
  if (last == 1) return(NULL)
  ends <- c(which.min(shortfall[seq_len(last)]), last)
  size <- diff(sizes[ends])
  around <- pmax(1, findInterval(sizes[ends] + c(-size, size), sizes))
  list(
    from = c(-Inf, sorted[-1])[ends[1]], to = c(sorted[-length(sorted)], Inf)[last - 1],
    size = size, seen = diff(counts[ends]),
    beside = (diff(counts[around]) - diff(counts[ends])) / (diff(sizes[around]) - size)
  )
}

# Making a study draws no random numbers, and a forest or a user's learner might.
built_in_regression <- function(study) {
  if (!is_regression_learner(study$learner)) study$learner <- "additive"
  nuisance_regression(study, NULL)
}

# Scores made elsewhere are completed as outcomes are, about their own regression on the covariates.
completed_scores <- function(study) {
  if (is.null(study$given_scores)) return(NULL)
  regress <- built_in_regression(study)
  apply(study$given_scores, 2, function(scores) {
    fitted <- regress(scores, has_outcome(study))
    fitted + study$response * (scores - fitted)
  })
}

# m + response * (y - m), which has the mean of y if the outcome model m or the response model is
# right (Robins, Rotnitzky and Zhao, 1994). Here m includes what the stratum's other rows show.
completed_outcome <- function(study, fitted) {
  if (is.null(study$response)) return(study$y)
  residual <- residuals_of(study, fitted)
  level <- if (is.null(study$strata)) 0 else stratum_level(study, residual)
  study$y + (study$response - 1) * (residual - level)
}

# What a report says of the rows with no outcome: their number in each arm, and NULL if none.
missing_counts <- function(study) {
  counts <- if (!is.null(study$response)) tabulate(study$treated[!has_outcome(study)] + 1, 2)
  list(no_outcome = counts, unseen_rows = sum(study$unseen), left_out = study$left_out)
}
