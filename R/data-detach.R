# Copies of users' functions that a fit can keep. A copy runs in another R process, cannot read the
# workspace, and leaves behind the rows of data inside the objects that it refers to.

# A copy of `fun`, or of a list of functions, for which `evaluate(copy)` is what it was. Tables of
# 20 rows or more are left behind if it can do without them; anything with `rows` rows always is.
detached <- function(fun, evaluate, rows) {
  expected <- evaluate(fun)
  for (least in unique(c(20, max(20, rows)))) {
    copy <- self_contained(fun, least)
    found <- tryCatch(suppressWarnings(evaluate(copy)), error = identity)
    if (identical(found, expected)) return(copy)
  }
  refuse(c(
    "A function of yours needs rows of data from the workspace, or gives random results.",
    i = "A fit keeps no rows. Compute what the function needs beforehand, and refer to that."
  ), parent = if (inherits(found, "error")) found)
}

# `value` without any part that has `rows` rows or more, and with no tie to the workspace.
self_contained <- function(value, rows, enclosing = list()) {
  if (is.function(value)) return(contained_function(value, rows, enclosing))
  if (has_rows(value, rows)) return(NULL)
  if (is.environment(value)) {
    return(if (isNamespace(value)) value else kept_names(ls(value), value, rows, enclosing))
  }
  if (inherits(value, "formula")) {
    environment(value) <- kept_names(called_names(value), environment(value), rows, enclosing)
  }
  if (!is.call(value)) return(contained_parts(value, rows, enclosing))
  map_pieces(value, function(piece) contained_parts(utils::removeSource(piece), rows, enclosing))
}

has_rows <- function(value, rows) {
  (is.atomic(value) || is.data.frame(value)) && NROW(value) >= rows
}

# The parts of a list, or of a call: do.call() and bquote() write whole tables into one.
contained_parts <- function(value, rows, enclosing) {
  if (typeof(value) %in% c("list", "expression") || is.call(value)) {
    parts <- lapply(as.list(unclass(value)), function(part) {
      is_nested <- is.call(value) && is.call(part) && !is.object(part)
      (if (is_nested) contained_parts else self_contained)(part, rows, enclosing)
    })
    parts <- if (is.call(value)) as.call(parts) else as.vector(parts, typeof(value))
    value <- `attributes<-`(parts, attributes(value))
  }
  contained_attributes(value, rows, enclosing)
}

structural_attributes <- c("names", "dim", "dimnames", "row.names", "class", "levels", "tsp")

# An S4 object's slots are attributes too. A formula's environment has been dealt with.
contained_attributes <- function(value, rows, enclosing) {
  settled <- c(structural_attributes, if (inherits(value, "formula")) ".Environment")
  for (name in setdiff(names(attributes(value)), settled)) {
    attr(value, name) <- self_contained(attr(value, name, exact = TRUE), rows, enclosing)
  }
  value
}

contained_function <- function(fun, rows, enclosing) {
  if (is.primitive(fun) || isNamespace(environment(fun))) return(fun)
  kept <- kept_names(outside_names(fun), environment(fun), rows, c(fun, enclosing))
  contain <- function(value) self_contained(value, rows, c(fun, enclosing))
  copy <- as.function(c(lapply(formals(fun), contain), list(contain(body(fun)))), kept)
  attributes(copy) <- attributes(fun)[names(attributes(fun)) != "srcref"]
  contained_attributes(copy, rows, c(fun, enclosing))
}

# codetools skips the functions in a formula, and takes `x` in `x$a <- 1` for a mere local.
outside_names <- function(fun) {
  body(fun) <- as.call(c(as.name("{"), rev(expression_pieces(body(fun))$pieces)))
  locals <- codetools::findFuncLocals(formals(fun), body(fun))
  uses <- name_uses(body(fun))
  read_first <- names(which(uses[!duplicated(names(uses))] == "read"))
  updated <- setdiff(intersect(locals, read_first), names(formals(fun)))
  unique(c(codetools::findGlobals(fun), called_names(body(fun)), updated))
}

# "read" or "set" for each use of a name, in the order in which R would come to them.
name_uses <- function(expr) {
  use <- function(name, how) stats::setNames(how, as.character(name))
  if (is.symbol(expr)) return(use(expr, "read"))
  if (!is.call(expr)) return(character())
  if (rlang::is_call(expr, c("<-", "=", "for")) && is.symbol(expr[[2]])) {
    loop <- if (length(expr) > 3) name_uses(expr[[4]])
    return(c(name_uses(expr[[3]]), use(expr[[2]], "set"), loop))
  }
  parts <- if (rlang::is_call(expr, "$")) list(expr[[2]]) else unname(as.list(expr))
  unlist(lapply(parts, name_uses))
}

kept_names <- function(names, env, rows, enclosing) {
  kept <- new.env(parent = baseenv())
  for (name in Filter(function(name) exists(name, env), names)) {
    value <- get(name, env)
    if (identical(value, get0(name, baseenv(), ifnotfound = kept))) next
    if (any(vapply(c(env, enclosing), identical, logical(1), value))) {
      refuse("{.var {name}} refers to itself, which nothing that a fit keeps can do.")
    }
    kept[[name]] <- self_contained(value, rows, c(env, enclosing))
  }
  kept
}
