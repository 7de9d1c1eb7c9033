# A built-in regression's prediction as one SQL expression. Every piece of the model is a broken
# line in one encoded column: list(column, knots, values), constant beyond its knots.

# `columns` names each covariate's SQL expression: text for a factor, otherwise the number that the
# frame holds. `quote` turns labels into SQL literals. Only a logistic model needs a function, EXP.
nuisance_sql <- function(model, encoder, columns, quote) {
  if (model$kind != "regression") {
    refuse(c(
      "A model from a forest or from your own {.arg learner} cannot be written as SQL.",
      i = "Fit again with {.code learner = \"additive\"} or {.code \"linear\"}."
    ))
  }
  fit <- model$fit
  owner <- rep(names(encoder), lengths(lapply(encoder, `[[`, "labels")))
  sum_sql <- function(pieces) {
    name <- owner[pieces[[1]]$column]
    covariate_sql(pieces, match(name, owner) - 1, encoder[[name]], columns[[name]], quote)
  }
  pieces <- additive_pieces(fit)
  main <- vapply(split(pieces, match(owner, owner)[piece_columns(pieces)]), sum_sql, "")
  products <- vapply(fit$products, function(term) {
    factors <- lapply(term[c("first", "second")], function(ramp) list(ramp_piece(ramp, fit)))
    paste(c(model_number(term$coefficient), vapply(factors, sum_sql, "")), collapse = " * ")
  }, "")
  link <- paste(c(model_number(fit$intercept), main, products), collapse = " + ")
  template <- if (fit$logistic) "(%s + %s / (1 + EXP(-(%s))))" else "(%s + %s * (%s))"
  sprintf(template, model_number(fit$offset), model_number(fit$span), link)
}

piece_columns <- function(pieces) vapply(pieces, `[[`, 0, "column")

additive_pieces <- function(fit) {
  lines <- lapply(which(fit$slopes != 0), function(column) {
    scaling <- fit$scalings[[column]]
    knots <- c(scaling$lower, scaling$upper)
    values <- fit$slopes[column] * (knots - scaling$centre) * scaling$factor
    list(column = column, knots = knots, values = values)
  })
  c(lines, lapply(fit$curves, in_own_units, fit))
}

ramp_piece <- function(ramp, fit) {
  knots <- unique(c(ramp$shape$lower, ramp$shape$upper))
  values <- (knots - ramp$shape$centre) * ramp$shape$factor
  in_own_units(list(column = ramp$column, knots = knots, values = values), fit)
}

# The model's knots are standardised values, which never go beyond the column's limits.
in_own_units <- function(piece, fit) {
  scaling <- fit$scalings[[piece$column]]
  piece$knots <- scaling$centre + piece$knots / scaling$factor
  knots <- unique(pmin(pmax(piece$knots, scaling$lower), scaling$upper))
  list(column = piece$column, knots = knots, values = piece_values(piece, knots))
}

piece_values <- function(piece, at) {
  if (length(piece$knots) == 1) return(rep(piece$values, length(at)))
  stats::approx(piece$knots, piece$values, at, rule = 2, ties = "ordered")$y
}

# The sum of some pieces of one covariate, whose encoded columns follow column number `before`.
covariate_sql <- function(pieces, before, coding, column, quote) {
  total <- function(encoded) {
    values <- lapply(pieces, function(piece) piece_values(piece, encoded[, piece$column - before]))
    Reduce(`+`, values)
  }
  column <- paste0("(", column, ")")
  if (is.null(coding$table)) {
    at <- function(numbers) total(matrix(encode_column(coding, numbers), length(numbers)))
    knots <- number_knots(pieces, before, coding)
    values <- at(knots)
    slopes <- diff(values) / diff(knots)
    sloping <- sprintf(
      "%s + %s * (%s - %s)", model_number(values[-1]), model_number(slopes), column,
      model_number(knots[-1])
    )
    tests <- c("IS NULL", paste("<=", model_number(knots)))
    results <- c(model_number(c(at(NA_real_), values[1])), sloping)
  } else {
    values <- total(coding$table)
    tests <- c(sprintf("= %s", vapply(coding$levels, quote, "")), "IS NULL")
    results <- model_number(utils::head(values, -1))
  }
  cases <- paste("WHEN", column, tests, "THEN", results, collapse = " ")
  sprintf("CASE %s ELSE %s END", cases, model_number(values[length(values)]))
}

# Where the sum of a number's pieces can bend. A clipped copy's piece is flat beyond its limits.
number_knots <- function(pieces, before, coding) {
  ends <- c(list(c(-Inf, Inf)), if (coding$marked) list(NULL), coding$zooms)
  knots <- unlist(lapply(pieces, function(piece) {
    limits <- ends[[piece$column - before]]
    if (!is.null(limits)) pmin(pmax(piece$knots, limits[1]), limits[2])
  }))
  sort(unique(knots %||% 0))
}

# Brackets keep two minus signs from starting a comment; the exponent rules out integer arithmetic.
model_number <- function(values) {
  text <- sub("^([^e]*)$", "\\1e0", sprintf("%.17g", values))
  ifelse(values < 0, paste0("(", text, ")"), text)
}
