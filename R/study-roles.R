# The columns with a role other than outcome or covariate, and the rows that they leave usable.

# `~ site` is another way to write "site". Longer formulas mean different things in each package.
role_name <- function(value, name) {
  if (!inherits(value, "formula")) return(value)
  if (!is_one_sided(value) || !is.symbol(value[[2]])) {
    refuse_argument(name, "one column, such as `~ site`", value)
  }
  as.character(value[[2]])
}

# A column's name, a vector with a value for each row, or (if `single`) one number for all rows.
role_values <- function(value, data, name, single = FALSE) {
  if (is.null(value)) return(NULL)
  if (rlang::is_string(value)) {
    check_columns(data, value)
    return(plain_column(data[[value]], value))
  }
  if (single && is_number(value)) return(rep(as.double(plain_column(value, name)), nrow(data)))
  if (NROW(value) != nrow(data)) {
    refuse_argument(name, sprintf("a column's name or a vector of length %d", nrow(data)), value)
  }
  plain_column(value, name)
}

# A role's column is no covariate, whether it was given by name or as `data$column`.
role_columns <- function(roles, data) {
  unlist(lapply(roles, function(value) {
    if (rlang::is_string(value)) value else names(data)[vapply(data, identical, logical(1), value)]
  }))
}

# `is_valid` must describe an interval.
check_role <- function(values, name, need, is_valid, row_numbers) {
  if (is.null(values)) return(invisible())
  if (!is.numeric(values)) refuse_argument(name, "numeric", values)
  is_bad <- function(values) !(is.finite(values) & is_valid(values))
  if (any(is_bad(c(min(values), max(values))))) {
    bad <- is_bad(values)
    refuse(c(
      "{.arg {name}} must be {need}.",
      x = "It is {.val {utils::head(unique(values[bad]), 3)}} in {describe_rows(row_numbers[bad])}."
    ))
  }
}

as_groups <- function(values, name, row_numbers) {
  if (is.null(values)) return(NULL)
  if (anyNA(values)) {
    refuse("{.arg {name}} is missing in {describe_rows(row_numbers[is.na(values)])}. Fill it in.")
  }
  match(values, unique(values))
}

usable_rows <- function(data, y, arm, weights, drop_missing) {
  if (all(length(y) > 0, !anyNA(y), !anyNA(arm), is.null(weights))) return(seq_along(y))
  incomplete <- incomplete_rows(data, y, arm, weights)
  if (length(incomplete) > 0 && !drop_missing) {
    refuse(c(
      "The outcome or the treatment is missing in {length(incomplete)} row{?s}.",
      x = "See {describe_rows(incomplete)}.",
      i = "If they are missing at random, set {.code drop_missing = TRUE}."
    ))
  }
  kept <- which(!is.na(y) & !is.na(arm) & !is_weightless(weights))
  if (length(kept) == 0) refuse("{.arg data} has no row with an outcome, an arm and a weight.")
  kept
}

# The rows that lack an outcome or an arm, other than those that are empty or have no weight.
incomplete_rows <- function(data, y, arm, weights) {
  rows <- which((is.na(y) | is.na(arm)) & !is_weightless(weights))
  setdiff(rows, empty_rows(data, rows))
}

is_weightless <- function(weights) if (is.numeric(weights)) weights %in% 0 else FALSE

empty_rows <- function(data, candidates) {
  for (column in data) {
    if (!is.null(dim(column))) next
    values <- take_values(column, candidates)
    if (is_plain_type(values)) values <- plain_column(values, "")
    candidates <- candidates[is.na(values)]
  }
  candidates
}

read_roles <- function(roles, row_numbers) {
  check_role(
    roles$propensity, "propensity", "strictly between 0 and 1 (0.5 for 50%)",
    function(probability) probability > 1 / max_scale & probability < 1, row_numbers
  )
  check_role(roles$weights, "weights", "zero or more", function(w) w >= 0, row_numbers)
  check_role(
    roles$cost, "cost", paste("finite, and at most", max_scale, "in size"),
    function(cost) abs(cost) <= max_scale, row_numbers
  )
  if (!is.null(roles$weights)) check_weights_spread(roles$weights, row_numbers)
  weights <- as.double(roles$weights %||% rep(1, length(row_numbers)))
  list(
    propensity = as.vector(roles$propensity), weights = weights / mean(weights),
    cluster = as_groups(roles$cluster, "cluster", row_numbers),
    cost = as.double(roles$cost %||% numeric(length(row_numbers)))
  )
}

# A part or a fold would hold just one row that counts, and one row has no standard error.
check_weights_spread <- function(weights, row_numbers) {
  counted <- which(weights > 1e-9 * max(weights))
  if (length(counted) <= min(10, length(weights) / 2)) {
    refuse(c(
      "{.arg weights} leaves only {describe_rows(row_numbers[counted])} with any real weight.",
      i = "The others are a billion times smaller. Check for a code that stands for a missing one."
    ))
  }
}
