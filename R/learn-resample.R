# Learning again on parts of a study: the one loop behind values, paths and stability.

# The settings that turn a study into a policy: an exported function's name and its other arguments.
new_learner <- function(name, arguments) {
  stopifnot(rlang::is_string(name), is.list(arguments), rlang::is_named2(arguments))
  list(learner = name, arguments = arguments)
}

# A refit aims at what the fit aimed at, even if the study now values it in another way. A baseline
# that was itself learned on the study is learned again too.
refit <- function(fit, study) {
  fit <- upgrade_fit(fit)
  source <- fit$arguments$baseline$source
  if (!is.null(source)) fit$arguments$baseline <- refit(source, study)
  cost <- if (fit$study$cost_varies) study$cost else fit$study$cost
  study <- with_goal(study, fit$study$sign, cost)
  do.call(fit$learner, c(list(quote(study)), fit$arguments), envir = environment())
}

# Calls learn(part, rows) for each of `folds`, on the rows of the others. With a `share`, it calls
# it as often on a random share of the rows. `...` goes to `learn`, which should return only rules,
# so that memory does not grow with rows times parts.
resample <- function(study, learn, ..., folds = sort(unique(study$fold)), share = NULL) {
  task <- resample_task(study, learn, list(...), folds, share)
  is_random <- !is.null(share) || !is_regression_learner(study$learner)
  run_replicates(length(folds), task, study$learner, is_random)
}

resample_task <- function(study, learn, arguments, folds, share) {
  list(study, learn, arguments, folds, share) # forced, so that no worker is sent the caller's frame
  function(index) {
    if (!is.null(share)) study <- redraw_lots(study)
    rows <- study$fold != folds[index]
    if (!is.null(share)) rows <- deal_parts(study, c(share, 1 - share)) == 1
    rlang::exec(learn, study_rows(study, rows), rows, !!!arguments)
  }
}

# The fit learned again without each fold, so that no row is judged by a policy learned from it.
fold_policies <- function(fit, study) resample(study, refitted_policy, fit)

refitted_policy <- function(part, rows, fit) {
  again <- refit(fit, part)
  if (inherits(again, "safe_policy")) return(with_verdict_of(fit, again, part))
  new_policy(again$rule, again$specs, again$fallback)
}
