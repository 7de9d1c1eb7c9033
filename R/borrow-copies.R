# The two samples count as independent, so the history must not hold the experiment's own rows.

# Matches rows on one number that mixes outcome and covariates.
check_separate_rows <- function(study, history, features) {
  if (sum(study$y %in% history$y) < 3) return(invisible())
  mix <- sqrt(seq_along(features[[1]]$centre) + pi)
  keys <- Map(`+`, list(study$y, history$y), lapply(features, feature_index_cpp, mix))
  for (arm in 0:1) {
    copies <- count_copies(keys[[1]][study$treated == arm], keys[[2]])
    if (copies == 0) next
    refuse(c(
      "{.arg historical} holds the experiment's own rows, which would count twice.",
      x = "{copies} rows of the arm {.val {study$labels[arm + 1]}} are in it, value for value.",
      i = "Remove the experiment's rows from {.arg historical}."
    ))
  }
}

# The rows that two samples share, or 0 if they are few or chance explains them. Take the keys that
# occur just twice. Chance pairs rows within a sample too, so a known part of its pairs straddle the
# samples. If there are such pairs that part is tripled, as the samples may differ, up to a half.
count_copies <- function(own, old) {
  keys <- c(own, old)
  first <- match(keys, keys)
  is_pair <- tabulate(first, length(keys)) == 2
  copies <- sum(is_pair & tabulate(first[seq_along(own)], length(keys)) == 1)
  part <- length(own) / length(keys)
  slack <- if (sum(is_pair) > copies) 3 else 1
  straddle <- min(0.5, slack * 2 * part * (1 - part))
  by_chance <- stats::pbinom(copies - 1, sum(is_pair), straddle, lower.tail = FALSE)
  if (by_chance < 1e-4 && copies >= 0.05 * min(length(own), length(old))) copies else 0
}
