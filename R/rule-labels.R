# Regions in words, in the data's own names and units.

leaf_labels <- function(rule, specs) {
  vapply(leaf_regions(rule), region_label, character(1), specs = specs)
}

# How each of the numeric covariates `names` was recorded, which labels follow.
recorded_as <- function(x, names) {
  numeric <- Filter(function(spec) spec$kind == "numeric", x$specs[names])
  lapply(x$columns[names(numeric)], function(values) {
    list(yes_no = all(values == 0 | values == 1, na.rm = TRUE), decimals = count_decimals(values))
  })
}

label_specs <- function(specs, recorded) {
  for (name in intersect(names(recorded), names(specs))) specs[[name]]$recorded <- recorded[[name]]
  specs
}

policy_specs <- function(policy) label_specs(policy$specs, policy[["recorded"]])

region_label <- function(region, specs) {
  parts <- c(
    lapply(region$answers, function(answer) condition_label(answer$condition, specs, answer$holds)),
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
  answers <- if (isTRUE(spec$recorded$yes_no)) c("no", "yes")[in_range(0:1, range)]
  if (length(answers) == 1) return(paste(spec$name, "is", answers))
  comparison_label(range, spec)
}

in_range <- function(values, range) {
  above <- function(end) values > end[1] | (values == end[1] & end[2] == 0)
  above(range$lower) & !above(range$upper)
}

comparison_label <- function(range, spec) {
  has_lower <- is.finite(range$lower[1])
  has_upper <- is.finite(range$upper[1])
  end <- function(bound) format_cut(shown_cut(bound, spec$recorded$decimals), spec$kind)
  if (!has_upper) return(paste(spec$name, c(">=", ">")[range$lower[2] + 1], end(range$lower)))
  below <- paste(spec$name, c("<", "<=")[range$upper[2] + 1], end(range$upper))
  if (has_lower) paste(end(range$lower), c("<=", "<")[range$lower[2] + 1], below) else below
}
