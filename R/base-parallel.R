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

# Runs fun(1), ..., fun(count) on the current future plan. Each call has its own random stream,
# so the list that comes back is the same on any plan. `users_code` is what `fun` calls that a user
# may have written, such as a learner. Unless `is_random`, the user's stream is left alone.
run_replicates <- function(count, fun, users_code = NULL, is_random = TRUE) {
  # future's own limit would refuse a large study, even on the sequential plan.
  rlang::local_options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  needs <- workspace_needs(users_code)
  threads <- if (future::nbrOfWorkers() > 1) default_threads(unset = 1L) else default_threads()
  with_default_progress({
    task <- replicate_task(fun, progressr::progressor(steps = count), threads)
    future.apply::future_lapply(seq_len(count), task,
      future.seed = if (is_random) TRUE, future.globals = needs$globals,
      future.packages = needs$packages
    )
  })
}

# A worker has its own options. Unless the user says otherwise, it leaves the other cores to others.
replicate_task <- function(fun, tick, threads) {
  list(fun, tick, threads) # forced, so that a worker is not sent the caller's frame
  function(index) {
    rlang::local_options(safepolicy.threads = threads)
    result <- fun(index)
    tick()
    result
  }
}

# The workspace objects and the packages that a user's function names. Left to itself, future would
# also put our own variables in a worker's workspace, in place of any of the same name.
workspace_needs <- function(code) {
  if (!is.function(code) || inherits(future::plan(), "sequential")) return(list(globals = FALSE))
  holder <- list2env(list(.users_code = code), parent = baseenv())
  found <- future::getGlobalsAndPackages(quote(.users_code()), holder)
  names <- intersect(names(found$globals), names(globalenv()))
  globals <- if (length(names) > 0) mget(names, globalenv()) else FALSE
  list(globals = globals, packages = found$packages)
}

# progressr leaves the display to the user. One who has chosen none still gets a bar at the console.
with_default_progress <- function(code) {
  if (!rlang::is_interactive() || progressr::handlers(global = NA)) return(code)
  bar <- progressr::handler_cli(show_after = 2)
  progressr::with_progress(code, progressr::handlers(default = bar))
}
