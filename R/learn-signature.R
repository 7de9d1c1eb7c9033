# Recognising the rows that a policy was learned from. The signature has a sketch of the outcome,
# and of a few disjoint groups of covariates that each tell the rows apart, so that a column which
# is later changed or left out does not hide them.

most_key_groups <- 3
most_key_covariates <- 40

# `used` names the rule's covariates, which any study that it is valued on must have.
study_signature <- function(study, used = character()) {
  columns <- lapply(frame_columns(study$x, names(study$x$specs)), as.double)
  profiles <- lapply(columns, column_profile, study)
  outcome <- column_profile(study$y, study)
  scale_of <- function(names) {
    measure <- function(field) vapply(profiles[names], `[[`, numeric(1), field, USE.NAMES = FALSE)
    list(specs = study$x$specs[names], centres = measure("centre"), spreads = measure("spread"))
  }
  signature <- list(rows = study_size(study), outcome_spread = outcome$spread)
  signature$groups <- lapply(key_groups(columns, profiles, used, study), function(names) {
    group <- scale_of(names)
    steps <- key_steps(group$spreads, signature$rows)
    group$sketch <- new_sketch(sample_keys(columns[names], steps, study))
    group$checksum <- rows_checksum(columns[names], group$spreads, outcome$spread, study)
    group
  })
  measured <- measured_covariates(profiles, used, signature$rows)
  if (length(measured) > 1) {
    signature$rough <- scale_of(measured)
    steps <- key_steps(signature$rough$spreads, signature$rows, length(measured))
    signature$rough$sketch <- new_sketch(sample_keys(columns[measured], steps, study))
  }
  if (!outcome$is_grid) {
    steps <- key_steps(outcome$spread, signature$rows)
    signature$outcome <- new_sketch(sample_keys(list(study$y), steps, study))
  }
  signature
}

# The number of distinct values, and their median and interquartile range, both rounded. A serial
# number or a designed grid is the same in every sample, so it identifies no one.
column_profile <- function(values, study) {
  sample <- sample_keys(list(values), 0, study)
  quartiles <- stats::quantile(values[sample$row], 1:3 / 4, na.rm = TRUE, names = FALSE)
  spread <- signif(quartiles[3] - quartiles[1], 2)
  if (!isTRUE(spread > 0)) spread <- 1
  list(
    distinct = length(sample$row) * 2^sample$level, spread = spread,
    centre = round(quartiles[2] / spread) * spread,
    is_grid = all(sample$units == 1) &&
      isTRUE(abs(mean(values) - mean(range(values))) < 1e-12 * spread)
  )
}

# Fine enough that about one row in a hundred has a neighbour in its cell, and so coarse enough that
# a file's rounding moves few rows out of theirs.
key_steps <- function(spreads, rows, columns = 1) spreads / (32 * max(rows, 1000))^(1 / columns)

# A few continuous covariates tell rows apart by their leading digits alone, and so still do after
# rounding or after being standardised again.
measured_covariates <- function(profiles, used, rows) {
  is_measured <- function(profile) !profile$is_grid && profile$distinct > rows / 2
  names <- as.character(names(Filter(is_measured, profiles)))
  utils::head(names[order(!names %in% used)], 4)
}

# Covariates join a group until it tells the rows apart. Coarse rows give one group, which does not.
key_groups <- function(columns, profiles, used, study) {
  profiles <- Filter(function(profile) !profile$is_grid, profiles)
  distinct <- vapply(profiles, `[[`, numeric(1), "distinct")
  ranked <- as.character(names(profiles))[order(!names(profiles) %in% used, -distinct)]
  groups <- list()
  open <- character()
  for (name in utils::head(ranked, most_key_covariates)) {
    open <- c(open, name)
    steps <- key_steps(vapply(profiles[open], `[[`, numeric(1), "spread"), study_size(study))
    if (mean(sample_keys(columns[open], steps, study)$units == 1) < 0.95) next
    groups <- c(groups, list(open))
    open <- character()
    if (length(groups) == most_key_groups) break
  }
  if (length(open) > 0 || length(groups) == 0) c(groups, list(open)) else groups
}

# Equal for the same covariates, arms and outcomes in any order.
rows_checksum <- function(columns, spreads, outcome_spread, study) {
  columns <- c(columns, list(as.double(study$treated), study$y))
  checksum_cpp(columns, c(spreads, 1, outcome_spread) / 1024, study_size(study))
}

# How `study` stands to a policy's training rows:
# * "study": it is those rows, with the same arms and outcomes.
# * "outcomes": it shares rows with them, outcomes included.
# * "units": it shares rows with them, perhaps with another outcome.
# * "none": it shares too few to matter.
# * "unknown": the signature cannot tell.
training_overlap <- function(policy, study) {
  signature <- upgrade_fit(policy)$study$signature
  if (is.null(signature)) return("study") # a refit, which is only used beside its own study
  if (!is.null(signature$sums)) return(overlap_by_sums(signature$sums, complete_rows(study)))
  found <- vapply(signature$groups, group_overlap, character(1), signature, study)
  if ("same" %in% found) return("study")
  if (shares_outcomes(signature, study)) return("outcomes")
  if ("shared" %in% found || shares_rough_rows(signature, study)) return("units")
  if ("new" %in% found) "none" else "unknown"
}

