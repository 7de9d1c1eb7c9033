# The version of what a saved policy, tree or borrowed estimate holds. See CONTRIBUTING.md.
fit_format <- 3L

check_format <- function(fit) {
  if (!isTRUE(fit$format <= fit_format)) {
    refuse("This fit was saved by a newer safepolicy (format {fit$format}). Update the package.")
  }
}
