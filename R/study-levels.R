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
