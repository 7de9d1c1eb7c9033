# The door for historical data: it is read as the study's own rows were.

min_historical_rows <- 10
min_historical_clusters <- 3

is_enough_history <- function(history) {
  study_size(history) >= min_historical_rows && count_units(history) >= min_historical_clusters
}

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
  history <- new_sample(x, y[kept], study$outcome, roles$weights, roles$cluster)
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
  absent <- setdiff(c(study$outcome$expr$columns, covariates), names(data))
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


# The two samples count as independent, so the history must not hold the experiment's own rows.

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

# The historical outcome must mean what the study's does.

read_historical_outcome <- function(study, data) {
  expr <- study$outcome$expr
  # A misspelt label is refused below, so it needs no warning.
  read <- function(rows) {
    suppressWarnings(read_outcome(expr, study$outcome$name, rows), classes = "safepolicy_warning")
  }
  y <- read(data)
  if (is.call(expr$call)) check_row_wise(read, data, expr$columns, y, study$outcome$name)
  for (name in names(study$outcome$labels)) {
    check_outcome_labels(study$outcome$labels[[name]], name, data, function(respelt) {
      identical(read(respelt), y)
    })
  }
  y
}

# `status == "died"` reads any other spelling as a survivor. `is_harmless(data)` says whether the
# outcome stays the same under the study's spellings, as it does after tolower().
check_outcome_labels <- function(known, name, data, is_harmless) {
  values <- as.character(plain_column(data[[name]], name))
  labels <- observed_levels(values)
  twins <- known[match(label_keys(labels, TRUE), label_keys(known, TRUE))]
  misspelt <- !is.na(twins) & !labels %in% known
  at <- match(values, labels[misspelt])
  data[[name]] <- ifelse(is.na(at), values, twins[misspelt][at])
  is_foreign <- length(labels) > 0 && all(is.na(twins))
  if (is_foreign || (any(misspelt) && !is_harmless(data))) {
    refuse(c(
      "{.var {name}} must have the same labels in {.arg historical} as in the study.",
      x = "The history has {.val {utils::head(labels[is_foreign | misspelt], 5)}}.",
      i = "Recode it to the study's spelling: {.val {utils::head(known, 10)}}."
    ))
  }
}

# A constant history has no variance, so it earns much weight. Rare events can give one: the chance
# is the beta-binomial one, from how often the experiment's controls have that value.
check_history_varies <- function(study, y) {
  if (any(y != y[1])) return(invisible())
  same <- study$y[study$treated == 0 & has_outcome(study)] == y[1]
  counts <- c(sum(same), sum(!same)) + 0.5
  if (lbeta(counts[1] + length(y), counts[2]) - lbeta(counts[1], counts[2]) < log(0.001)) {
    caution(c(
      "{.var {study$outcome$name}} is {y[1]} in every historical row.",
      x = "It is something else in {sum(!same)} of the experiment's {length(same)} controls.",
      i = "Check that both samples code the outcome in the same way."
    ))
  }
}
