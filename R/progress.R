# Returns a function(done) that shows the share done, or only the time spent where that is zero.
# Nothing shows in a script, or in the first second or two, and the bar goes when `frame` ends.
progress_reporter <- function(label, frame = parent.frame()) {
  force(frame)
  bar <- NULL
  function(done) {
    if (!rlang::is_interactive()) return(invisible())
    bar <<- bar %||% cli::cli_progress_bar(
      label,
      total = 1000, .envir = frame, current = FALSE,
      format = paste(
        "{cli::pb_spin} {cli::pb_name}{cli::pb_elapsed}",
        # pb_bar is drawn only if it is the whole value of its braces.
        "{if (cli::pb_current > 0) cli::pb_bar else ''}",
        "{if (cli::pb_current > 0) cli::pb_percent else ''}"
      )
    )
    cli::cli_progress_update(id = bar, set = min(floor(1000 * done), 999), .envir = frame)
  }
}

search_progress <- function(frame = parent.frame()) progress_reporter("Searching rules", frame)
