# Rule classes listed in full: each function gives a 0/1 matrix with one column per way of
# labelling the rows. They share no code with the searches.

random_column <- function(n, kind) {
  values <- switch(kind,
    real = stats::rnorm(n),
    tied = sample(5, n, replace = TRUE),
    flag = sample(c(TRUE, FALSE), n, replace = TRUE),
    factor = factor(sample(letters[1:4], n, replace = TRUE)),
    ordered = ordered(sample(letters[1:4], n, replace = TRUE))
  )
  if (stats::runif(1) < 0.3) values[sample(n, n %/% 5)] <- NA
  values
}

random_covariates <- function(n, p) {
  kinds <- sample(c("real", "tied", "flag", "factor", "ordered"), p, replace = TRUE)
  as.data.frame(stats::setNames(lapply(kinds, random_column, n = n), paste0("x", seq_len(p))))
}

random_scores <- function(n) {
  if (stats::runif(1) < 0.5) stats::rnorm(n) else sample(-2:2, n, replace = TRUE)
}

frame_of <- function(data) {
  training_frame(stats::setNames(lapply(names(data), as.name), names(data)), baseenv(), data)
}

distinct_labellings <- function(labellings) {
  labellings[, !duplicated(crossprod(labellings, sqrt(seq_len(nrow(labellings)) + pi))[, 1])] + 0
}

all_thresholds <- function(data) {
  sets <- lapply(data, function(values) {
    seen <- sort(unique(as.numeric(values)))
    inside <- if (is.factor(values) && !is.ordered(values)) {
      t(as.matrix(expand.grid(rep(list(c(FALSE, TRUE)), length(seen)))))
    } else {
      cbind(outer(seen, seen, "<="), outer(seen, seen, ">"))
    }
    holds <- inside[match(as.numeric(values), seen), ]
    cbind(replace(holds, is.na(holds), FALSE), replace(holds, is.na(holds), TRUE))
  })
  distinct_labellings(do.call(cbind, sets))
}

all_quadrants <- function(data) {
  single <- all_thresholds(data)
  pairs <- which(upper.tri(diag(ncol(single)), diag = TRUE), arr.ind = TRUE)
  distinct_labellings(single[, pairs[, 1]] * single[, pairs[, 2]])
}

all_trees <- function(data, depth, min_leaf, rows = rep(1, nrow(data)),
                      splits = all_thresholds(data)) {
  trees <- cbind(0, rows)
  if (depth == 0) return(trees)
  sizes <- drop(crossprod(splits, rows))
  usable <- which(pmin(sizes, sum(rows) - sizes) >= min_leaf & splits[which.max(rows), ] == 1)
  below <- lapply(usable, function(split) {
    yes <- all_trees(data, depth - 1, min_leaf, rows * splits[, split], splits)
    no <- all_trees(data, depth - 1, min_leaf, rows * (1 - splits[, split]), splits)
    yes[, rep(seq_len(ncol(yes)), ncol(no))] + no[, rep(seq_len(ncol(no)), each = ncol(yes))]
  })
  distinct_labellings(do.call(cbind, c(list(trees), below)))
}

# For whole-number coordinates. Any half-plane can be moved until its edge holds two points; the
# points on the edge are then split at one place along it.
all_half_planes <- function(x, y) {
  pairs <- which(outer(x, x, "!=") | outer(y, y, "!="), arr.ind = TRUE)
  sets <- apply(pairs, 1, simplify = FALSE, function(ends) {
    dx <- diff(x[ends])
    dy <- diff(y[ends])
    side <- dx * (y - y[ends[1]]) - dy * (x - x[ends[1]])
    along <- dx * (x - x[ends[1]]) + dy * (y - y[ends[1]])
    side > 0 | (side == 0 & cbind(along > 0, along >= 0, along < 0, along <= 0))
  })
  distinct_labellings(cbind(0, 1, do.call(cbind, sets)))
}

budget_of <- function(share, n) {
  list(contrast = rep(1 / n, n), limit = share, slope = 0, spread = numeric(n), spread_base = 0)
}

# A budget, or the set of rules near a first rule as Algorithm 1 defines it, with a member of it.
random_constraint <- function(rules, x) {
  n <- frame_size(x)
  if (stats::runif(1) < 0.5) {
    return(list(constraint = budget_of(sample(0:6, 1) / 10, n), start = leaf(to_control)))
  }
  effect <- stats::rnorm(n) / n
  start <- best_rule(rules, x, effect)$rule
  actions <- rule_probabilities(start, x)
  constraint <- list(
    contrast = -effect, limit = stats::runif(1, 0, 0.05) - sum(actions * effect),
    slope = stats::runif(1, 0, 0.3), spread = (1 - 2 * actions) / n, spread_base = mean(actions)
  )
  list(constraint = constraint, start = start)
}

are_allowed <- function(labellings, constraint) {
  spread <- pmax(0, constraint$spread_base + crossprod(labellings, constraint$spread))
  room <- constraint$limit + constraint$slope * sqrt(spread)
  drop(crossprod(labellings, constraint$contrast)) <= room + 1e-10
}

is_listed <- function(actions, labellings) any(colSums(labellings != actions) == 0)

# Compares the free and the constrained search with the listed class, on one random problem.
compare_with_listing <- function(rules, data, labellings) {
  x <- frame_of(data)
  scores <- random_scores(nrow(data))
  values <- drop(crossprod(labellings, scores))
  free <- best_rule(rules, x, scores)
  limits <- random_constraint(rules, x)
  found <- best_constrained_rule(rules, x, scores, limits$constraint, limits$start)
  actions <- rule_probabilities(found$rule, x)
  data.frame(
    free = free$value, free_best = max(values), free_exact = free$exact,
    value = found$value, earned = sum(actions * scores), bound = found$bound, exact = found$exact,
    best = max(values[are_allowed(labellings, limits$constraint)]), binding = found$binding,
    valid = are_allowed(actions, limits$constraint) && is_listed(actions, labellings) &&
      is_listed(rule_probabilities(free$rule, x), labellings)
  )
}

repeat_cases <- function(count, case) do.call(rbind, replicate(count, case(), simplify = FALSE))

expect_exact_searches <- function(cases) {
  testthat::expect_gt(mean(cases$binding), 0.3)
  testthat::expect_true(all(cases$valid & cases$exact & cases$free_exact))
  testthat::expect_lt(max(abs(cases$free - cases$free_best)), 1e-9)
  testthat::expect_lt(max(abs(as.matrix(cases[c("value", "earned", "bound")]) - cases$best)), 1e-9)
}
