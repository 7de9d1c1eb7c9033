# Checks of single arguments. Each error gives the need, then the finding.

refuse <- function(message, ..., env = parent.frame()) {
  cli::cli_abort(message, ..., class = "safepolicy_error", call = NULL, .envir = env)
}

caution <- function(message, env = parent.frame()) {
  cli::cli_warn(message, class = "safepolicy_warning", .envir = env)
}

describe_value <- function(value) {
  if (is.null(value)) return("NULL")
  if (is.atomic(value) && length(value) == 1) {
    return(if (is.character(value)) dQuote(value, FALSE) else format(value))
  }
  if (is.language(value)) return(sprintf("`%s`", deparse1(value)))
  size <- if (!is.null(dim(value))) {
    sprintf(" (%s)", paste(dim(value), collapse = " x "))
  } else if (is.atomic(value)) {
    sprintf(" of length %d", length(value))
  }
  paste0(if (grepl("^[aeioAEIO]", class(value)[1])) "an " else "a ", class(value)[1], size)
}

# For a message. cli formats every value of a vector, which takes minutes for a million.
first_few <- function(values, most = 10) {
  c(utils::head(values, most), if (length(values) > most) "...")
}

refuse_argument <- function(name, need, value) {
  refuse("{.arg {name}} must be {need}, not {describe_value(value)}.")
}

is_number <- function(value) is.numeric(value) && length(value) == 1 && !is.na(value)

check_number <- function(value, min = -Inf, max = Inf, finite = TRUE,
                         name = deparse(substitute(value))) {
  in_range <- is_number(value) && value >= min && value <= max
  if (!in_range || (finite && !is.finite(value))) {
    refuse_argument(name, paste0("one number", describe_range(min, max)), value)
  }
}

check_numbers <- function(value, need, is_valid, name = deparse(substitute(value))) {
  if (!is.numeric(value) || length(value) == 0 || !isTRUE(all(is_valid(value)))) {
    refuse_argument(name, need, value)
  }
}

check_grid <- function(value, max = Inf, name = deparse(substitute(value))) {
  in_range <- function(values) is.finite(values) & values >= 0 & values <= max
  check_numbers(value, paste0("one or more numbers", describe_range(0, max)), in_range, name)
}

check_count <- function(value, min = 1, max = Inf, name = deparse(substitute(value))) {
  whole <- is_number(value) && abs(value) <= .Machine$integer.max && value == round(value)
  if (!whole || value < min || value > max) {
    refuse_argument(name, paste0("one whole number", describe_range(min, max)), value)
  }
}

describe_range <- function(min, max) {
  if (is.finite(max)) return(sprintf(" from %s to %s", min, max))
  if (is.finite(min)) sprintf(" of at least %s", min) else ""
}

check_positive <- function(value, finite = TRUE, name = deparse(substitute(value))) {
  if (!is_number(value) || value <= 0 || (finite && !is.finite(value))) {
    refuse_argument(name, "one number above 0", value)
  }
}

check_probability <- function(value, name = deparse(substitute(value))) {
  if (!is_number(value) || value <= 0 || value >= 1) {
    refuse_argument(name, "one number strictly between 0 and 1", value)
  }
}

# Between this size and its inverse, fourth powers neither overflow nor vanish.
max_scale <- 1e50

# `what` starts the message, as plain text.
check_scale <- function(values, what) {
  if (!is_on_scale(values)) {
    size <- max(abs(values), na.rm = TRUE)
    refuse(c(
      "{what} must be on a scale from {1 / max_scale} to {max_scale}, not {signif(size, 3)}.",
      i = "Rescale it. If that value is a code for a missing one, make it {.code NA}."
    ))
  }
}

is_on_scale <- function(values) {
  size <- max(0, values, -min(0, values, na.rm = TRUE), na.rm = TRUE)
  size == 0 || (size <= max_scale && size >= 1 / max_scale)
}

check_flag <- function(value, name = deparse(substitute(value))) {
  if (!rlang::is_bool(value)) refuse_argument(name, "TRUE or FALSE", value)
}

check_choice <- function(value, choices, name = deparse(substitute(value))) {
  if (!rlang::is_string(value, choices)) {
    refuse_argument(name, paste("one of", toString(dQuote(choices, FALSE))), value)
  }
}

check_class <- function(value, class, need, name = deparse(substitute(value))) {
  if (!inherits(value, class)) refuse_argument(name, need, value)
}

# `arguments` is list(...), and `advice` is a template of ours.
check_argument_names <- function(arguments, known, advice) {
  unknown <- setdiff(rlang::names2(arguments), known)
  if (length(unknown) == 0) return(invisible())
  unknown[unknown == ""] <- "(unnamed)"
  refuse(c("The argument{?s} {.arg {unknown}} cannot be used here.", i = advice))
}

check_study <- function(study) {
  check_class(study, "policy_study", "the result of `policy_study()`")
}

default_threads <- function(unset = 2L) {
  threads <- getOption("safepolicy.threads", unset)
  check_count(threads, name = "options(safepolicy.threads)")
  as.integer(threads)
}
