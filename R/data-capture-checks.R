# Mistakes in a user's expression to which R would give an answer without a word.

# `x > median(x)` means one thing in training and another on new rows. Evaluating it on the rows at
# each extreme, on incomplete ones and on single ones shows that.
check_row_wise <- function(evaluate, data, columns, values, name) {
  ranked <- order(values, na.last = NA, method = "radix")
  size <- min(100, length(ranked) %/% 4)
  ends <- list(utils::head(ranked, size), utils::tail(ranked, size))
  probes <- c(ends, list(utils::head(which(has_missing(data, columns)))), single_rows(ranked))
  check_probes(evaluate, data[rev(seq_along(data))], values, name, probes)
}

# New rows can show what training's did not: one date with no time makes as.POSIXct() drop them all.
check_rows_alone <- function(evaluate, data, values, name) {
  if (nrow(data) > 1) check_probes(evaluate, data, values, name, single_rows(seq_len(nrow(data))))
}

single_rows <- function(rows) as.list(unique(rows[ceiling(length(rows) * c(1e-9, 0.5, 1))]))

has_missing <- function(data, columns) {
  columns <- Filter(is_plain_type, .subset(data, columns))
  Reduce(`|`, lapply(Map(plain_column, columns, names(columns)), is.na), FALSE)
}

# An error on a few rows is not silent, so it may pass.
check_probes <- function(evaluate, data, values, name, probes) {
  for (rows in Filter(length, probes)) {
    expected <- values[rows]
    probe <- take_rows(data, rows)
    again <- tryCatch(suppressWarnings(evaluate(probe)), error = function(error) expected)
    if (!same_values(again, expected)) {
      refuse(c(
        "{.code {name}} depends on the other rows, on the order of the columns, or on chance.",
        i = "Compute any mean, quantile or breaks beforehand, and refer to columns by name.",
        i = "State the format of any date that it reads from text or writes as text."
      ))
    }
  }
}

# ifelse() gives logicals when every value is missing, so types may differ.
same_values <- function(a, b) {
  both <- c(as.vector(a), as.vector(b))
  length(a) == length(b) && isTRUE(all.equal(both[seq_along(a)], both[-seq_along(a)]))
}

# `dose > 5` ranks text by the alphabet, and `sex == "male"` is FALSE for "Male". `signal` is
# refuse() in training, and caution() on new rows, which a few odd labels should not stop.
check_comparisons <- function(call, types, data, signal) {
  # After an assignment, a name may no longer mean its column.
  if (any(c("<-", "=") %in% all.names(call))) return(invisible())
  found <- column_comparisons(call, names(types))
  for (name in unique(names(found))) {
    own <- found[names(found) == name]
    if (is_categorical(types[[name]])) {
      check_labels_compared(own, types[[name]], plain_column(data[[name]], name), name, signal)
    }
    lapply(own, check_text_and_number, types[[name]], name)
  }
}

comparison_operators <- c("<", "<=", ">", ">=", "==", "!=", "%in%")

# Each comparison of a column with a constant, as list(call, constant), named by the column.
column_comparisons <- function(expr, columns) {
  is_comparison <- function(part) {
    is.call(part) && length(part) == 3 && symbol_names(list(part[[1]])) %in% comparison_operators
  }
  found <- list()
  for (call in Filter(is_comparison, expression_parts(expr))) {
    for (side in 2:3) {
      name <- intersect(column_read(call[[side]]), columns)
      constant <- if (length(name) == 1) literal_value(call[[5 - side]])
      if (is.null(constant)) next
      found <- c(found, stats::setNames(list(list(call = call, constant = constant)), name))
    }
  }
  found
}

literal_value <- function(expr) {
  if (all(all.names(expr) %in% c("c", "(", "-"))) eval(expr, baseenv())
}

# The name in `age`, `data$age` or `data[["age"]]`.
column_read <- function(expr) {
  if (is.symbol(expr)) return(as.character(expr))
  if (rlang::is_call(expr, "$")) return(as.character(expr[[3]]))
  if (rlang::is_call(expr, c("[[", "["))) unlist(Filter(is.character, as.list(expr)))
}

check_text_and_number <- function(comparison, type, name) {
  constant <- comparison$constant
  is_word <- type$kind == "numeric" && is.character(constant) &&
    anyNA(label_numbers(constant[!is.na(constant)]))
  if (is_word) {
    labels <- names(type$labels)
    refuse(c(
      "{.code {deparse1(comparison$call)}} compares text with a number, which it cannot equal.",
      i = if (!is.null(labels)) "The labels of {.var {name}} are {.val {first_few(labels)}}.",
      i = if (!is.null(labels)) "A function reads them with {.fn haven::as_factor}."
    ))
  }
  as_text <- (type$kind == "factor" && is.numeric(constant)) ||
    (type$kind == "numeric" && is.character(constant))
  if (as_text && rlang::is_call(comparison$call, c("<", "<=", ">", ">="))) {
    refuse(c(
      "{.code {deparse1(comparison$call)}} compares text with a number, by the alphabet.",
      i = "Make both {.var {name}} and the cut-off numbers."
    ))
  }
}

check_labels_compared <- function(comparisons, type, values, name, signal) {
  asked <- unlist(Filter(is.character, lapply(comparisons, `[[`, "constant")))
  if (length(asked) == 0) return(invisible())
  # A factor's own levels are distinct on purpose.
  declared <- if (all(asked %in% type$levels)) type$levels
  near <- near_labels(setdiff(as.character(unique(values)), declared), asked)
  if (length(near) > 0) {
    signal(c(
      "{.var {name}} is compared with {.val {first_few(unique(asked))}}.",
      x = "{.val {first_few(near)}} will not match.",
      i = "Give each category one spelling. If they really differ, make {.var {name}} a factor."
    ))
  }
}
