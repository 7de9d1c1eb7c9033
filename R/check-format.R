# The version of what a saved policy, tree or borrowed estimate holds. See CONTRIBUTING.md.
# Format 1 is format 2 with no zooms in an encoder, so it opens unchanged.
fit_format <- 2L

check_format <- function(fit) {
  if (!isTRUE(fit$format <= fit_format)) {
    refuse("This fit was saved by a newer safepolicy (format {fit$format}). Update the package.")
  }
}
