# A policy's decisions over two covariates. The map is the policy's own prediction on a grid whose
# lines include its cuts, so it serves every kind of rule.

most_map_points <- 1500

plot_map <- function(policy, data, covariates, at) {
  if (inherits(data, "policy_study")) data <- data$x$data
  view <- if (is.null(data)) view_without_data(policy) else view_of_data(policy, data)
  names <- axis_names(view, covariates)
  axes <- lapply(names, function(name) if (is.na(name)) blank_axis() else map_axis(view, name))
  held <- held_values(view, setdiff(view$needed, names), at)
  styles <- decision_styles(policy)
  decide <- function(rows) {
    x <- prediction_frame(view$specs, rows)
    styles$name[match(rule_decisions(policy$rule, x, view$fallback), styles$decision)]
  }
  shown <- if (view$has_rows && !is.na(names[1])) view$data
  ggplot2::ggplot() +
    decision_tiles(map_tiles(axes, held, decide)) +
    (if (!is.null(shown)) map_points(axes, shown, decide, styles)) +
    decision_scale(styles) +
    axis_scale(axes[[1]], ggplot2::scale_x_continuous, across = TRUE) +
    axis_scale(axes[[2]], ggplot2::scale_y_continuous, across = FALSE) +
    policy_labels(policy, if (!is.na(names[1])) map_caption(held, shown)) +
    plot_theme() +
    ggplot2::theme(
      panel.grid.major = ggplot2::element_blank(), axis.ticks = ggplot2::element_line(),
      plot.margin = ggplot2::margin(6, 16, 6, 6)
    )
}

# A view is the `data` that the axes span, the `specs` that read it, and the columns `needed`, the
# most used first. What the policy cannot decide is left blank.
view_of_data <- function(policy, data) {
  data <- as_plain_data(data)
  if (nrow(data) == 0) refuse("{.arg data} has no rows.")
  columns <- function(names) {
    unlist(lapply(names, function(name) policy$specs[[name]]$expr$columns %||% name))
  }
  rules <- rules_in_turn(policy$rule, policy$fallback)
  inputs <- lapply(unlist(lapply(rules, rule_conditions), FALSE), inputs_of)
  needed <- unique(columns(c(inputs_by_use(policy), unlist(inputs), names(policy$specs))))
  check_columns(data, needed)
  prediction_frame(policy$specs, data) # refuses what predict() would
  list(
    data = data, specs = policy_specs(policy), needed = as.character(needed), has_rows = TRUE,
    conditions = rule_conditions(policy$rule), fallback = policy$fallback %||% leaf(NA_integer_)
  )
}

# Each covariate, even log(x), stands as a column, which holds its levels or its cuts.
view_without_data <- function(policy) {
  conditions <- rule_conditions(policy$rule)
  if (!all(vapply(conditions, inherits, logical(1), "split_condition"))) {
    refuse("Give {.arg data}: this policy's rules do not show the range of its covariates.")
  }
  specs <- lapply(policy_specs(policy)[inputs_by_use(policy)], function(spec) {
    types <- stats::setNames(list(spec["kind"]), spec$name)
    replace(spec, "expr", list(list(call = as.name(spec$name), columns = spec$name, types = types)))
  })
  list(
    data = lapply(specs, stand_in_column, conditions), specs = specs, has_rows = FALSE,
    needed = as.character(names(specs)), conditions = conditions, fallback = leaf(NA_integer_)
  )
}

inputs_by_use <- function(policy) {
  asked <- function(rule, shares) {
    if (is_leaf(rule)) return(numeric())
    yes <- seq_along(leaf_decisions(rule$yes))
    own <- rlang::rep_named(inputs_of(rule$condition), sum(shares))
    c(own, asked(rule$yes, shares[yes]), asked(rule$no, shares[-yes]))
  }
  shares <- asked(policy$rule, policy$shares)
  names <- as.character(unique(names(shares)))
  names[order(-vapply(names, function(name) sum(shares[names(shares) == name]), numeric(1)))]
}

