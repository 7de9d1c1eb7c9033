# Mistakes in a user's expression to which R would give an answer without a word.

# `x > median(x)` means one thing in training and another on new rows. Evaluating it on the rows at
# each extreme, and on incomplete ones, shows that. An error there is not silent, so it may pass.
check_row_wise <- function(evaluate, data, columns, values, name) {
  ranked <- order(values, na.last = NA, method = "radix")
  size <- min(100, length(ranked) %/% 4)
  incomplete <- which(Reduce(`|`, lapply(.subset(data, columns), is.na), FALSE))
  probes <- list(utils::head(ranked, size), utils::tail(ranked, size), utils::head(incomplete))
  for (rows in Filter(length, probes)) {
    probe <- data[rows, rev(seq_along(data)), drop = FALSE]
    again <- tryCatch(evaluate(probe), error = function(error) values[rows])
    if (!same_values(again, values[rows])) {
      refuse(c(
        "{.code {name}} depends on the other rows, on the order of the columns, or on chance.",
        i = "Compute any mean, quantile or breaks beforehand, and refer to columns by name."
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
  if (any(c("<-", "=") %in% called_names(call))) return(invisible())
  found <- column_comparisons(call, names(types))
  for (name in unique(names(found))) {
    own <- found[names(found) == name]
    if (is_categorical(types[[name]])) {
      check_labels_compared(own, types[[name]], plain_column(data[[name]], name), name, signal)
    }
    lapply(own, check_ranking, types[[name]]$kind, name)
  }
}

# Each comparison of a column with a constant, as list(call, constant), named by the column.
column_comparisons <- function(call, columns) {
  if (!is.call(call)) return(list())
  parts <- Filter(is.language, unname(as.list(call)[-1]))
  found <- do.call(c, lapply(parts, column_comparisons, columns))
  if (!rlang::is_call(call, c("<", "<=", ">", ">=", "==", "!=", "%in%"), n = 2)) return(found)
  for (side in 2:3) {
    name <- intersect(column_read(call[[side]]), columns)
    other <- call[[5 - side]]
    if (length(name) == 1 && all(all.names(other) %in% c("c", "(", "-"))) {
      comparison <- list(call = call, constant = eval(other, baseenv()))
      found <- c(found, stats::setNames(list(comparison), name))
    }
  }
  found
}

# The name in `age`, `data$age` or `data[["age"]]`.
column_read <- function(expr) {
  if (is.symbol(expr)) return(as.character(expr))
  if (rlang::is_call(expr, "$")) return(as.character(expr[[3]]))
  if (rlang::is_call(expr, c("[[", "["))) unlist(Filter(is.character, as.list(expr)))
}

check_ranking <- function(comparison, kind, name) {
  as_text <- (kind == "factor" && is.numeric(comparison$constant)) ||
    (kind == "numeric" && is.character(comparison$constant))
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
