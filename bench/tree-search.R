# search_tree() beside policytree and fastpolicytree, end to end from R, in one run.
#
#   Rscript bench/tree-search.R [quick] [signal] [section ...]
#
# `quick` takes a fifth of the rows. The signal is one of the names of `effects` below, and the
# sections are memory, peers, shapes, large, threads and features. All take about three minutes.
library(safepolicy)
invisible(loadNamespace("policytree")) # its predict() method also serves fastpolicytree

effects <- list(
  corner = function(a, b) ifelse(a > 0 & b > 0, 0.5, -0.5),
  plane = function(a, b) a + b / 2,
  step = function(a, b) sign(a),
  constant = function(a, b) 0.5,
  noise = function(a, b) 0
)
arguments <- commandArgs(trailingOnly = TRUE)
shrink <- if ("quick" %in% arguments) 5 else 1
signal <- c(intersect(arguments, names(effects)), "corner")[1]

# `values` gives the number of distinct values in each covariate, recycled; 0 is continuous.
make_problem <- function(rows, covariates, values = 0, actions = 2, effect = signal) {
  set.seed(1)
  rows <- rows %/% shrink
  x <- vapply(rep_len(values, covariates), function(count) {
    if (count == 0) rnorm(rows) else sample(count, rows, replace = TRUE) - 1
  }, numeric(rows))
  rewards <- matrix(rnorm(rows * actions), rows)
  rewards[, 2] <- rewards[, 2] + effects[[effect]](scale(x[, 1]), scale(x[, 2]))
  list(x = x, rewards = rewards)
}

# The median of up to five runs, or of fewer once they have taken a second.
seconds <- function(run) {
  times <- numeric()
  while (length(times) < 5 && sum(times) < 1) {
    start <- Sys.time()
    run()
    times <- c(times, as.double(Sys.time() - start, units = "secs"))
  }
  median(times)
}

ours <- function(problem, depth, threads = 1, min_leaf = 1) {
  force(problem)
  seconds(function() search_tree(problem$x, problem$rewards, depth, min_leaf, threads))
}

# Stops if the peer finds a better tree.
peer <- function(search, problem, depth) {
  tree <- NULL
  time <- seconds(function() {
    tree <<- suppressWarnings(search(problem$x, problem$rewards, depth = depth))
  })
  value <- sum(problem$rewards[cbind(seq_len(nrow(problem$x)), predict(tree, problem$x))])
  stopifnot(value <= search_tree(problem$x, problem$rewards, depth)$value + 1e-6)
  time
}

compare <- function(shapes, peers) {
  times <- lapply(split(shapes, seq_len(nrow(shapes))), function(shape) {
    values <- as.double(strsplit(as.character(shape$values), "/")[[1]])
    problem <- make_problem(shape$rows, shape$covariates, values, shape$actions)
    c(search_tree = ours(problem, shape$depth), sapply(peers, peer, problem, shape$depth))
  })
  times <- do.call(rbind, times)
  shapes$rows <- shapes$rows %/% shrink
  cbind(shapes, times, faster = apply(times[, -1, drop = FALSE], 1, min) / times[, 1])
}

sections <- list()

# The peak of the whole R process, so this comes first. Linux only.
sections$memory <- function() {
  if (!file.exists("/proc/self/status")) return(data.frame())
  rows <- 1e6 %/% shrink
  set.seed(1)
  problem <- list(x = rnorm(rows * 10), rewards = rnorm(rows * 2))
  dim(problem$x) <- c(rows, 10)
  dim(problem$rewards) <- c(rows, 2)
  search_tree(problem$x, problem$rewards, threads = 2)
  status <- grep("VmHWM", readLines("/proc/self/status"), value = TRUE)
  peak <- as.double(gsub("\\D", "", status)) * 1024
  input <- as.double(object.size(problem))
  data.frame(rows, input_mb = input / 1e6, peak_mb = peak / 1e6, ratio = peak / input)
}

sections$peers <- function() {
  compare(read.table(header = TRUE, text = "
    rows  covariates values depth actions target
    20000 10         0      2     2       100
    1000  10         0      3     2       100
    20000 10         20     2     2       10
    5000  10         10     3     2       10
    10000 60         2      3     2       10
    500   30         2      4     2       10
    5000  10         0      2     4       10
  "), list(fastpolicytree = fastpolicytree::fastpolicytree))
}

sections$shapes <- function() {
  compare(read.table(header = TRUE, text = "
    rows   covariates values    depth actions
    100000 10         0         1     2
    100000 10         2         1     20
    100000 2          2         2     20
    100    200        0         2     2
    1000   200        2         2     2
    300    10         0         2     20
    1000   10         5         3     20
    2000   20         0/2/2/5/2 2     2
    300    10         0/2/2/5/2 3     3
    40     4          0         4     2
    500    8          2         5     2
  "), list(fastpolicytree = fastpolicytree::fastpolicytree, policytree = policytree::policy_tree))
}

sections$large <- function() {
  do.call(rbind, lapply(unique(c(signal, "noise")), function(effect) {
    problem <- make_problem(1e6, 10, effect = effect)
    sorting <- seconds(function() for (column in 1:10) order(problem$x[, column]))
    search <- ours(problem, 2, threads = 2)
    data.frame(rows = nrow(problem$x), effect, search, order = sorting, ratio = search / sorting)
  }))
}

sections$threads <- function() {
  do.call(rbind, Map(function(rows, covariates, values, depth) {
    problem <- make_problem(rows, covariates, values)
    one <- ours(problem, depth)
    two <- ours(problem, depth, threads = 2)
    data.frame(rows = nrow(problem$x), covariates, values, depth, one, two, faster = one / two)
  }, c(1e6, 5000, 5000), c(10, 10, 60), c(0, 0, 2), 2:4))
}

sections$features <- function() {
  do.call(rbind, Map(function(rows, depth) {
    problem <- make_problem(rows, 10)
    changed <- function(columns, change) {
      problem$x <- as.data.frame(problem$x)
      problem$x[columns] <- lapply(problem$x[columns], change)
      ours(problem, depth)
    }
    blank <- function(values) replace(values, runif(length(values)) < 0.1, NA)
    times <- c(
      leaf_size = ours(problem, depth, min_leaf = ceiling(sqrt(nrow(problem$x)) / 2)),
      factors_3 = changed(c(1, 4, 5), function(values) cut(rank(values), 6, letters[1:6])),
      factor_12 = changed(5, function(values) cut(rank(values), 12, letters[1:12])),
      missing_3 = changed(c(1, 4, 5), blank), missing_10 = changed(1:10, blank)
    )
    plain <- ours(problem, depth)
    data.frame(rows = nrow(problem$x), depth, plain, times_plain = t(times / plain))
  }, c(20000, 1000), 2:3))
}

chosen <- intersect(arguments, names(sections))
for (name in if (length(chosen) > 0) chosen else names(sections)) {
  cat(sprintf("\n%s (seconds; signal: %s; 0 values means continuous)\n", name, signal))
  print(sections[[name]](), digits = 3, row.names = FALSE, width = 120)
}
