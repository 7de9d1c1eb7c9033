# From covariates to the terms that a linear search sees, and from its slopes back to a short rule.

# For each covariate, the terms that vary on these rows: its value, or a dummy for each level but
# the commonest, and an indicator of missing values. `slots` says which of c(points, missing) each
# term's slope sets.
linear_terms <- function(rules, x) {
  blocks <- lapply(rule_names(rules, x), function(name) {
    values <- frame_column(x, name)
    block <- if (is.factor(values)) level_terms(values) else number_terms(values, name)
    c(block, list(spec = x$specs[[name]]))
  })
  Filter(function(block) length(block$terms) > 0, blocks)
}

level_terms <- function(values) {
  codes <- replace(as.integer(values), is.na(values), nlevels(values) + 1L)
  counts <- tabulate(codes)
  slots <- setdiff(which(counts > 0), which.max(counts))
  list(terms = lapply(slots, function(code) as.double(codes == code)), slots = slots, fill = 0)
}

number_terms <- function(values, name) {
  check_scale(values, sprintf("For linear rules, `%s`", name))
  missing <- is.na(values)
  fill <- if (all(missing)) 0 else stats::median(values[!missing])
  terms <- list(replace(values, missing, fill), as.double(missing))
  slots <- which(vapply(terms, function(term) any(term != term[1]), logical(1)))
  list(terms = terms[slots], slots = slots, fill = fill)
}

block_terms <- function(blocks) unlist(lapply(blocks, `[[`, "terms"), recursive = FALSE)

# Scaled so that the term that moves the total most has slope 1 or -1.
linear_parts <- function(blocks, slopes) {
  influence <- abs(slopes) * vapply(block_terms(blocks), stats::sd, numeric(1))
  slopes <- slopes / abs(slopes[which.max(influence)])
  owner <- rep(seq_along(blocks), lengths(lapply(blocks, `[[`, "slots")))
  parts <- Map(function(block, slopes) {
    spec <- block$spec
    size <- max(1, length(spec$levels))
    points <- replace(numeric(size + 1), block$slots, slopes)
    missing <- if (spec$missing) points[size + 1] + points[1] * block$fill else NA_real_
    list(name = spec$name, levels = spec$levels, points = points[seq_len(size)], missing = missing)
  }, blocks, split(slopes, owner))
  Filter(function(part) any(c(part$points, part$missing) != 0, na.rm = TRUE), parts)
}

round_parts <- function(parts, digits) {
  shorten <- function(values) as.double(sprintf("%.*e", digits - 1L, values))
  lapply(parts, function(part) {
    part$points <- shorten(part$points)
    if (!is.na(part$missing)) part$missing <- shorten(part$missing)
    part
  })
}

# The rule with the fewest digits that is worth `target`, or else the best one at full precision.
shortest_linear_rule <- function(parts, problem, target) {
  for (digits in c(1:15, 17L)) {
    rounded <- round_parts(parts, digits)
    gap <- best_gap(rounded, problem)
    if (gap$value >= target) break
  }
  rule_at_gap(rounded, gap, problem$x)
}

# The best allowed place for the cut. It must be clear of the rounding error in every row's total,
# so that R, a database and a reader with a calculator all agree.
best_gap <- function(parts, problem) {
  points <- lapply(parts, part_points, problem$x)
  total <- Reduce(`+`, points)
  error <- (length(parts) + 2) * .Machine$double.eps * Reduce(`+`, lapply(points, abs))
  order <- order(total, decreasing = TRUE)
  high <- cummin((total - error)[order])
  low <- c(rev(cummax(rev((total + error)[order])))[-1], Inf)
  running <- function(values) cumsum(values[order])
  allowed <- low < high
  limits <- problem$constraint
  if (!is.null(limits)) {
    allowed <- allowed & meets(limits, running(limits$contrast), running(limits$spread))
  }
  values <- replace(running(problem$scores), !allowed, -Inf)
  best <- which.max(values)
  list(value = values[best], low = low[best], high = high[best])
}

# The cut also keeps clear of the study's rows that the search did not see.
rule_at_gap <- function(parts, gap, x) {
  if (gap$value == -Inf) return(leaf(to_control))
  x$rows <- NULL
  total <- Reduce(`+`, lapply(parts, part_points, x))
  grid <- c(gap$low, sort(total[total > gap$low & total < gap$high]), gap$high)
  ends <- grid[which.max(diff(grid)) + 0:1]
  ends <- ends + c(1, -1) * diff(ends) / 100
  branch(
    linear_condition(parts, short_decimal(ends[1], ends[2])), leaf(to_treated), leaf(to_control)
  )
}
