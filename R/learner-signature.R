# Recognising the study that a policy was learned on, from sums that no order of the rows changes.

study_signature <- function(study) {
  numbers <- Filter(is.numeric, frame_columns(study$x, names(study$x$specs)))
  moments <- function(y) c(mean(y), stats::var(y))
  list(
    arms = c(study_size(study), sum(study$treated)),
    outcome = c(moments(study$y[study$treated == 0]), moments(study$y[study$treated == 1])),
    whole_outcome = all(study$y == round(study$y)),
    covariates = vapply(numbers, function(v) sum(v * study$treated, na.rm = TRUE), numeric(1))
  )
}

# "study" if these are the policy's training rows, "units" if they are those units with other
# outcomes, and otherwise "none". Sums of whole numbers can agree by chance, so they need support.
training_overlap <- function(policy, study) {
  then <- policy$study$signature
  if (any(then$arms != c(study_size(study), sum(study$treated)))) return("none")
  now <- study_signature(study)
  same <- function(a, b) abs(a - b) <= 1e-9 * abs(a)
  shared <- then$covariates[intersect(names(then$covariates), names(now$covariates))]
  agreeing <- shared[same(shared, now$covariates[names(shared)])]
  by_covariates <- any(agreeing != round(agreeing)) || length(agreeing) >= 3
  supported <- by_covariates || !then$whole_outcome || length(agreeing) == length(shared)
  if (supported && all(same(then$outcome, now$outcome))) return("study")
  if (by_covariates && length(agreeing) > length(shared) / 2) "units" else "none"
}

learned_on <- function(policy, study) {
  is_policy(policy) && training_overlap(policy, study) == "study"
}

# A refit aims at what the policy aimed at, even if the study now values it in another way.
with_goal_of <- function(policy, study) {
  study$sign <- policy$study$sign
  if (!policy$study$cost_varies) study$cost[] <- policy$study$cost
  study
}

check_can_value <- function(policy, study, name, new_outcomes) {
  overlap <- training_overlap(policy, study)
  if (overlap == "units" && !new_outcomes) {
    refuse(c(
      "{.arg {name}} was learned on these rows with another outcome, which would flatter it.",
      i = "Value it on its own study or on other rows, or learn it again from this study.",
      i = "If these outcomes are independent of its own, set {.code new_outcomes = TRUE}."
    ))
  }
  same_cost <- isTRUE(all.equal(policy$study$cost, mean(study$weights * study$cost)))
  if (overlap == "study" && policy$study$cost_varies && !same_cost) {
    refuse("{.arg {name}} was learned with other costs by row. Cross-validating it needs those.")
  }
}
