# Walking users' expressions. A sum of 400 terms nests 400 deep, so nothing here recurses.

# The parts of `expr`, in reading order. Each has the index of its `parent`, and the
# `path` at which `expr[[path]]` finds it. `slots(call)` says which elements of a call to enter.
expression_tree <- function(expr, slots = operand_slots) {
  tree <- list(part = list(), parent = integer(), path = list())
  waiting <- list(list(part = expr, parent = 0L, path = integer()))
  while (length(waiting) > 0) {
    node <- waiting[[1]]
    waiting <- waiting[-1]
    if (rlang::is_missing(node$part)) next
    index <- length(tree$parent) + 1L
    tree$part[index] <- list(node$part)
    tree$parent[index] <- node$parent
    tree$path[[index]] <- node$path
    if (!is.call(node$part)) next
    waiting <- c(lapply(slots(node$part), function(slot) {
      list(part = node$part[[slot]], parent = index, path = c(node$path, slot))
    }), waiting)
  }
  tree
}

operand_slots <- function(call) {
  name <- if (is.symbol(call[[1]])) as.character(call[[1]]) else ""
  switch(name, "::" = , ":::" = integer(), "$" = , "@" = 2L, seq_along(call)[-1])
}

expression_parts <- function(expr, slots = operand_slots) expression_tree(expr, slots)$part

symbol_names <- function(parts) {
  vapply(parts, function(part) if (is.symbol(part)) as.character(part) else "", character(1))
}

variable_names <- function(expr) {
  if (!is.call(expr)) return(if (is.symbol(expr)) setdiff(as.character(expr), "") else character())
  setdiff(symbol_names(expression_parts(expr)), "")
}

called_names <- function(expr) {
  if (!is.call(expr)) return(character())
  calls <- Filter(is.call, expression_parts(expr, seq_along))
  setdiff(symbol_names(lapply(calls, `[[`, 1)), "")
}

# `expr` cut into `pieces` shallow enough for code that recurses, outermost first. `paths` says
# where each piece after the first was cut from.
expression_pieces <- function(expr, depth = 20) {
  tree <- expression_tree(expr, seq_along)
  paths <- tree$path[lengths(tree$path) %% depth == 0 & vapply(tree$part, is.call, logical(1))][-1]
  pieces <- list()
  for (path in rev(paths)) {
    pieces <- c(list(expr[[path]]), pieces)
    expr[[path]] <- NA
  }
  list(pieces = c(list(expr), pieces), paths = paths)
}

map_pieces <- function(expr, transform) {
  cut <- expression_pieces(expr)
  pieces <- lapply(cut$pieces, transform)
  expr <- pieces[[1]]
  for (index in seq_along(cut$paths)) expr[[cut$paths[[index]]]] <- pieces[[index + 1]]
  expr
}

reads_column <- function(expr, data) any(variable_names(expr) %in% names(data))

# Replaces each largest part that reads none of `columns` by `replacement(part, call)`, where `call`
# is the one that takes the part as an argument.
replace_constants <- function(expr, columns, replacement) {
  if (!is.call(expr)) return(expr)
  tree <- expression_tree(expr)
  reads <- symbol_names(tree$part) %in% setdiff(columns, "")
  for (index in rev(seq_along(reads))) if (reads[index]) reads[tree$parent[index]] <- TRUE
  for (index in which(!reads & c(FALSE, reads[tree$parent]))) {
    value <- replacement(tree$part[[index]], tree$part[[tree$parent[index]]])
    if (!identical(value, tree$part[[index]])) expr[[tree$path[[index]]]] <- value
  }
  expr
}
