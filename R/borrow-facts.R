# What a fit keeps for its reports: counts and means, never rows.

study_facts <- function(study, terms) {
  controls <- study$treated == 0
  c(group_counts(study), missing_counts(study), list(
    outcome = study$outcome$name, treatment = study$treatment, labels = study$labels,
    sign = study$outcome$sign,
    rows = study_size(study), controls = sum(controls), specs = study$x$specs,
    weighted = any(study$weights != study$weights[1]), has_cost = any(study$cost != 0),
    randomised = !is.null(study$propensity), lacks_overlap = sum(!has_overlap(terms$scores)),
    outcome_span = outcome_span(study)
  ))
}

history_facts <- function(terms, history) {
  facts <- list(
    rows = terms$sizes[["given"]], alike = terms$sizes[["alike"]], obstacle = terms$obstacle,
    clusters = if (!is.null(history$cluster)) count_units(history),
    weighted = any(history$weights != history$weights[1]), unmatched = 1
  )
  if (is.null(terms$history)) return(facts)
  shift <- new_direction(terms, "tapered")$moments
  facts$unmatched <- terms$overlap$unmatched
  c(facts, list(
    shift = if (shift$share > 0) shift, adjusted = if (terms$adjusted) experiment_moments(terms),
    balance = balance_table(terms, history)
  ))
}

# Differences are history minus experiment, in standard deviations of the experiment.
balance_table <- function(terms, history) {
  encoder <- terms$reader$encoder
  # One covariate at a time, to spare memory.
  means <- function(rows) {
    sums <- lapply(names(encoder), function(name) {
      crossprod(encode(encoder[name], rows$x), rows$weights)
    })
    unlist(sums) / sum(rows$weights)
  }
  own <- means(terms$study)
  old <- means(history)
  scaler <- terms$reader$scaler
  shown <- unique(column_sources(encoder))
  list2DF(lapply(FUN = function(column) unname(column[shown]), list(
    covariate = as.character(names(scaler$centre)), experiment = own, historical = old,
    before = (old - own) / scaler$spread, after = terms$overlap$imbalance
  )))
}

# The weight w(s) as a fit keeps it: a model for new rows, and its profiles along each covariate.

profile_bins <- 12
min_bin_rows <- 5
max_profile_rows <- 20000

# Rows are encoded this many at a time, so that a prediction needs little memory.
weight_block_rows <- 4096

# w(s) on the rows of a frame.
weight_at <- function(weight, x) {
  share <- rep(weight$scale, frame_size(x))
  if (weight$scale == 0 || weight$reach == "whole") return(1 - share)
  for (block in seq_len(ceiling(length(share) / weight_block_rows))) {
    rows <- seq((block - 1) * weight_block_rows + 1, min(block * weight_block_rows, length(share)))
    share[rows] <- weight$scale * weight_shape(weight, frame_rows(x, rows))
  }
  1 - share
}

weight_shape <- function(weight, x) {
  features <- new_features(encode(weight$reader$encoder, x), weight$reader$scaler)
  ratio <- weight$ratio
  shape <- overlap_taper(ratio, density_ratio(ratio, features), is_supported(ratio$support, x))
  for (tilt in weight$tilts) shape <- shape * tilt_share(tilt, features)
  shape
}

# Adds the model of w(s) that predict() uses, and its profiles for plot().
with_weight <- function(fit, terms) {
  used <- fit_result(fit)$used
  fit$weight <- list(
    scale = used$scale, reach = used$reach, tilts = used$tilts, reader = terms$reader,
    ratio = terms$overlap$ratio
  )
  x <- frame_rows(terms$study$x, sampled_rows(terms$study, max_profile_rows))
  weights <- weight_at(fit$weight, x)
  fit$profiles <- Map(weight_profile, frame_columns(x, names(x$specs)), x$specs, list(weights))
  fit
}

# The mean weight by label, or in bins of about equal size.
weight_profile <- function(column, spec, weights) {
  seen <- !is.na(column)
  values <- as.double(column[seen])
  bin <- values
  if (!is.factor(column) && length(unique(utils::head(values, 1000))) > profile_bins) {
    count <- max(1, min(profile_bins, length(values) %/% (2 * min_bin_rows)))
    bin <- findInterval(values, sort(values)[ceiling(seq_len(count - 1) * length(values) / count)])
  }
  sums <- unname(rowsum(cbind(rep(1, length(values)), values, weights[seen]), bin))
  sums <- sums[sums[, 1] >= min_bin_rows, , drop = FALSE]
  at <- sums[, 2] / sums[, 1]
  list2DF(list(value = profile_values(at, spec), weight = sums[, 3] / sums[, 1], rows = sums[, 1]))
}

profile_values <- function(at, spec) {
  switch(spec$kind,
    numeric = at, logical = at > 0.5, date = .Date(at), datetime = .POSIXct(at, "UTC"),
    factor(spec$levels[round(at)], spec$levels)
  )
}
