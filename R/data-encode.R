# Turns the covariates of a frame into the numeric matrix, with no NA, that learners take.

# An encoder has one plain list for each covariate, sorted by name so that column order is moot.
new_encoder <- function(x, names = base::names(x$specs)) {
  lapply(x$specs[sort(as.character(names), method = "radix")], function(spec) {
    coding <- if (is_categorical(spec)) level_coding else number_coding
    coding(frame_column(x, spec$name), spec)
  })
}

# The additive learner also gets copies of a number, each clipped to a dense range of its values, so
# that far values, such as codes, hide nothing. Saved fits hold these ranges as `zooms`.
nuisance_encoder <- function(x, learner, names = base::names(x$specs)) {
  encoder <- new_encoder(x, names)
  if (!identical(learner, "additive")) return(encoder)
  Map(function(coding, name) {
    zooms <- if (is.null(coding$table)) dense_ranges_cpp(frame_column(x, name))
    if (length(zooms) == 0) return(coding)
    coding$labels <- c(coding$labels, sprintf("%s (clipped %d)", name, seq_along(zooms)))
    c(coding, list(zooms = zooms))
  }, encoder, base::names(encoder))
}

# For each encoded column, the column of which it is a clipped copy, or else itself.
column_sources <- function(encoder) {
  steps_back <- unlist(use.names = FALSE, lapply(encoder, function(coding) {
    place <- seq_along(coding$labels)
    (place - 1L) * (rev(place) <= length(coding$zooms))
  }))
  seq_along(steps_back) - steps_back
}

encode <- function(encoder, x) {
  labels <- lapply(encoder, `[[`, "labels")
  owner <- rep(seq_along(labels), lengths(labels))
  labels <- make.unique(as.character(unlist(labels, use.names = FALSE)))
  values <- matrix(0, frame_size(x), length(labels), dimnames = list(NULL, labels))
  for (index in unique(owner)) {
    column <- frame_column(x, names(encoder)[index])
    values[, owner == index] <- encode_column(encoder[[index]], column)
  }
  values
}

# Missing numbers become `fill`. If training had some, a second column marks them.
number_coding <- function(column, spec) {
  if (!anyNA(column)) return(list(labels = spec$name, fill = mean(column), marked = FALSE))
  seen <- column[!is.na(column)]
  # The lower median resists outliers and keeps an indicator two-valued.
  fill <- if (length(seen) > 0) stats::quantile(seen, 0.5, type = 1, names = FALSE) else 0
  list(labels = paste0(spec$name, c("", "_missing")), fill = fill, marked = TRUE)
}

# `table` has a row for each of `levels`, one for NA, and one for a level that training never saw.
level_coding <- function(column, spec) {
  counts <- tabulate(column, nlevels(column))
  levels <- levels(column)[counts > 0]
  counts <- c(counts[counts > 0], length(column) - sum(counts))
  codes <- seq_along(levels)
  # No level is the reference, so a penalty treats all alike. Ordered levels get steps instead.
  stepped <- spec$kind == "ordered" || length(levels) <= 2
  coded <- if (stepped) codes[-1] else codes
  table <- rbind(outer(codes, coded, if (stepped) `>=` else `==`), numeric(length(coded)))
  labels <- sprintf("%s_%s", spec$name, levels[coded])
  marked <- anyNA(column)
  if (marked) {
    table <- cbind(table, c(numeric(length(levels)), 1))
    labels <- c(labels, paste0(spec$name, "_missing"))
  }
  average <- colSums(table * counts) / sum(counts)
  if (!marked) table[nrow(table), ] <- average
  list(labels = labels, levels = levels, table = rbind(table, average, deparse.level = 0))
}

encode_column <- function(coding, column) {
  if (!is.null(coding$table)) {
    known <- length(coding$levels)
    rows <- match(levels(column), coding$levels, nomatch = known + 2L)[column]
    rows[is.na(rows)] <- known + 1L
    return(coding$table[rows, ])
  }
  if (length(coding$labels) == 1 && !anyNA(column)) return(column)
  missing <- is.na(column)
  column[missing] <- coding$fill
  clipped <- lapply(coding$zooms, function(ends) pmin.int(pmax.int(column, ends[1]), ends[2]))
  unlist(c(list(column, if (coding$marked) missing), clipped), use.names = FALSE)
}
