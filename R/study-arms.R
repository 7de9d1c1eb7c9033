# The two arms.

# Returns the labels, c(control, treated), and each row's arm as 0 or 1. Where value labels name the
# arms, the labels carry their "codes".
read_arms <- function(values, name, treated) {
  distinct <- unique(values)
  arm <- match(values, distinct)
  codes <- as.character(utils::head(distinct, max_arms_listed))
  labels <- as.character(named_codes(utils::head(distinct, max_arms_listed), value_labels(values)))
  check_two_arms(labels, tabulate(arm), name)
  if ("abstain" %in% labels) {
    refuse("{.var {name}} has an arm called \"abstain\", which is a policy's own label. Rename it.")
  }
  index <- treated_index(labels, codes, treated, name)
  order <- c(3 - index, index)
  list(
    labels = structure(labels[order], codes = if (!identical(labels, codes)) codes[order]),
    treated = as.double(arm == index)
  )
}

max_arms_listed <- 10

check_two_arms <- function(labels, counts, name) {
  twins <- twin_labels(labels, ignore_case = TRUE)
  if (length(counts) == 2 && length(twins) == 0) return(invisible())
  if (length(counts) > max_arms_listed) {
    many <- format_amount(length(counts))
    refuse(c(
      "The treatment {.var {name}} must have exactly two arms, but has {many} values.",
      i = "Doses and other continuous treatments are not supported. Group the values into two arms."
    ))
  }
  found <- sprintf("\"%s\" (%d row%s)", as_utf8(labels), counts, ifelse(counts == 1, "", "s"))
  advice <- if (length(twins) > 0) {
    "Give each arm one spelling."
  } else if (length(counts) == 1) {
    "A study needs treated and control rows. Was an arm filtered out, or is its outcome missing?"
  } else {
    "Keep the rows of the two arms that you compare."
  }
  refuse(c("The treatment {.var {name}} must have exactly two arms, but has {found}.", i = advice))
}

# An arm's label in a form that does not depend on how a file was written or read.
arm_keys <- function(labels) {
  keys <- label_keys(as.character(labels), ignore_case = TRUE)
  ifelse(keys %in% c("false", "true"), as.integer(keys == "true"), keys)
}

# Whether an arm of one study is the other arm of another. If they share no label, codes decide.
are_arms_reversed <- function(labels, others) {
  if (!any(arm_keys(labels) %in% arm_keys(others))) {
    labels <- attr(labels, "codes") %||% labels
    others <- attr(others, "codes") %||% others
  }
  any(arm_keys(labels) == arm_keys(rev(others)))
}

treated_index <- function(labels, codes, treated, name) {
  if (is.null(treated)) {
    if (setequal(codes, 0:1)) return(match("1", codes))
    if (setequal(labels, c(FALSE, TRUE))) return(match("TRUE", labels))
    refuse("Say with {.arg treated} which arm of {.var {name}} is treated: {.val {labels}}.")
  }
  index <- if (is.atomic(treated) && length(treated) == 1) {
    match(as.character(treated), arm_spelling(structure(labels, codes = codes), treated))
  }
  if (is.null(index) || is.na(index)) {
    refuse("{.arg treated} must be one of {.val {labels}}, not {describe_value(treated)}.")
  }
  index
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
