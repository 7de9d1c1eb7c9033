# An axis of a decision map is a row of cells: the `values` at which the policy is asked, and where
# each is drawn, from `low` to `high`. `labels` go at `breaks`, and `cuts` on the opposite side.

map_resolution <- 250
most_discrete_numbers <- 10

blank_axis <- function() list(name = character(), values = NA, low = 0, high = 1)

map_axis <- function(view, name) {
  values <- plain_column(view$data[[name]], name)
  seen <- sort(unique(values), method = "radix")
  cuts <- cuts_on(view$conditions, name)
  is_yes_no <- isTRUE(view$specs[[name]]$recorded$yes_no) && all(seen %in% 0:1)
  axis <- if (is_yes_no) {
    replace(discrete_axis(seen, name), "labels", list(c("no", "yes")[seen + 1]))
  } else if (is_discrete(view, name, values, seen)) {
    discrete_axis(seen, name)
  } else if (view$has_rows) {
    continuous_axis(seen, name, cuts)
  } else {
    schematic_axis(seen, name, cuts)
  }
  if (is.null(axis$ends) && is_fully_labelled(values)) {
    axis$labels <- as.character(named_codes(axis$values, value_labels(values)))
  }
  if (anyNA(values)) with_missing_cell(axis) else axis
}

# Between the values of a code, or of a covariate that cells list, there is nothing to decide.
is_discrete <- function(view, name, values, seen) {
  if (column_kind(values) %in% c("factor", "ordered", "logical") || length(seen) < 2) return(TRUE)
  if (!view$has_rows) return(FALSE)
  listed <- unlist(lapply(view$conditions, function(condition) names(condition$cells)))
  coded <- Filter(function(spec) is_categorical(spec) || spec$name %in% listed, view$specs)
  is_code <- name %in% unlist(lapply(coded, function(spec) spec$expr$columns))
  length(seen) <= if (is_code) max_levels else min(most_discrete_numbers, length(values) / 2)
}

discrete_axis <- function(seen, name) {
  if (length(seen) > max_levels) {
    refuse("{.var {name}} has {length(seen)} labels, and an axis takes {max_levels} at most.")
  }
  at <- seq_along(seen)
  labels <- if (is.numeric(seen)) format_amount(seen, 6) else as.character(seen)
  list(name = name, values = seen, low = at - 0.48, high = at + 0.48, breaks = at, labels = labels)
}

# The end cells are drawn wider, but asked within the range: log(x) may fail outside it.
continuous_axis <- function(seen, name, cuts) {
  kind <- column_kind(seen)
  ends <- range(as_numbers(seen, name))
  cuts <- cuts[cuts >= ends[1] & cuts <= ends[2]]
  edges <- sort(unique(c(seq(ends[1], ends[2], length.out = map_resolution), cuts)))
  margin <- diff(ends) / 50
  low <- c(ends[1] - margin, edges)
  high <- c(edges, ends[2] + margin)
  breaks <- pretty(as_kind(ends, kind))
  labels <- attr(breaks, "labels") %||% format_amount(breaks, 15)
  inside <- breaks >= ends[1] - margin & breaks <= ends[2] + margin
  list(
    name = name, values = as_kind(pmin(pmax(low / 2 + high / 2, ends[1]), ends[2]), kind),
    low = low, high = high, ends = ends, breaks = as.double(breaks)[inside],
    labels = labels[inside], cuts = list(breaks = cuts, labels = cut_labels(cuts, kind))
  )
}

# With no data there is no scale to keep, so the cuts are evenly spaced. `seen` is the cuts, with
# a value beyond each end.
schematic_axis <- function(seen, name, cuts) {
  kind <- column_kind(seen)
  edges <- c(as.double(seen[1]), cuts, as.double(seen[length(seen)]))
  cells <- seq_along(edges[-1])
  list(
    name = name, values = as_kind(edges[cells] / 2 + edges[-1] / 2, kind), low = cells - 1,
    high = cells, ends = c(0, max(cells)), breaks = seq_along(cuts), labels = cut_labels(cuts, kind)
  )
}

cut_labels <- function(cuts, kind) vapply(cuts, format_cut, character(1), kind)

as_kind <- function(numbers, kind) {
  switch(kind, date = .Date(numbers), datetime = .POSIXct(numbers, "UTC"), numbers)
}

with_missing_cell <- function(axis) {
  start <- c(axis$low, 0)[1]
  width <- if (is.null(axis$ends)) 1 else diff(axis$ends) / 8
  axis$values <- axis$values[c(NA, seq_along(axis$low))]
  axis$low <- c(start - width, axis$low)
  axis$high <- c(start - width / (if (is.null(axis$ends)) 25 else 6), axis$high)
  axis$breaks <- c((axis$low[1] + axis$high[1]) / 2, axis$breaks)
  axis$labels <- c("missing", axis$labels)
  axis
}

# A number is drawn where it is; anything else at `offsets`, from 0 to 1, across its cell.
axis_positions <- function(axis, data, offsets) {
  values <- if (length(axis$name) == 0) NA else plain_column(data[[axis$name]], axis$name)
  cell <- match(values, axis$values)
  spread <- axis$low[cell] + (axis$high - axis$low)[cell] * (0.1 + 0.8 * offsets)
  if (is.null(axis$ends)) spread else ifelse(is.na(values), spread, as.double(values))
}

axis_scale <- function(axis, scale, across) {
  if (length(axis$name) == 0) return(scale(NULL, breaks = NULL, expand = c(0, 0)))
  crowded <- across && sum(nchar(axis$labels) + 2) > 70
  opposite <- if (length(axis$cuts$breaks) > 0) {
    is_close <- any(diff(axis$cuts$breaks) < diff(axis$ends) / 12)
    ggplot2::dup_axis(
      name = NULL, breaks = axis$cuts$breaks, labels = axis$cuts$labels,
      guide = ggplot2::guide_axis(check.overlap = TRUE, n.dodge = 1 + is_close)
    )
  }
  scale(
    wrap_text(axis$name, if (across) 60 else 36), breaks = axis$breaks,
    labels = axis_text(axis$labels), expand = c(0, 0), sec.axis = opposite %||% ggplot2::waiver(),
    guide = ggplot2::guide_axis(check.overlap = TRUE, angle = if (crowded) 40 else 0)
  )
}

# Values that reach each side of every split on a covariate.
stand_in_column <- function(spec, conditions) {
  values <- if (is_categorical(spec)) {
    factor(spec$levels, spec$levels)
  } else if (spec$kind == "logical") {
    c(FALSE, TRUE)
  } else if (isTRUE(spec$recorded$yes_no)) {
    c(0, 1)
  } else {
    cuts <- cuts_on(conditions, spec$name)
    if (length(cuts) == 0) cuts <- 0
    room <- max(abs(cuts), 1)
    as_kind(c(cuts[1] - room, cuts, cuts[length(cuts)] + room), spec$kind)
  }
  values[c(seq_along(values), if (spec$missing) NA)]
}
