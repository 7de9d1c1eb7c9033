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
