# What a fit keeps for its reports: counts and means, never rows.

study_facts <- function(study, terms) {
  controls <- study$treated == 0
  c(group_counts(study), missing_counts(study), list(
    outcome = study$outcome, treatment = study$treatment, labels = study$labels, sign = study$sign,
    rows = study_size(study), controls = sum(controls), specs = study$x$specs,
    weighted = any(study$weights != study$weights[1]), has_cost = any(study$cost != 0),
    randomised = !is.null(study$propensity), lacks_overlap = sum(!terms$scores$overlap),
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
