# The door for historical data: it is read as the study's own rows were.

min_historical_rows <- 10
min_historical_clusters <- 3

is_enough_history <- function(history) {
  study_size(history) >= min_historical_rows && count_units(history) >= min_historical_clusters
}

# A study-like list of control rows: x, y, weights and cluster.
read_history <- function(study, historical, settings) {
  data <- as_plain_data(historical)
  check_history_columns(study, data)
  roles <- lapply(c(weights = "weights", cluster = "cluster"), function(name) {
    role_values(settings[[name]] %||% inherited_role(study, data, name), data, name)
  })
  y <- read_historical_outcome(study, data)
  kept <- usable_rows(data, y, numeric(length(y)), roles$weights, settings$drop_missing)
  check_only_controls(study, data, kept)
  roles <- read_roles(lapply(roles, `[`, kept), kept)
  x <- prediction_frame(study$x$specs, data)
  if (length(kept) < length(y)) x <- frame_rows(x, kept)
  history <- list(x = x, y = y[kept], weights = roles$weights, cluster = roles$cluster)
  if (!is_enough_history(history)) {
    refuse(c(
      "{.arg historical} needs at least {min_historical_rows} rows.",
      x = "It has {study_size(history)}, in {count_units(history)} cluster{?s}.",
      i = "If they are clustered, it needs {min_historical_clusters} clusters or more."
    ))
  }
  check_history_varies(study, history$y)
  history
}

# The history's column for a role that the study has. A vector that was no column has no name.
inherited_role <- function(study, data, name) {
  columns <- study$role_names[[name]]
  shared <- intersect(columns, names(data))
  if (length(shared) == 1) return(shared)
  if (length(shared) > 1 || identical(columns, character())) {
    caution(c(
      "The study's {.arg {name}} matches no single column, so the history is read without it.",
      i = "Give the history's own as {.arg {name}}, or name a column in {.fn policy_study}."
    ))
  }
  NULL
}

check_history_columns <- function(study, data) {
  if (nrow(data) == 0) refuse("{.arg historical} has no rows.")
  covariates <- unlist(lapply(study$x$specs, function(spec) spec$expr$columns))
  absent <- setdiff(c(study$outcome_expr$columns, covariates), names(data))
  if (length(absent) > 0) {
    refuse(c(
      "{.arg historical} lacks the column{?s} {.var {absent}}.",
      i = "It needs the study's outcome and covariates. Add what it lacks, or change the formula."
    ))
  }
}

# The treatment column is optional. If it is there, it must name no arm but the control.
check_only_controls <- function(study, data, kept) {
  if (!study$treatment %in% names(data)) return(invisible())
  arm <- role_values(study$treatment, data, "treatment")[kept]
  labels <- unique(arm)
  control <- study$labels[1]
  spellings <- Find(function(both) control %in% both, list(c("0", "FALSE"), c("1", "TRUE")))
  others <- labels[!as.character(labels) %in% c(control, spellings, NA)]
  if (length(others) > 0) {
    refuse(c(
      "{.arg historical} must hold only controls: {.var {study$treatment}} = {.val {control}}.",
      x = "It is {.val {utils::head(others, 3)}} in {describe_rows(kept[arm %in% others])}.",
      i = "Remove the treated rows. If all are controls under another label, drop the column."
    ))
  }
}

history_rows <- function(history, rows) {
  weights <- history$weights[rows]
  list(
    x = frame_rows(history$x, rows), y = history$y[rows], weights = weights / mean(weights),
    cluster = if (!is.null(history$cluster)) renumber(history$cluster[rows])
  )
}

# Matches rows on one number that mixes outcome and covariates.
check_separate_rows <- function(study, history, features) {
  if (sum(study$y %in% history$y) < 3) return(invisible())
  mix <- sqrt(seq_along(features[[1]]$centre) + pi)
  keys <- Map(`+`, list(study$y, history$y), lapply(features, feature_index_cpp, mix))
  for (arm in 0:1) {
    copies <- count_copies(keys[[1]][study$treated == arm], keys[[2]])
    if (copies == 0) next
    refuse(c(
      "{.arg historical} holds the experiment's own rows, which would count twice.",
      x = "{copies} rows of the arm {.val {study$labels[arm + 1]}} are in it, value for value.",
      i = "Remove the experiment's rows from {.arg historical}."
    ))
  }
}

# The rows that two samples share, or 0 if they are few or chance explains them. Take the keys that
# occur just twice. Chance pairs rows within a sample too, so a known part of its pairs straddle the
# samples. If there are such pairs that part is tripled, as the samples may differ, up to a half.
count_copies <- function(own, old) {
  keys <- c(own, old)
  first <- match(keys, keys)
  is_pair <- tabulate(first, length(keys)) == 2
  copies <- sum(is_pair & tabulate(first[seq_along(own)], length(keys)) == 1)
  part <- length(own) / length(keys)
  slack <- if (sum(is_pair) > copies) 3 else 1
  straddle <- min(0.5, slack * 2 * part * (1 - part))
  by_chance <- stats::pbinom(copies - 1, sum(is_pair), straddle, lower.tail = FALSE)
  if (by_chance < 1e-4 && copies >= 0.05 * min(length(own), length(old))) copies else 0
}

# A policy ignores what both scores of a row share, but a comparison with the history does not.
check_control_scores <- function(study) {
  if (study$scores != "given") return(invisible())
  scores <- mean_with_error(study$given_scores[, 1], study$weights, study$cluster)
  seen <- stats::weighted.mean(study$y, study$weights * (study$treated == 0))
  is_far <- abs(scores$estimate - seen) > stats::sd(study$y) + 4 * scores$std.error
  if (is_far || scores$std.error == 0) {
    refuse(c(
      "To borrow, the control column of {.arg scores} must estimate the control outcome.",
      x = "It averages {signif(scores$estimate, 3)}, and the controls average {signif(seen, 3)}.",
      i = "Pass uncentred scores, or only the effect scores as one vector."
    ))
  }
}
