# The default safety test's learned candidate, by the cram method of Jia, Imai and Li (2024). A rule
# is learned on more and more of the rows, and each change is valued on all the rows that it has not
# seen. The changes add up to the last rule, so only the first batch is lost to the test.

# The last batch is only tested on. Trees keep jumping, so a later change would have too few rows.
batch_shares <- c(0.1, 0.2, 0.2, 0.25, 0.25)

# Each row's batch. Early ones too small to learn on are merged. The user's split is two batches,
# and so are the halves of a study whose last batch would be too small to test on.
cram_batches <- function(study, split) {
  batch <- if (is.null(split)) deal_parts(study, batch_shares)
  if (is.null(batch) || !has_both_arms(study, batch == length(batch_shares), study$cluster)) {
    parts <- draw_split(study, c(1, 1), split)
    count_test_units(study, which(parts == 2))
    return(parts)
  }
  while (max(batch) > 2 && !has_both_arms(study, batch == 1, study$fold)) {
    batch <- pmax(batch - 1, 1)
  }
  batch
}

# Whether these rows have enough of each arm, in two or more of the groups.
has_both_arms <- function(study, rows, group) {
  group <- group %||% seq_along(rows)
  rows <- rows & has_outcome(study)
  counts <- arm_counts(study$treated[rows], group[rows], max(group))
  all(rowSums(counts) >= min_rows_per_arm, rowSums(counts > 0) >= 2)
}

# `whole` is the new_part() of all rows. No outcome of the last batch reaches any rule.
crammed_candidate <- function(whole, setup, batch) {
  study <- with_covariates_of(whole$study, setup$baseline)
  last <- max(batch) - 1
  learning <- which(batch <= last)
  train <- training_part(study, learning, whole$treats)
  steps <- lapply(seq_len(last), function(step) {
    found <- supported_candidate(part_rows(train, batch[learning] <= step), setup)
    one <- with_treats(new_candidate("learned rule", found), study, setup$baseline, sum(batch > 1))
    if (step < last) one$treats <- forecast_treats(one$treats, found, whole$treats, batch <= step)
    one
  })
  path <- lapply(steps, `[[`, "treats")
  change <- function(other) cram_change(c(list(other), path), batch, whole)
  replace(steps[[last]], "change", list(change))
}

# The steps on the way cancel out of the gain, so they need not be rules, and the variance is least
# if each is the chance that the last rule treats. A group's is judged from its effect so far, in
# standard errors, with a lean towards the baseline.
forecast_treats <- function(treats, found, baseline, seen) {
  group <- treats + 2 * baseline
  totals <- group_totals(replace(numeric(length(seen)), seen, found$effect), group)
  effect <- totals / pmax(1, group_totals(seen, group))
  lean <- baseline - 0.5
  stats::pnorm((effect / max(found$error, .Machine$double.xmin) + lean) / 2)
}

# What multiplies each row's score in the gain of the last of `path` over the first. A row that
# lacks overlap is counted at its worst, which is no linear function, so it takes the plain change.
cram_change <- function(path, batch, whole) {
  contrast <- numeric(length(batch))
  for (step in seq_len(length(path) - 1)) {
    later <- batch > step
    change <- path[[step + 1]] - path[[step]]
    contrast <- contrast + later * change / mean(whole$study$weights * later)
  }
  ifelse(has_overlap(whole$scores), contrast, path[[length(path)]] - path[[1]])
}

# The best of the class's own rule and the baseline amended by one on each side, for each penalty.
# Each is judged by its modelled gain, less a standard error and the cost of its splits.
supported_candidate <- function(train, setup) {
  study <- train$study
  baseline <- baseline_fallback(setup$baseline)
  leads <- fixed_leads(list(baseline))
  target <- search_target(study, setup$rules, cautious_effect(train), regularize = TRUE, leads)
  effect <- cautious_effect(train, target$effect)
  search <- function(x, gains) best_supported_rule(target, x, gains)
  options <- unlist(recursive = FALSE, lapply(setup$grid %||% 0, function(penalty) {
    gains <- switching_gains(train, effect, penalty)
    amended <- if (!is_leaf(baseline)) list(amend_baseline(train, setup, gains, search))
    c(list(search(study$x, gains)), amended)
  }))
  rules <- lapply(options, function(found) simplify_rule(found$rule))
  residual <- effect_scores(train$scores) - target$effect
  merit <- vapply(rules, function(rule) {
    change <- rule_probabilities(rule, study$x, baseline) - train$treats
    noise <- mean_with_error(change * residual, study$weights, study$cluster)
    mean(study$weights * row_gains(train, change, effect)) - noise$std.error -
      target$penalty * rule_size(rule)
  }, numeric(1))
  best <- which.max(merit)
  c(list(rule = rules[[best]], exact = options[[best]]$exact), target[c("effect", "error")])
}
