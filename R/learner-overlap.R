# A smooth model of the propensity blurs a sharp exclusion, such as "never above 80", and leaves
# part of the excluded group looking as if it had overlap. So such groups are also sought directly.

# IPW scores would carry the whole error of estimated propensities, which no standard error shows.
# The same goes for an estimated chance of an outcome. Nor can they be adjusted for strata.
interval_study <- function(study) {
  needs_models <- is.null(study$propensity) || !is.null(study$strata %||% study$response)
  if (study$scores == "ipw" && needs_models) study$scores <- "dr"
  study
}

# The scores behind an interval or a test.
interval_scores <- function(study) {
  scores <- study_scores(interval_study(study), debias = TRUE)
  scores$overlap <- scores$overlap & both_arms_seen(study)
  scores
}

# A group counts only if it would hold this many rows of the arm at the study's overall rate.
least_missing_rows <- 15

# FALSE for the rows in a group, cut on one covariate, that falls under the floor of overlap.
both_arms_seen <- function(study) {
  seen <- rep(TRUE, study_size(study))
  if (!is.null(study$propensity)) return(seen)
  for (in_arm in list(study$treated, 1 - study$treated)) {
    left <- seq_along(seen)
    repeat {
      group <- left[excluded_group(frame_rows(study$x, left), in_arm[left], mean(in_arm))]
      if (length(group) * mean(in_arm) < least_missing_rows) break
      seen[group] <- FALSE
      left <- setdiff(left, group)
    }
  }
  seen
}

excluded_group <- function(x, in_arm, share) {
  found <- best_rule(threshold_rules(), x, overlap_floor * share - in_arm)
  rule_actions(found$rule, x) == 1
}
