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
    role <- role_name(settings[[name]], name) %||% inherited_role(study, data, name)
    if (!isFALSE(role)) role_values(role, data, name)
  })
  y <- read_historical_outcome(study, data)
  kept <- usable_rows(data, y, numeric(length(y)), roles$weights, settings$drop_missing)
  check_only_controls(study, data, kept)
  roles <- read_roles(lapply(roles, `[`, kept), kept)
  x <- prediction_frame(study$x$specs, data)
  if (length(kept) < length(y)) x <- frame_rows(x, kept)
  history <- list(x = x, y = y[kept], weights = roles$weights, cluster = roles$cluster)
  check_history_size(history)
  check_scale(history$y, "The historical outcome")
  check_history_varies(study, history$y)
  history
}

check_history_size <- function(history) {
  if (study_size(history) < min_historical_rows) {
    refuse("{.arg historical} needs at least {min_historical_rows} rows, not {length(history$y)}.")
  }
  if (!is_enough_history(history)) {
    refuse(c(
      "{.arg historical} needs {min_historical_clusters} clusters or more.",
      x = "Its {study_size(history)} rows are in {count_units(history)} cluster{?s}.",
      i = "With fewer, the variation between clusters cannot be estimated."
    ))
  }
}

# The history's column for a role that the study has. A vector that was no column has no name.
inherited_role <- function(study, data, name) {
  columns <- study$role_names[[name]]
  if (is.null(columns)) return(NULL)
  shared <- intersect(columns, names(data))
  if (length(shared) == 1) return(shared)
  finding <- if (length(columns) > 0 && length(shared) == 0) {
    "{.arg historical} lacks {.var {columns}}, which is the study's {.arg {name}}."
  } else {
    "The study's {.arg {name}} matches no single column, so the history's is not known."
  }
  refuse(c(
    finding,
    i = "Give the history's own as {.arg {name}}, or set {.code {name} = FALSE} if it has none."
  ))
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
  arm <- by_label(role_values(study$treatment, data, "treatment"), study$labels)[kept]
  labels <- unique(arm)
  control <- arm_spelling(study$labels, labels)[1]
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
    x = frame_rows(history$x, rows), y = history$y[rows], treated = 0 * weights,
    weights = weights / mean(weights),
    cluster = if (!is.null(history$cluster)) renumber(history$cluster[rows])
  )
}