shares_rough_rows <- function(signature, study) {
  rough <- signature[["rough"]]
  columns <- if (!is.null(rough)) key_columns(rough$specs, study)
  if (is.null(columns)) return(FALSE)
  steps <- key_steps(rough$spreads, signature$rows, length(columns))
  compare_sketch(rough$sketch, columns, steps, study, signature$rows) == "shared"
}

group_overlap <- function(group, signature, study) {
  columns <- key_columns(group$specs, study)
  if (is.null(columns)) return("unknown")
  checksum <- rows_checksum(columns, group$spreads, signature$outcome_spread, study)
  if (checksum == group$checksum) return("same")
  steps <- key_steps(group$spreads, signature$rows)
  found <- compare_sketch(group$sketch, columns, steps, study, signature$rows)
  recoded <- unlist(Map(is_recoded, columns, group$specs, group$centres, group$spreads))
  if (found == "new" && any(recoded)) "unknown" else found
}

# NULL if the study's data lacks one of the covariates, or holds it as another kind of column.
key_columns <- function(specs, study) {
  tryCatch(
    {
      x <- suppressWarnings(policy_frame(list(specs = specs), study$x))
      lapply(frame_columns(x, names(specs)), as.double)
    },
    safepolicy_error = function(error) NULL
  )
}

# Under other labels or in other units the same rows would not match, so a mismatch shows nothing.
is_recoded <- function(values, spec, centre, spread) {
  if (is_categorical(spec)) return(!any(values <= length(spec$levels), na.rm = TRUE))
  !isTRUE(abs(stats::median(unique(values), na.rm = TRUE) - centre) <= 4 * spread)
}

shares_outcomes <- function(signature, study) {
  if (is.null(signature[["outcome"]])) return(FALSE)
  steps <- key_steps(signature$outcome_spread, signature$rows)
  compare_sketch(signature$outcome, list(study$y), steps, study, signature$rows) == "shared"
}

learned_on <- function(policy, study) {
  is_fit(policy) && training_overlap(policy, study) == "study"
}

# TRUE if the policy was learned on `study`, and FALSE if the rows are new to it. Anything between
# is refused. `new_outcomes` is NULL where the user has no such argument to set.
is_training_study <- function(policy, study, name, new_outcomes = NULL) {
  overlap <- training_overlap(policy, study)
  if (overlap %in% c("study", "none")) return(overlap == "study")
  if (overlap != "outcomes" && isTRUE(new_outcomes)) return(FALSE)
  refuse_overlap(overlap, policy, name, has_argument = !is.null(new_outcomes))
}

refuse_overlap <- function(overlap, policy, name, has_argument) {
  finding <- switch(overlap,
    outcomes = "{.arg {name}} was learned on some of these rows, which would flatter it.",
    units = c(
      "{.arg {name}} was learned on some or all of these rows, which would flatter it.",
      x = "That holds with another outcome too, if the two are related."
    ),
    unknown = c(
      "It is not known whether {.arg {name}} was learned on some of these rows.",
      x = if (!is.null(upgrade_fit(policy)$study$signature$sums)) {
        "It was saved by an earlier safepolicy, which recognised only a whole study."
      } else {
        "The covariates that the two studies have in common do not tell rows apart."
      }
    )
  )
  declare <- if (has_argument) {
    "set {.code new_outcomes = TRUE}"
  } else {
    "give the rule as a function, such as {.code function(data) predict(fit, data)}"
  }
  refuse(c(
    finding,
    i = if (overlap == "unknown") {
      paste0("If it never saw any of these rows, as in a held-out half, ", declare, ".")
    } else {
      "Use its own study, or only rows that it never saw, or learn it again from this study."
    },
    i = if (has_argument && overlap != "outcomes") {
      "For another outcome of the same rows, give its own study as {.arg learned_from}."
    },
    i = if (overlap == "units") {
      paste0("Only if the outcomes were drawn afresh, as in a simulation, ", declare, ".")
    }
  ))
}

check_can_refit <- function(policy, study, name) {
  searched <- policy$arguments$rules$covariates
  lacking <- if (is.character(searched)) setdiff(searched, names(study$x$specs))
  if (length(lacking) > 0) {
    refuse(c(
      "{.arg {name}} was learned on these rows, so it must be learned again to be valued.",
      x = "That needs {.var {first_few(lacking)}} among the study's covariates."
    ))
  }
  same_cost <- isTRUE(all.equal(policy$study$cost, mean(study$weights * study$cost)))
  if (policy$study$cost_varies && !same_cost) {
    refuse("{.arg {name}} was learned with other costs by row. Cross-validating it needs those.")
  }
}
