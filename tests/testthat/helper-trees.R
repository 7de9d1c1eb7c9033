# An exhaustive search that shares nothing with the package's, and random problems to compare on.

# Every way in which one column can send rows left, as the columns of a logical matrix.
every_split <- function(values) {
  if (is.factor(values) && !is.ordered(values)) {
    codes <- match(values, unique(values))
    sets <- as.matrix(expand.grid(c(rep(list(c(FALSE, TRUE)), max(codes) - 1), FALSE)))
    return(unname(t(sets)[codes, , drop = FALSE]))
  }
  values <- as.double(values)
  below <- outer(values, sort(unique(values)), "<=")
  if (!anyNA(values)) return(below)
  cbind(replace(below, is.na(below), FALSE), replace(below, is.na(below), TRUE))
}

exhaustive_value <- function(x, rewards, depth, min_leaf = 1, penalty = 0) {
  splits <- do.call(cbind, lapply(x, every_split))
  row_max <- function(sums) do.call(pmax, lapply(seq_len(ncol(sums)), function(a) sums[, a]))
  best <- function(rows, depth) {
    own <- rewards[rows, , drop = FALSE]
    value <- max(colSums(own))
    if (depth == 0) return(value)
    left <- splits[rows, , drop = FALSE]
    sizes <- colSums(left)
    left <- left[, pmin(sizes, length(rows) - sizes) >= min_leaf, drop = FALSE]
    if (depth == 1) {
      return(max(value, row_max(crossprod(left, own)) + row_max(crossprod(!left, own)) - penalty))
    }
    for (i in seq_len(ncol(left))) {
      sides <- best(rows[left[, i]], depth - 1) + best(rows[!left[, i]], depth - 1)
      value <- max(value, sides - penalty)
    }
    value
  }
  best(seq_len(nrow(rewards)), depth)
}

random_covariate <- function(size, kind, missing) {
  values <- switch(kind,
    continuous = stats::rnorm(size),
    lumpy = pmax(0, round(stats::rnorm(size), 1)),
    few = sample(4, size, replace = TRUE),
    binary = stats::runif(size) < 0.4,
    ordered = ordered(sample(letters[1:3], size, replace = TRUE)),
    factor = factor(sample(letters[1:4], size, replace = TRUE, prob = 4:1)),
    levels = factor(sample(letters[1:7], size, replace = TRUE))
  )
  if (missing) values[sample(size, size %/% 5)] <- NA
  values
}

random_tree_problem <- function(size, columns, kinds) {
  x <- lapply(sample(kinds, columns, replace = TRUE), function(kind) {
    random_covariate(size, kind, missing = stats::runif(1) < 0.3)
  })
  x <- as.data.frame(x, col.names = paste0("x", seq_len(columns)))
  rewards <- matrix(stats::rnorm(size * sample(2:4, 1, prob = c(4, 1, 1))), size)
  first <- rank(x[[1]], ties.method = "min") > size / 2
  rewards[, 2] <- rewards[, 2] + sample(c(0, 0, 1), 1) + sample(c(0, 1, 4), 1) * (first - 0.5)
  if (stats::runif(1) < 0.4) rewards <- round(rewards)
  list(x = x, rewards = rewards, min_leaf = sample(c(1, 1, 2, ceiling(size / c(12, 6, 4))), 1))
}

# The value claimed, the value of the predictions, the smallest leaf and the depth are all checked.
tree_faults <- function(problem, depth, penalty = 0) {
  tree <- search_tree(problem$x, problem$rewards, depth, problem$min_leaf, 1, penalty = penalty)
  best <- exhaustive_value(problem$x, problem$rewards, depth, problem$min_leaf, penalty) +
    penalty * (length(leaf_decisions(tree$rule)) - 1)
  earned <- problem$rewards[cbind(seq_len(nrow(problem$x)), predict(tree, problem$x))]
  sizes <- tabulate(predict(tree, problem$x, type = "leaf"), length(leaf_decisions(tree$rule)))
  height <- function(rule) if (is_leaf(rule)) 0 else 1 + max(height(rule$yes), height(rule$no))
  names(which(c(
    value = abs(tree$value - best) > 1e-8, predictions = abs(sum(earned) - best) > 1e-8,
    leaf = min(sizes) < problem$min_leaf, depth = height(tree$rule) > depth, proof = !tree$exact
  )))
}

expect_optimal_trees <- function(cases, depth, sizes, columns, kinds, penalties = 0) {
  faults <- lapply(seq_len(cases), function(seed) {
    problem <- withr::with_seed(seed, random_tree_problem(sample(sizes, 1), columns, kinds))
    penalty <- penalties[seed %% length(penalties) + 1]
    sprintf("seed %d: %s", seed, tree_faults(problem, depth, penalty))
  })
  testthat::expect_identical(unlist(faults), character())
}
