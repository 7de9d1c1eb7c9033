# Folds and sample splits. Both deal out whole clusters, arm by arm.

min_rows_per_arm <- 5

# Each row's independent unit (its cluster, or itself), and each unit's first row and main arm.
study_units <- function(study) {
  if (is.null(study$cluster)) {
    return(list(of_row = seq_along(study$y), first = seq_along(study$y), arm = arms_of(study)))
  }
  unit <- match(study$cluster, unique(study$cluster))
  share_treated <- cluster_sums(arms_of(study), unit) / tabulate(unit)
  list(of_row = unit, first = which(!duplicated(unit)), arm = round(share_treated))
}

count_units <- function(study) {
  if (is.null(study$cluster)) study_size(study) else length(unique(study$cluster))
}

# What a report says of the groups that the user gave: NULL where there are none.
group_counts <- function(study) {
  groups <- list(clusters = given_clusters(study), strata = study$strata)
  lapply(groups, function(group) if (!is.null(group)) length(unique(group)))
}

study_folds <- function(study, folds) {
  fold <- if (length(folds) == 1) deal_folds(study, folds) else given_folds(study, folds)
  check_arms_in_folds(study$treated, fold, study$labels)
  fold
}

# The arms deal from opposite ends, which evens out the folds and favours neither label.
deal_folds <- function(study, count) {
  deal_units(study, function(size, arm) {
    rep_len(if (arm == 0) seq_len(count) else rev(seq_len(count)), size)
  })
}

# `groups(size, arm)` gives a group to each of an arm's units, in the order of their lots.
deal_units <- function(study, groups) {
  units <- study_units(study)
  drawn <- order((study$lot %||% draw_lots(study))[units$first])
  group <- integer(length(drawn))
  for (arm in 0:1) {
    members <- drawn[units$arm[drawn] == arm]
    group[members] <- groups(length(members), arm)
  }
  group[units$of_row]
}

given_folds <- function(study, folds) {
  groups <- as_groups(folds, "folds", study$kept)
  if (max(groups) < 3) refuse("{.arg folds} must name 3 or more folds, not {max(groups)}.")
  check_clusters_whole(study, groups, "folds")
  match(folds, sort(unique(folds), method = "radix"))
}

check_clusters_whole <- function(study, groups, name) {
  if (is.null(study$cluster)) return(invisible())
  straddles <- groups != groups[match(study$cluster, study$cluster)]
  if (any(straddles)) {
    units <- if (is.null(study$strata)) "clusters" else "clusters and small strata"
    refuse("{.arg {name}} must keep {units} whole. See {describe_rows(study$kept[straddles])}.")
  }
}

# A row for each arm, and a column for each of `count` groups.
arm_counts <- function(treated, group, count) {
  matrix(tabulate(2 * group - 1 + treated, 2 * count), nrow = 2)
}

# A fold's model needs both arms among the other folds.
check_arms_in_folds <- function(treated, fold, labels) {
  counts <- arm_counts(treated, fold, max(fold))
  for (arm in 0:1) {
    if (sum(counts[arm + 1, ] > 0) < 2) {
      refuse(c(
        "Arm {.val {labels[arm + 1]}} needs at least 2 rows or clusters, in different folds.",
        x = "It has {sum(treated == arm)} row{?s}, in one fold or none."
      ))
    }
  }
}

# Each row's part, 1 to length(shares). `split` is the user's own, or NULL to draw one.
draw_split <- function(study, shares, split = NULL) {
  parts <- if (is.null(split)) deal_parts(study, shares) else given_split(study, shares, split)
  seen <- has_outcome(study)
  counts <- arm_counts(study$treated[seen], parts[seen], length(shares))
  if (min(counts) < min_rows_per_arm) {
    refuse(c(
      "Each of the {length(shares)} parts needs {min_rows_per_arm} rows of each arm.",
      x = "The arms have {rowSums(counts)} rows, and one part has only {min(counts)} of an arm.",
      i = if (is.null(study$cluster)) {
        "Each arm needs at least {ceiling(min_rows_per_arm * sum(shares) / min(shares))} rows."
      } else {
        "A part holds whole clusters, and the study has {count_units(study)} clusters."
      }
    ))
  }
  parts
}

# A part is a run of lots, so it has its share of every fold.
deal_parts <- function(study, shares) {
  deal_units(study, function(size, arm) {
    rep(seq_along(shares), diff(c(0, round(cumsum(shares) / sum(shares) * size))))
  })
}

given_split <- function(study, shares, split) {
  if (length(split) == study$data_rows) split <- split[study$kept]
  if (!is.numeric(split) || length(split) != study_size(study)) {
    refuse_argument("split", sprintf("a numeric vector of length %d", study$data_rows), split)
  }
  bad <- !split %in% seq_along(shares)
  if (any(bad)) {
    refuse("{.arg split} must be 1 to {length(shares)}. See {describe_rows(study$kept[bad])}.")
  }
  check_clusters_whole(study, split, "split")
  as.integer(split)
}
