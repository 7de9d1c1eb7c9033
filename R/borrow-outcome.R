# The historical outcome must mean what the study's does.

read_historical_outcome <- function(study, data) {
  expr <- study$outcome_expr
  # A misspelt label is refused below, so it needs no warning.
  read <- function(rows) {
    suppressWarnings(read_outcome(expr, study$outcome, rows), classes = "safepolicy_warning")
  }
  y <- read(data)
  if (is.call(expr$call)) check_row_wise(read, data, expr$columns, y, study$outcome)
  for (name in names(study$outcome_labels)) {
    check_outcome_labels(study$outcome_labels[[name]], name, data, function(respelt) {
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
      "{.var {study$outcome}} is {y[1]} in every historical row.",
      x = "It is something else in {sum(!same)} of the experiment's {length(same)} controls.",
      i = "Check that both samples code the outcome in the same way."
    ))
  }
}
