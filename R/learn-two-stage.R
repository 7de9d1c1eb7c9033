# Algorithms 1 and 4 of Sawarni et al. The first stage does not depend on the bonus, so one can
# serve many second stages. `parts` is 1 or 2 for each row of `study`.

# Steps 3 and 4: the first rule h, and the set of rules that are near-optimal beside it.
first_stage <- function(study, rules, scores, parts, radius, effect = effect_scores(scores)) {
  first <- parts == 1
  shares <- numeric(length(parts))
  for (rows in list(first, !first)) shares[rows] <- row_shares(study, rows)
  found <- best_rule(rules, frame_rows(study$x, first), (shares * effect)[first])
  treats <- rule_probabilities(found$rule, study$x)
  list(
    rules = rules, x = study$x, rule = found$rule, exact = found$exact, treats = treats,
    effect = effect, second_shares = shares * !first,
    set = near_optimal_set(study, rules, scores, effect, shares * first, treats, radius)
  )
}

# L(pi) <= a + b sqrt(M(pi)) on the first half, written as sums over the rows that pi treats.
# The paper assumes outcomes in [0, 1], so effects are divided by the outcome's range.
near_optimal_set <- function(study, rules, scores, effect, shares, treats, radius) {
  span <- diff(range(study$y))
  effect <- effect / (if (span > 0) span else 1) # a part of a study may have no event
  kappa <- min(scores$propensity)
  n <- count_units(study)
  dimension <- rule_dimension(rules, study$x)
  alpha <- sqrt((dimension * max(1, log(n / dimension)) - log(radius$delta)) / n) +
    radius$nuisance_error
  distance <- shares * (if (scores$method == "ipw") kappa * abs(effect) else 1)
  list(
    contrast = -shares * effect,
    limit = radius$constant * alpha^2 / kappa - sum(treats * shares * effect),
    slope = radius$constant * alpha / kappa,
    spread = (1 - 2 * treats) * distance, spread_base = sum(treats * distance)
  )
}

# Steps 5 and 6. Abstaining where pi differs from h is worth (V(pi) + V(h)) / 2 + p P(pi != h),
# so the best pi maximises the sum of G / 2 - p (2 h - 1) over the rows it treats.
second_stage <- function(stage, bonus) {
  gains <- stage$second_shares * (stage$effect / 2 - bonus * (2 * stage$treats - 1))
  second <- stage$second_shares > 0
  found <- best_constrained_rule(stage$rules, stage$x, gains, stage$set, stage$rule, rows = second)
  improves <- found$value > sum(stage$treats * gains) + 1e-12 * sum(abs(gains))
  second <- if (improves) found$rule else stage$rule
  c(found[c("binding", "bound", "value")], list(
    first = stage$rule, second = second, rule = where_agreed(stage$rule, second),
    exact = stage$exact && found$exact
  ))
}
