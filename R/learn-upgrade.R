# The version of what a saved policy, tree or borrowed estimate holds. See CONTRIBUTING.md.
fit_format <- 3L

check_format <- function(fit) {
  if (!isTRUE(fit$format <= fit_format)) {
    refuse("This fit was saved by a newer safepolicy (format {fit$format}). Update the package.")
  }
}

# A fit of any released format, as the present one has it. Only policies have changed: format 1 is
# format 2 with no clipped copies in an encoder, and both knew their study by a few sums.
upgrade_fit <- function(fit) {
  check_format(fit)
  if (fit$format == fit_format) return(fit)
  fit$format <- fit_format
  if (!is_policy(fit)) return(fit)
  fit$study$signature <- list(sums = fit$study$signature)
  fit$recorded <- list()
  fit$arguments$regularize <- FALSE
  source <- fit$arguments$baseline$source
  if (!is.null(source)) fit$arguments$baseline$source <- upgrade_fit(source)
  fit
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
