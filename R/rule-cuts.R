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
