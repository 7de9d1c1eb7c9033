# The `scores` argument: a recipe's name, or scores that were made elsewhere.

read_score_recipe <- function(scores, y, treated, labels, kept) {
  if (is.character(scores) && !is.matrix(scores)) {
    check_choice(scores, c("dr", "ipw"))
    return(list(scores = scores, given_scores = NULL))
  }
  if (inherits(scores, "causal_forest")) scores <- forest_scores(scores, y, treated)
  scores <- score_matrix(scores)
  if (!is.numeric(scores) || nrow(scores) != length(y) || !ncol(scores) %in% 1:2) {
    need <- sprintf("\"dr\", \"ipw\", a causal forest, or a %d x 2 numeric matrix", length(y))
    refuse_argument("scores", need, scores)
  }
  scores <- unname(control_first(scores, labels)[kept, , drop = FALSE])
  scores[is.na(y[kept]), ] <- 0
  check_role(rowSums(scores), "scores", "finite", is.finite, kept)
  check_scale(scores, "`scores`")
  list(scores = c("effects", "given")[ncol(scores)], given_scores = scores)
}

score_matrix <- function(scores) {
  if (is.numeric(scores) && NCOL(scores) == 1) return(as.matrix(plain_column(scores, "scores")))
  if (is.data.frame(scores)) do.call(cbind, Map(plain_column, scores, "scores")) else scores
}

control_first <- function(scores, labels) {
  names <- tolower(colnames(scores))
  spellings <- lapply(list(labels, attr(labels, "codes")), tolower)
  control <- Find(function(arms) setequal(names, arms), spellings)[1] %||% "control"
  if (isTRUE(names[2] == control)) scores[, 2:1] else scores
}

# The weights and clusters of a forest that was fitted to `count` rows.
forest_roles <- function(forest, count) {
  if (!inherits(forest, "causal_forest") || length(forest$Y.orig) != count) return(list())
  cluster <- if (length(forest$clusters) > 0) renumber(forest$clusters)
  equalised <- !is.null(cluster) && isTRUE(forest$equalize.cluster.weights)
  list(
    weights = if (equalised) 1 / tabulate(cluster)[cluster] else forest$sample.weights,
    cluster = cluster
  )
}

# Doubly robust scores from the forest's own out-of-bag predictions.
forest_scores <- function(forest, y, treated) {
  same <- function(a, b) isTRUE(all.equal(as.double(a), as.double(b)))
  if (!same(forest$Y.orig, y) || !same(forest$W.orig, treated)) {
    refuse(c(
      "The forest in {.arg scores} was fitted to another outcome or treatment.",
      i = "Fit it to the rows of {.arg data}, in their order, with the treated arm as 1."
    ))
  }
  rlang::check_installed("grf")
  effect <- stats::predict(forest)$predictions
  control <- forest$Y.hat - forest$W.hat * effect
  doubly_robust(y, treated, unname(cbind(control, control + effect)), by_arm(forest$W.hat))
}

# cbind(0, reward) claims nothing about the outcomes: it states what treating each row is worth.
are_plain_rewards <- function(study) {
  study$scores == "given" && all(study$given_scores[, 1] == 0)
}

# An effect score is tau(x) + h (y - mu(x)), where h is the signed inverse propensity. So it has the
# mean of h y, and rises with it. The other arm's scores fall, and other rows' do neither.
check_scores_fit <- function(study, has_dropout) {
  scores <- study$given_scores
  if (is.null(scores)) return(invisible())
  effect <- if (ncol(scores) == 2) scores[, 2] - scores[, 1] else scores[, 1]
  if (any(effect != 0) && all(rowSums(scores) == 0)) {
    refuse(c(
      "The columns of {.arg scores} are {.code (-g, g)}, which are not the arms' mean outcomes.",
      i = "If {.code g} holds effect scores, every gain would double. Give {.code g} alone."
    ))
  }
  probability <- study$propensity %||% stats::weighted.mean(study$treated, study$weights)
  inverse <- (study$treated - probability) / (probability * (1 - probability))
  own <- inverse * (study$y - stats::weighted.mean(study$y, study$weights))
  check_scores_link(study, score_link(study, effect, own, inverse))
  if (!is.null(study$propensity) && !has_dropout && !are_plain_rewards(study)) {
    check_scores_mean(study, effect, own)
  }
}

is_beyond_chance <- function(distance, error) {
  isTRUE(distance > error$std.error * stats::qt(1 - false_refusal / 4, error$df))
}

# The slope of the data's `own` scores on the given ones, after taking out of both what numeric
# covariates explain of the outcome. Right scores with a fair outcome model on either side have
# about the `expected` slope.
score_link <- function(study, effect, own, inverse) {
  rows <- spread_rows(length(effect), 20000)
  columns <- frame_columns(study$x, names(study$x$specs))
  numbers <- Filter(function(values) is.numeric(values) && !anyNA(values), columns)
  numbers <- lapply(utils::head(numbers, min(50, length(rows) %/% 20)), `[`, rows)
  inverse <- inverse[rows]
  effect <- effect[rows]
  controls <- qr(cbind(1, inverse, inverse * do.call(cbind, numbers)))
  given <- qr.resid(controls, effect)
  own <- qr.resid(controls, own[rows])
  if (sum(given^2) <= 1e-12 * sum(effect^2)) return(NULL)
  slope <- sum(given * own) / sum(given^2)
  influence <- given * (own - slope * given) / mean(given^2)
  pairs <- list(cbind(given, own), cbind(rank(effect), rank(own)), cbind(effect, inverse))
  correlations <- suppressWarnings(vapply(pairs, function(pair) stats::cor(pair)[2], numeric(1)))
  list(
    slope = slope, expected = min(1, sum(own^2) / sum(given^2)),
    error = mean_with_error(influence, rep(1, length(rows)), study$cluster[rows]),
    is_absent = isTRUE(all(abs(correlations) < 3.5 / sqrt(length(rows))))
  )
}

check_scores_link <- function(study, link) {
  if (is.null(link)) return(invisible())
  if (link$slope < -0.5 * link$expected && is_beyond_chance(-link$slope, link$error)) {
    refuse(c(
      "{.arg scores} fall as the treated rows' outcomes rise, so they have the wrong sign.",
      i = "Give (control, treated) with {.val {study$labels[2]}} as the treated arm.",
      i = "Keep the outcome's own sign, whatever {.arg maximize} is."
    ))
  }
  is_weak <- is_beyond_chance(0.4 * link$expected - link$slope, link$error)
  if (link$is_absent && is_weak && !are_plain_rewards(study)) {
    refuse(c(
      "{.arg scores} are unrelated to the outcomes and arms of their rows.",
      i = "They must be for this outcome and the rows of {.arg data}, in the same order.",
      i = "Were the rows sorted, merged or filtered after the scores were made?"
    ))
  }
}

# Scores from estimated propensities may differ a little in mean, however many the rows.
check_scores_mean <- function(study, effect, own) {
  excess <- mean_with_error(effect - own, study$weights, study$cluster)
  if (is_beyond_chance(abs(excess$estimate) - 0.01 * stats::sd(own), excess)) {
    means <- signif(c(mean(study$weights * effect), mean(study$weights * own)), 3)
    refuse(c(
      "{.arg scores} give an average effect of {means[1]}, but the data give about {means[2]}.",
      i = "They must be for this outcome, on its own scale and before cost."
    ))
  }
}
