# Text that is really numbers, an identifier or a misspelt label must not become a factor.

# The most levels that a rule can search, and the most that a nuisance model can adjust for.
max_levels <- 200
max_adjusted_levels <- 1000

check_categories <- function(values, labels, name) {
  if (!all(validEnc(labels))) {
    refuse(c(
      "{.var {name}} holds text that is not valid in this encoding.",
      i = "Read the file again and state its encoding, such as {.code fileEncoding = \"latin1\"}."
    ))
  }
  if (looks_like_numbers(utils::head(labels, 1000), declared = is.factor(values))) {
    refuse(c(
      "{.var {name}} holds numbers or dates as text, such as {.val {odd_labels(labels)}}.",
      i = "Convert it to numbers or dates. If these are categories, make it a factor of codes."
    ))
  }
  check_label_count(length(labels), length(values), name)
  twins <- twin_labels(labels, ignore_case = !is.factor(values))
  if (length(twins) > 0) {
    refuse(c(
      "{.var {name}} has labels that differ only in case, spaces or encoding: {.val {twins}}.",
      i = "Give each category one spelling. If case tells them apart, make it a factor."
    ))
  }
}

check_label_count <- function(count, rows, name) {
  if (count > max(20, min(max_levels, rows / 2), rows / 5)) {
    refuse(c(
      "{.var {name}} has {count} labels in {rows} rows, like an identifier.",
      i = "Leave it out, or group it into fewer labels, with five rows or more each."
    ))
  }
  if (count > max_adjusted_levels) {
    refuse(c(
      "{.var {name}} has {count} labels, and a covariate can have {max_adjusted_levels} at most.",
      i = "Group them, or leave it out. If its rows are not independent, give it as {.arg cluster}."
    ))
  }
}

# A few labels to show, starting with those that kept the column from being read as numbers.
odd_labels <- function(labels) {
  utils::head(labels[order(!is.na(label_numbers(labels)))], 3)
}

looks_like_numbers <- function(labels, declared) {
  are_codes <- (declared || length(labels) <= 10) && all(grepl("^[0-9]+$", labels))
  if (are_codes || length(labels) <= (if (declared) 20 else 2)) return(FALSE)
  number <- "^[^\\w<>]{0,3}[0-9]+([.,'\\h][0-9]+)*([eE][-+]?[0-9]+)?"
  unit <- "(\\h*[^\\w+]{1,2}|\\h+\\pL+|[kcm]?[gml]|lbs?|y|yrs?|h|min)?\\h*$"
  month <- sprintf("[-/. ]*(?i:%s)\\pL*[-/. ]*", paste(month.abb, collapse = "|"))
  date <- sprintf("^[0-9]{1,4}([-/][0-9]{1,2}[-/]|%s|:[0-5])[0-9]", month)
  mean(grepl(paste0(number, unit, "|", date), labels, perl = TRUE)) > 0.5
}

# Matching a column's labels with those that training saw.

# The labels that occur: in a factor's own order, or else in an order that no locale changes.
observed_levels <- function(values) {
  if (!is.factor(values)) {
    labels <- unique(values)
    return(labels[order(enc2utf8(labels), na.last = NA, method = "radix")])
  }
  labels <- levels(values)[tabulate(values, nlevels(values)) > 0]
  labels[!is.na(labels)]
}

# Matches by label. Labels outside `known` follow it, so that a rule can tell them apart.
as_levels <- function(values, known, ordered = FALSE) {
  class <- c(if (ordered) "ordered", "factor")
  if (identical(attributes(values), list(levels = known, class = class))) return(values)
  values <- by_label(values, known)
  if (!is.factor(values) && !is.character(values)) values <- as_labels(values, known)
  labels <- known
  codes <- level_codes(values, labels)
  if (anyNA(codes)) {
    labels <- union(known, observed_levels(values[is.na(codes)]))
    if (length(labels) > length(known)) codes <- level_codes(values, labels)
  }
  attributes(codes) <- list(levels = labels, class = class)
  codes
}

level_codes <- function(values, labels) {
  if (is.factor(values)) match(levels(values), labels)[values] else match(values, labels)
}

# read.csv() makes numbers and logicals of labels such as 01 and F. Each gets its label back, if
# only one of `known` reads so.
as_labels <- function(values, known) {
  distinct <- sort(unique(values))
  labels <- as.character(distinct)
  read_as <- if (is.logical(values) || all(known %in% c(FALSE, TRUE))) as.logical else label_numbers
  read <- read_as(known)
  own <- match(distinct, replace(read, read %in% read[duplicated(read)], NA))
  lost <- !labels %in% known & !is.na(own)
  labels[lost] <- known[own[lost]]
  factor(labels, unique(labels))[match(values, distinct)]
}

label_numbers <- function(labels) suppressWarnings(as.double(as_utf8(labels)))

as_utf8 <- function(labels) iconv(enc2utf8(labels), "UTF-8", "UTF-8", sub = "byte")

# Labels that read the same: alike but for spaces, invisible marks or how an accent is stored.
twin_labels <- function(labels, ignore_case) {
  keys <- label_keys(labels, ignore_case)
  labels[keys %in% keys[duplicated(keys)]]
}

label_keys <- function(labels, ignore_case) {
  keys <- utf8::utf8_normalize(
    as_utf8(labels),
    map_case = ignore_case, map_compat = TRUE, remove_ignorable = TRUE
  )
  trimws(gsub("\\s+", " ", keys))
}

# Those of `labels` that are not in `known`, but look like another spelling of one that is.
near_labels <- function(labels, known) {
  labels <- setdiff(labels, c(known, NA))
  alike <- function(key) !is.na(match(key(labels), key(known), incomparables = NA))
  labels[alike(function(text) label_keys(text, TRUE)) | alike(label_numbers) | alike(as.logical)]
}

# A new label is no error, but some are far more likely a misread file than a new category.
caution_misread_labels <- function(column, spec) {
  unseen <- setdiff(levels(column), spec$levels)
  if (length(unseen) == 0) return(invisible())
  unseen <- utils::head(unseen, max_levels)
  all_new <- length(unseen) > 1 && !any(observed_levels(column) %in% spec$levels)
  ascii <- function(labels) gsub("[^ -~]", "", labels, perl = TRUE, useBytes = TRUE)
  garbled <- ascii(unseen) %in% setdiff(ascii(spec$levels), "") | !validEnc(unseen)
  odd <- unseen[all_new | garbled | unseen %in% near_labels(unseen, spec$levels)]
  if (length(odd) > 0) {
    caution(c(
      "{.var {spec$name}} has {.val {first_few(as_utf8(odd))}}.",
      x = "The study had {.val {first_few(spec$levels)}}.",
      i = "Labels must match exactly, or they count as new. Check spelling, codes and encoding."
    ))
  }
}
