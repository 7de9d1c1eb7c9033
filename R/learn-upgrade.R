# Opening the fits that earlier releases saved.

# A fit of any released format, as the present one has it. Format 1 is format 2 with no clipped
# copies in an encoder. Both knew their study by a few sums, and wrote rules in another way.
upgrade_fit <- function(fit) {
  check_format(fit)
  if (fit$format == fit_format) return(fit)
  fit$format <- fit_format
  if (inherits(fit, "searched_tree")) fit$rule <- upgrade_rule(fit$rule, identity)
  if (!is_fit(fit)) return(fit)
  fit <- upgrade_policy(fit)
  fit$study$signature <- list(sums = fit$study$signature)
  fit$recorded <- list()
  fit$arguments$regularize <- FALSE
  members <- fit$arguments$rules[["members"]]
  if (!is.null(members)) fit$arguments$rules$members <- lapply(members, upgrade_rule)
  if (!inherits(fit, "safe_policy")) return(fit)
  fit$candidates$rule <- lapply(fit$candidates$rule, upgrade_rule)
  baseline <- upgrade_policy(fit$arguments$baseline)
  if (!is.null(baseline$source)) baseline$source <- upgrade_fit(baseline$source)
  fit$arguments$baseline <- baseline
  fit
}

upgrade_policy <- function(policy) {
  replace(policy, c("rule", "fallback"), lapply(policy[c("rule", "fallback")], upgrade_rule))
}

# A leaf held its probability of treatment, and a condition was called a test.
upgrade_rule <- function(old, as_decision = decision_with) {
  if (is.null(old)) return(NULL)
  rule <- if (is.null(old$test)) {
    leaf(as_decision(old$action))
  } else {
    class(old$test) <- sub("test_(.*)", "\\1_condition", class(old$test))
    branch(old$test, upgrade_rule(old$yes, as_decision), upgrade_rule(old$no, as_decision))
  }
  rule$fallback <- upgrade_rule(old$fallback)
  rule
}

# training_overlap() for a fit of format 1 or 2. Sums recognise a whole study, but never show that
# rows are new. Those of whole numbers can agree by chance, so they need support.
overlap_by_sums <- function(then, study) {
  if (any(then$arms != c(study_size(study), sum(study$treated)))) return("unknown")
  same <- function(a, b) abs(a - b) <= 1e-9 * abs(a)
  numbers <- Filter(is.numeric, frame_columns(study$x, names(study$x$specs)))
  shared <- then$covariates[intersect(names(then$covariates), names(numbers))]
  sums <- vapply(numbers[names(shared)], function(v) sum(v * study$treated, na.rm = TRUE), 0)
  agreeing <- shared[same(shared, sums)]
  by_covariates <- any(agreeing != round(agreeing)) || length(agreeing) >= 3
  supported <- by_covariates || !then$whole_outcome || length(agreeing) == length(shared)
  moments <- unlist(lapply(split(study$y, study$treated), function(y) c(mean(y), stats::var(y))))
  if (supported && all(same(then$outcome, moments))) return("study")
  if (by_covariates && length(agreeing) > length(shared) / 2) "units" else "unknown"
}
