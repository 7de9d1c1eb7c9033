# Whether a known propensity fits the arms. A right one is refused about once in a million studies:
# half of that chance goes to the overall count, and half is shared by the groups of rows tried.

false_refusal <- 1e-6
max_checked_rows <- 2e5

check_propensity_fits <- function(study) {
  finding <- if (!is.null(study$propensity)) propensity_conflict(study)
  if (!is.null(finding)) refuse_propensity(finding, study)
}

refuse_propensity <- function(finding, study) {
  study$propensity <- 1 - study$propensity
  advice <- if (is.null(propensity_conflict(study))) {
    "One minus it fits. Is it the other arm's? It must be the chance of {.val {study$labels[2]}}."
  } else {
    c(
      "If the chance varied, give each row's own. {.code propensity = NULL} estimates it.",
      "If groups of rows were assigned together, give them as {.arg cluster}.",
      "Otherwise look for rows that were lost or repeated, or a covariate measured after treatment."
    )
  }
  names(advice) <- rep("i", length(advice))
  refuse(c("{.arg propensity} does not fit the arms.", x = "{finding}", advice))
}

# A sentence on the rows whose arms contradict the propensity, or NULL.
propensity_conflict <- function(study) {
  probability <- study$propensity
  overall <- count_log_chance(study, TRUE)
  if (overall < log(false_refusal / 2)) return(describe_count(study, TRUE, "In all", overall))
  columns <- c(list(propensity = probability), if (!are_plain_rewards(study)) study$x$columns)
  worst <- least_likely_group(study, columns)
  if (!is.null(worst)) return(describe_count(study, worst$rows, worst$where, worst$log_chance))
  log_ratio <- (1 - 2 * study$treated) * stats::qlogis(probability)
  sizes <- cluster_sums(rep(1, length(probability)), study$cluster)
  if (sum(cluster_sums(log_ratio, study$cluster) / sizes) > -log(false_refusal)) {
    "The arms are over a million times as likely under one minus it."
  }
}

describe_count <- function(study, rows, where, log_chance) {
  share <- function(values) 100 * stats::weighted.mean(values[rows], study$weights[rows])
  shares <- c(share(study$treated), share(study$propensity))
  arms <- study$treated[rows]
  digits <- max(1, ceiling(-log10(abs(diff(shares)))))
  sprintf(
    "%s, %s of %s rows are treated: %.*f%%%s, where it gives %.*f%%. The chance of that is %s.",
    where, format_amount(sum(arms), 15), format_amount(length(arms), 15),
    digits, shares[1], if (all(study$weights == study$weights[1])) "" else " by weight",
    digits, shares[2], sprintf("below 1e%.0f", ceiling(log_chance / log(10)))
  )
}

# The log of the two-sided chance of a weighted count this far from its mean, from the signed root
# of the likelihood ratio under exponential tilting. Unlike a z test, that holds for rare arms and
# uneven clusters. A cluster's rows count as if they were assigned together, the most variable case.
count_log_chance <- function(study, rows) {
  weights <- study$weights[rows]
  cluster <- if (!is.null(study$cluster)) renumber(study$cluster[rows])
  size <- cluster_sums(weights, cluster)
  probability <- cluster_sums(weights * study$propensity[rows], cluster) / size
  spread <- sqrt(sum(size^2 * probability * (1 - probability)))
  seen <- sum(weights * study$treated[rows]) / spread
  size <- size / spread
  z <- seen - sum(size * probability)
  if (abs(z) < screening_z) return(0)
  seen <- seen - sign(z) * min(size) / 2 # The continuity correction.
  log_ratio <- function(tilt) {
    cumulant <- log1p(-probability) -
      stats::plogis(-tilt * size - stats::qlogis(probability), log.p = TRUE)
    tilt * seen - sum(cumulant)
  }
  best <- stats::optimize(log_ratio, c(0, 5 * z), maximum = TRUE)$objective
  log(2) + stats::pnorm(-sqrt(2 * max(0, best)), log.p = TRUE)
}

# No count that is nearer to its mean than this many standard errors has so small a chance.
screening_z <- 3.5

# Tries each label, the missing values, and each half and tenth of a number's values.
least_likely_group <- function(study, columns) {
  rows <- spread_rows(length(study$treated), max_checked_rows)
  weights <- study$weights[rows]
  probability <- study$propensity[rows]
  moments <- cbind(
    weights * (study$treated[rows] - probability), weights^2 * probability * (1 - probability)
  )
  worst <- list(log_chance = 0)
  tried <- 0
  for (index in seq_along(columns)) {
    for (group in row_groups(columns[[index]][rows])) {
      found <- least_likely_count(study, rows, moments, group)
      tried <- tried + found$tried
      if (found$log_chance < worst$log_chance) worst <- c(found, index = index)
    }
  }
  if (worst$log_chance >= log(false_refusal / 2 / tried)) return(NULL)
  name <- names(columns)[worst$index]
  values <- columns[[worst$index]][worst$rows]
  c(worst, where = describe_group(values, name, study$x$specs[[name]]$kind %||% "numeric"))
}

# `moments` holds each row's weighted excess of treatment and its variance.
least_likely_count <- function(study, rows, moments, group) {
  sums <- rowsum(moments, group)
  far <- as.integer(rownames(sums))[abs(sums[, 1]) > screening_z * sqrt(sums[, 2])]
  members <- lapply(far, function(id) rows[group == id])
  log_chances <- vapply(members, count_log_chance, numeric(1), study = study)
  list(
    log_chance = min(0, log_chances), rows = unlist(members[which.min(log_chances)]),
    tried = nrow(sums)
  )
}

# A list of ways to group the rows. Group 0 holds the missing values.
row_groups <- function(values) {
  groups <- if (is.factor(values)) {
    list(as.integer(values))
  } else {
    sorted <- sort.int(values[spread_rows(length(values), 2000)], method = "quick")
    cuts <- sorted[ceiling(length(sorted) * 1:9 / 10)]
    lapply(unique(list(unique(cuts), utils::head(cuts[-(1:4)], 1))), function(cuts) {
      findInterval(values, cuts, left.open = TRUE) + 1L
    })
  }
  lapply(groups, function(group) replace(group, is.na(group), 0L))
}

describe_group <- function(values, name, kind) {
  shown <- if (anyNA(values)) {
    "missing"
  } else if (is.factor(values)) {
    dQuote(values[1], FALSE)
  } else {
    ends <- unique(range(values))
    switch(kind,
      numeric = signif(ends, 6), logical = ends == 1, date = .Date(ends),
      datetime = format(.POSIXct(ends, "UTC"), usetz = TRUE)
    )
  }
  sprintf("Where `%s` is %s", name, paste(shown, collapse = " to "))
}

# About `most` rows from all over the data, at a step that no alternation of the arms can match.
spread_rows <- function(count, most) {
  if (count <= most) return(seq_len(count))
  unique(sort.int(ceiling(count * ((seq_len(most) * (sqrt(5) - 1) / 2) %% 1))))
}
