# Regions in words, in the data's own names and units.

leaf_labels <- function(rule, specs) {
  vapply(leaf_regions(rule), region_label, character(1), specs = specs)
}

region_label <- function(region, specs) {
  parts <- c(
    lapply(region$answers, function(answer) test_label(answer$test, specs, answer$holds)),
    Map(range_label, region$ranges, specs[names(region$ranges)])
  )
  parts <- unlist(parts, use.names = FALSE)
  if (length(parts) == 0) return("everyone")
  ambiguous <- length(parts) > 1 & grepl(" or | \\| ", parts)
  paste(ifelse(ambiguous, paste0("(", parts, ")"), parts), collapse = " and ")
}

range_label <- function(range, spec) {
  if (range$empty) return(paste(spec$name, "is missing"))
  observed <- if (is_categorical(spec)) levels_label(range, spec) else interval_label(range, spec)
  if (isTRUE(range$missing)) paste(observed, "or missing") else observed
}

levels_label <- function(range, spec) {
  if (length(range$levels) == 1) return(paste(spec$name, "is", range$levels))
  labels <- range$levels
  if (any(grepl(",", labels, fixed = TRUE))) labels <- encodeString(labels, quote = "\"")
  sprintf("%s in {%s}", spec$name, toString(labels))
}

interval_label <- function(range, spec) {
  has_lower <- is.finite(range$lower[1])
  has_upper <- is.finite(range$upper[1])
  if (!has_lower && !has_upper) return(paste(spec$name, "is not missing"))
  if (spec$kind == "logical") return(paste(spec$name, "is", has_lower))
  end <- function(bound) format_cut(bound[1], spec$kind)
  if (!has_upper) return(paste(spec$name, c(">=", ">")[range$lower[2] + 1], end(range$lower)))
  below <- paste(spec$name, c("<", "<=")[range$upper[2] + 1], end(range$upper))
  if (has_lower) paste(end(range$lower), c("<=", "<")[range$lower[2] + 1], below) else below
}
