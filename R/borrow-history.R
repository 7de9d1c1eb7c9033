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
  role <- function(name) {
    column <- study$role_names[[name]]
    role_values(settings[[name]] %||% if (isTRUE(column %in% names(data))) column, data, name)
  }
  roles <- list(weights = role("weights"), cluster = role("cluster"))
  y <- read_outcome(study$outcome_expr, study$outcome, data, seq_len(nrow(data)))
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
  history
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

# Matches rows on one number that mixes outcome and covariates. Where rows match by chance, the
# treated ones do too.
check_separate_rows <- function(study, history, designs) {
  controls <- study$treated == 0
  if (!all(study$y[controls] %in% history$y)) return(invisible())
  mix <- sqrt(seq_len(ncol(designs[[1]])) + pi)
  keys <- Map(function(y, design) y + drop(design %*% mix), list(study$y, history$y), designs)
  found <- keys[[1]] %in% keys[[2]]
  distinct <- length(unique(keys[[1]][controls]))
  if (all(found[controls]) && mean(found[!controls]) < 0.2 && distinct >= 10) {
    caution(c(
      "Every control of the experiment also appears in {.arg historical}, so it counts twice.",
      i = "Remove those rows from {.arg historical}. Until then the interval is too short."
    ))
  }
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
