# Where a cut goes between two values, and how it is written.

# The cut goes midway by rank among all the study's values, so that no rescaling of the covariate
# moves a row that the search did not see.
place_cut <- function(column, left_max, right_min) {
  if (is.infinite(right_min)) return(Inf)
  between <- column[which(column > left_max & column < right_min)]
  grid <- c(left_max, if (length(between) > 0) sort.int(unique(between)), right_min)
  middle <- length(grid) %/% 2
  short_decimal(grid[middle], grid[middle + 1])
}

# A short number in [low, high). Unless it is whole it avoids `low`, because a database may read
# a decimal one bit away from R's reading.
short_decimal <- function(low, high) {
  middle <- low / 2 + high / 2
  if (floor(middle) >= low) middle <- floor(middle)
  candidates <- c(0, as.double(sprintf("%.*e", 0:16, middle)))
  fits <- candidates < high & (candidates > low | (candidates == low & low == floor(low)))
  c(candidates[fits], low)[1]
}

# The rule with each cut moved to the shortest number that parts the rows which reach it in the same
# way. Cuts on one covariate keep their order, so that no leaf is lost.
shorten_cuts <- function(rule, x) {
  is_number_cut <- function(one) {
    inherits(one, "cut_condition") && x$specs[[one$name]]$kind == "numeric" && !one$strict
  }
  cuts <- Filter(is_number_cut, rule_conditions(rule))
  for (old in unique(lapply(cuts, function(one) unclass(one)[c("name", "cut")]))) {
    is_old <- function(one) is_number_cut(one) && one$name == old$name && one$cut == old$cut
    values <- frame_column(x, old$name)[rows_reaching(rule, rule_leaves(rule, x), is_old)]
    others <- setdiff(cuts_on(rule_conditions(rule), old$name), old$cut)
    cut <- shortest_cut(old$cut, values, others)
    rule <- map_conditions(rule, function(one) if (is_old(one)) replace(one, "cut", cut) else one)
  }
  rule
}

shortest_cut <- function(cut, values, other_cuts) {
  sides <- c(max(values[which(values <= cut)], -Inf), min(values[which(values > cut)], Inf))
  if (!all(is.finite(sides))) return(cut)
  low <- max(sides[1], other_cuts[other_cuts < cut])
  short <- short_decimal(low, min(sides[2], other_cuts[other_cuts > cut]))
  digits <- function(value) match(value, as.double(sprintf("%.*e", 0:16, value)), nomatch = 18)
  if (digits(short) < digits(cut) && !short %in% other_cuts) short else cut
}

# TRUE for the rows that pass through a condition of which `is_wanted()` holds, or that reach no
# leaf.
rows_reaching <- function(rule, leaves, is_wanted) {
  below <- function(rule, passed) {
    if (is_leaf(rule)) return(passed)
    passed <- passed || is_wanted(rule$condition)
    c(below(rule$yes, passed), below(rule$no, passed))
  }
  is.na(leaves) | below(rule, FALSE)[leaves]
}

map_conditions <- function(rule, change) {
  if (is_leaf(rule)) return(rule)
  rule$condition <- change(rule$condition)
  rule[c("yes", "no")] <- lapply(rule[c("yes", "no")], map_conditions, change)
  rule
}

cuts_on <- function(conditions, name) {
  cuts <- as.double(unlist(lapply(conditions, function(condition) {
    if (identical(condition$name, name)) condition$cut
  })))
  sort(unique(cuts[is.finite(cuts)]))
}

# The decimal places to which the values were recorded, or NA if they have more than six.
count_decimals <- function(values) {
  has_at_most <- function(places, values) {
    scaled <- values * 10^places
    all(abs(scaled - round(scaled)) <= 1e-13 * abs(scaled), na.rm = TRUE)
  }
  first <- utils::head(values, 100)
  Find(function(n) has_at_most(n, first) && has_at_most(n, values), 0:6, nomatch = NA_integer_)
}

# Between 1.2 and 1.3 the cut is 1.25, which a database cannot misread. Where values are recorded to
# one decimal place, "<= 1.2" says the same. `end` is an end of a region's range.
shown_cut <- function(end, decimals) {
  if (!isTRUE(decimals > 0) || end[2] == 0 || round(end[1], decimals) == end[1]) return(end[1])
  as.double(sprintf("%.*f", decimals, floor(end[1] * 10^decimals) / 10^decimals))
}

# The shortest text that R reads back as the same number.
format_exact <- function(value) {
  texts <- sprintf("%.*g", 15:17, value)
  c(texts[as.double(texts) == value], texts[3])[1]
}

format_cut <- function(cut, kind) {
  switch(kind,
    date = format(.Date(cut)),
    datetime = format(.POSIXct(cut, tz = "UTC"), digits = 6, usetz = TRUE),
    format_exact(cut)
  )
}
