# A sketch of some columns: a sample of the distinct rows (keys), picked by their hashes, so that
# two tables pick the same keys. It keeps 16 bits of each hash, which about one key in a hundred
# matches by accident. That is enough to count shared rows, and too little to list them.

sketch_capacity <- 1024L
fingerprint_values <- 2^16

# `columns` is a list of double vectors, and `steps` the resolution at which each is compared.
sample_keys <- function(columns, steps, study, level = 0L, capacity = sketch_capacity) {
  sample_keys_cpp(columns, steps, study_size(study), study$cluster, level, capacity)
}

# The fingerprints of the keys that one unit has, that two have, and that more have.
by_multiplicity <- function(sample) lapply(1:3, function(n) sample$fingerprint[sample$units == n])

new_sketch <- function(sample) {
  pack <- function(values) writeBin(sort(values), raw(), size = 2, endian = "little")
  list(level = sample$level, fingerprints = lapply(by_multiplicity(sample), pack))
}

sketch_fingerprints <- function(sketch) {
  lapply(sketch$fingerprints, function(bytes) {
    readBin(bytes, "integer", length(bytes) / 2, size = 2, signed = FALSE, endian = "little")
  })
}

# Whether the rows of `study` are "shared" with those behind `sketch`, are "new", or are "unknown".
# Overlap is measured as shared / sqrt(n1 * n2), to which the bias of a value, counted in standard
# errors, is proportional.
compare_sketch <- function(sketch, columns, steps, study, training_rows) {
  then <- sketch_fingerprints(sketch)
  now <- by_multiplicity(sample_keys(columns, steps, study, sketch$level, study_size(study)))
  only_then <- vapply(then, function(keys) sum(!keys %in% unlist(now)), numeric(1))
  only_now <- vapply(now, function(keys) sum(!keys %in% unlist(then)), numeric(1))
  matches <- sum(now[[1]] %in% then[[1]])
  chance <- chance_matches(only_then[2], only_now[2], study_size(study) / training_rows)
  expected <- chance$mean + length(now[[1]]) * (length(then[[1]]) / fingerprint_values)
  size <- sqrt((matches + only_then[1]) * (matches + only_now[1]))
  most <- stats::qnbinom(1e-6, expected^2 / chance$variance, mu = expected, lower.tail = FALSE)
  if (matches > most && matches - expected > immaterial_overlap * size) return("shared")
  upper_limit <- stats::qgamma(0.95, matches + 1) - min(expected, matches)
  all_apart <- matches == 0 && is_mostly_single(then) && is_mostly_single(now)
  if (all_apart || upper_limit <= largest_unseen_overlap * size) "new" else "unknown"
}

immaterial_overlap <- 0.02
largest_unseen_overlap <- 0.15

is_mostly_single <- function(keys) length(keys[[1]]) >= 0.9 * sum(lengths(keys))

# Independent samples also have rows in common. Of the keys that just two units have, those with one
# in each sample number 2 sqrt(a b) at most, by Cauchy and Schwarz, where a and b have both in the
# first and both in the second. From one population, the three counts are as 1 : 2 ratio : ratio^2,
# which is the steadier estimate when one sample is small.
chance_matches <- function(a, b, ratio) {
  pairs <- a + b + 0.5
  mean <- max(2 * sqrt(a * b), pairs * 2 * ratio / (1 + ratio^2))
  list(mean = mean, variance = mean^2 / pairs)
}
