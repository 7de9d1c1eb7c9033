# Folds and splits follow lots: a number from 0 to 1 for each row, shared within a cluster. Lots act
# like random draws, but depend only on what the rows hold, so no seed or row order changes them.

draw_lots <- function(sample) {
  drawn <- row_lots(sample)
  if (is.null(sample$cluster)) return(drawn$lots)
  drawn$lots[drawn$sorted][match(sample$cluster, sample$cluster[drawn$sorted])]
}

# At most `count` of `rows`, drawn by lot without regard to clusters.
sampled_rows <- function(sample, count, rows = seq_len(study_size(sample))) {
  if (length(rows) <= count) return(rows)
  lots <- if (is.null(sample$cluster)) sample$lot
  rows[lowest_lots((lots %||% row_lots(sample)$lots)[rows], count)]
}

lowest_lots <- function(lots, count) which(lots <= sort.int(lots, partial = count)[count])

# Each arm's rows are sorted by their contents and numbered, and the numbers are hashed. The hash is
# seeded by the data: under one fixed seed, rows sorted by outcome would always give a part the same
# order statistics, and so the same bias.
row_lots <- function(sample) {
  rank <- content_ranks(sample)
  arm <- arms_of(sample) + 1
  tags <- hash_tags(rank)
  seed <- c(sum(tags[arm == 1]), sum(tags[arm == 2]))[arm]
  sorted <- order_ties(rank, seed, sample)
  place <- numeric(length(rank))
  for (rows in list(sorted[arm[sorted] == 1], sorted[arm[sorted] == 2])) {
    place[rows] <- seq_along(rows)
  }
  list(lots = hash_uniform_cpp(seed + place), sorted = sorted)
}

# Whole numbers, so that their sums do not depend on the order of adding.
hash_tags <- function(values) floor(2^24 * hash_uniform_cpp(values))

# Equal rows have equal ranks. Ranks, unlike values, survive a change of units.
content_ranks <- function(sample) {
  covariates <- frame_columns(sample$x, sort(as.character(names(sample$x$specs)), method = "radix"))
  given <- sample$given_scores
  keys <- c(
    lapply(unname(covariates), sort_key), list(sample$weights, sample$cost, sample$propensity),
    list(sample$response, sample$outcome$sign * sample$y),
    lapply(seq_len(NCOL(given)), function(j) given[, j])
  )
  keys <- Filter(length, keys)
  dense_ranks_cpp(keys, do.call(order, c(keys, method = "radix")))
}

# The order of an unordered factor's levels is an accident of how it was stored.
sort_key <- function(values) {
  if (is.character(values)) return(enc2utf8(values))
  if (!is.factor(values) || is.ordered(values)) return(unclass(values))
  order(order(enc2utf8(levels(values)), method = "radix"))[values]
}

# Equal rows can still differ in their clusters or strata, or in columns that only a rule reads.
order_ties <- function(rank, seed, sample) {
  if (max(rank) == length(rank)) return(order(rank))
  groups <- Filter(length, list(sample$cluster, sample$strata, sample$given_cluster))
  mates <- lapply(groups, function(group) group_totals(hash_tags(seed + rank), group))
  data <- sample$x$data
  others <- Filter(function(values) {
    typeof(values) %in% c("logical", "integer", "double", "character") && is.null(dim(values))
  }, .subset(data, order(enc2utf8(names(data)), method = "radix")))
  others <- lapply(unname(others), function(values) frame_values(sample$x, sort_key(values)))
  # Groups that still tie are interchangeable, as long as the rows of each stay together.
  do.call(order, c(list(rank), mates, others, list(seed), groups, method = "radix"))
}

# A fresh draw from R's generator, for resampling.
redraw_lots <- function(study) {
  units <- study_units(study)
  study$lot <- stats::runif(length(units$first))[units$of_row]
  study
}