# c(across, up); NA is an axis with no covariate. By default labels go up, where they have room.
axis_names <- function(view, covariates) {
  if (is.null(covariates)) {
    names <- view$needed[1:2]
    is_text <- function(name) is.factor(view$data[[name]]) || is.character(view$data[[name]])
    return(if (is_text(names[1]) && !is_text(names[2])) rev(names) else names)
  }
  terms <- if (is_one_sided(covariates)) covariates[[2]] else 1
  names <- if (view$has_rows) variable_names(terms) else picked_names(terms, view$needed)
  if (!length(names) %in% 1:2) {
    refuse_argument("covariates", "a formula of one or two columns, like `~ a + b`", covariates)
  }
  if (!view$has_rows && !all(names %in% view$needed)) {
    refuse("The policy does not use {.var {setdiff(names, view$needed)}}, so give {.arg data}.")
  }
  check_columns(view$data, names)
  names[1:2]
}

held_values <- function(view, names, at) {
  if (length(at) > 0 && !(is.list(at) && rlang::is_named(at) && all(lengths(at) == 1))) {
    refuse_argument("at", "a named list of single values, such as `list(age = 40)`", at)
  }
  unknown <- setdiff(names(at), names)
  if (length(unknown) > 0) {
    refuse("{.arg at} names {.var {unknown}}, which is on an axis or is not used by the policy.")
  }
  lapply(rlang::set_names(names), function(name) {
    at[[name]] %||% typical_value(plain_column(view$data[[name]], name))
  })
}

typical_value <- function(values) {
  seen <- values[!is.na(values)]
  if (length(seen) == 0) return(values[1])
  if (column_kind(seen) == "factor") return(seen[which.max(tabulate(match(seen, seen)))])
  sort(seen)[ceiling(length(seen) / 2)]
}

# One tile for each run of equal decisions, with equal rows of the grid merged first.
map_tiles <- function(axes, held, decide) {
  across <- axes[[1]]
  up <- axes[[2]]
  cells <- expand.grid(x = seq_along(across$low), y = seq_along(up$low))
  grid <- lapply(held, rep, nrow(cells))
  for (side in 1:2) grid[axes[[side]]$name] <- list(axes[[side]]$values[cells[[side]]])
  decisions <- matrix(decide(list2DF(grid, nrow(cells))), length(across$low))
  if (all(is.na(decisions))) {
    refuse("The policy cannot decide any of this map. Check the values in {.arg at}.")
  }
  decisions[is.na(decisions)] <- ""
  rows <- runs_of(apply(decisions, 2, paste, collapse = "\n"), up)
  tiles <- do.call(rbind, Map(function(first, last) {
    runs <- runs_of(decisions[, first], across)
    data.frame(
      xmin = across$low[runs$first], xmax = across$high[runs$last], ymin = up$low[first],
      ymax = up$high[last], decision = decisions[runs$first, first]
    )
  }, rows$first, rows$last))
  tiles[nzchar(tiles$decision), ]
}

# Runs of equal values among an axis's cells that touch.
runs_of <- function(values, axis) {
  count <- length(values)
  first <- which(c(TRUE, values[-1] != values[-count] | axis$low[-1] != axis$high[-count]))
  list(first = first, last = c(first[-1] - 1, count))
}

map_points <- function(axes, data, decide, styles) {
  rows <- unique(round(seq(1, nrow(data), length.out = most_map_points)))
  data <- data[rows, , drop = FALSE]
  # Evenly spread offsets in place of jitter, which would touch the random stream.
  offsets <- outer(seq_along(rows), c(0.7548777, 0.5698403)) %% 1
  points <- data.frame(
    x = axis_positions(axes[[1]], data, offsets[, 1]),
    y = axis_positions(axes[[2]], data, offsets[, 2]), decision = decide(data)
  )
  points <- points[!is.na(points$decision), ]
  ggplot2::geom_point(
    column_aes(x = "x", y = "y", fill = "decision"), points, shape = 21, size = 1.1, stroke = 0.25,
    colour = styles$ink[match(points$decision, styles$name)], alpha = 0.7, show.legend = FALSE
  )
}

map_caption <- function(held, data) {
  values <- paste(names(held), "=", vapply(held, format, character(1)))
  shown <- min(nrow(data), most_map_points)
  c(
    if (length(held) > 0) sprintf("The map holds %s.", shorten_text(toString(values), 300)),
    if (!is.null(data)) {
      sprintf(
        "Points are %s of %s rows, coloured by their own decision.", format_amount(shown),
        format_amount(nrow(data))
      )
    } else {
      "The axes mark the policy's cuts, and are not to scale."
    }
  )
}
