# Runs fun(1), ..., fun(count) on the current future plan. Each call has its own random stream,
# so the list that comes back is the same on any plan.
run_replicates <- function(count, fun) {
  force(fun)
  # future's own limit would refuse a large study, even on the sequential plan.
  rlang::local_options(future.globals.maxSize = getOption("future.globals.maxSize", Inf))
  progressr::with_progress(handlers = progressr::handler_cli(show_after = 2), {
    tick <- progressr::progressor(steps = count)
    future.apply::future_lapply(seq_len(count), ticking(fun, tick), future.seed = TRUE)
  })
}

ticking <- function(fun, tick) {
  force(fun)
  force(tick)
  function(index) {
    on.exit(tick())
    fun(index)
  }
}

# A worker has none of the workspace, so a user's learner takes along the objects that it names.
portable_study <- function(study) {
  if (!inherits(future::plan(), "sequential")) study$learner <- self_contained(study$learner, Inf)
  study
}
