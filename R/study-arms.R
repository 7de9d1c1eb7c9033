# The two arms, and whether a known propensity fits them.

# Returns the labels, c(control, treated), and each row's arm as 0 or 1.
read_arms <- function(values, name, treated) {
  distinct <- unique(values)
  arm <- match(values, distinct)
  labels <- as.character(utils::head(distinct, 10))
  if (length(labels) != 2 || length(twin_labels(labels, ignore_case = TRUE)) > 0) {
    found <- sprintf("\"%s\" (%d rows)", as_utf8(labels), tabulate(arm, length(labels)))
    refuse(c(
      "The treatment {.var {name}} must have exactly two arms, but has {found}.",
      i = "Give each arm one spelling, and keep the rows of the two arms that you compare."
    ))
  }
  if ("abstain" %in% labels) {
    refuse("{.var {name}} has an arm called \"abstain\", which is a policy's own label. Rename it.")
  }
  index <- treated_index(labels, treated, name)
  list(labels = labels[c(3 - index, index)], treated = as.double(arm == index))
}

# An arm's label in a form that does not depend on how a file was written or read.
arm_keys <- function(labels) {
  keys <- label_keys(as.character(labels), ignore_case = TRUE)
  ifelse(keys %in% c("false", "true"), as.integer(keys == "true"), keys)
}

treated_index <- function(labels, treated, name) {
  if (is.null(treated)) {
    if (setequal(labels, 0:1)) return(match("1", labels))
    if (setequal(labels, c(FALSE, TRUE))) return(match("TRUE", labels))
    refuse("Say with {.arg treated} which arm of {.var {name}} is treated: {.val {labels}}.")
  }
  index <- if (is.atomic(treated) && length(treated) == 1) match(as.character(treated), labels)
  if (is.null(index) || is.na(index)) {
    refuse("{.arg treated} must be one of {.val {labels}}, not {describe_value(treated)}.")
  }
  index
}

# Refuses a propensity under which the arms seen have a chance of about one in a million: either
# the share treated is far off, or the other arm's propensity explains the arms far better.
# Rows of one cluster count as if they were assigned together.
check_propensity_fits <- function(study) {
  chance <- study$propensity
  if (is.null(chance)) return(invisible())
  excess <- study$weights * (study$treated - chance)
  spread <- cluster_sums(study$weights * sqrt(chance * (1 - chance)), study$cluster)
  far_off <- abs(sum(excess)) > 5 * sqrt(sum(spread^2)) && abs(mean(excess)) > 0.02
  log_ratio <- (1 - 2 * study$treated) * stats::qlogis(chance)
  sizes <- cluster_sums(rep(1, length(chance)), study$cluster)
  if (far_off || sum(cluster_sums(log_ratio, study$cluster) / sizes) > log(1e6)) {
    given <- signif(mean(study$weights * chance), 2)
    seen <- signif(mean(study$weights * study$treated), 2)
    refuse(c(
      "{.arg propensity} does not fit the arms: it averages {given}; the share treated is {seen}.",
      i = "It must be each row's chance of {.val {study$labels[2]}}. Is it the other arm's?"
    ))
  }
}

# `.` picks up the column from which a 0/1 treatment was coded. With estimated propensities that
# shows as a lack of overlap; with known ones nothing else would show it.
check_arm_not_copied <- function(study) {
  if (is.null(study$propensity) || !is.null(study$given_scores) || count_units(study) < 30) {
    return(invisible())
  }
  first <- c(which.min(study$treated), which.max(study$treated))
  copies <- names(Filter(function(column) {
    codes <- .subset(column, first)
    follows <- function(rows) identical(.subset(column, rows), codes[study$treated[rows] + 1])
    isTRUE(codes[1] != codes[2]) && follows(1:30) && follows(seq_along(column))
  }, study$x$columns))
  if (length(copies) > 0) {
    refuse("{.var {copies}} {?is/are} the treatment under other labels. Leave {?it/them} out.")
  }
}
