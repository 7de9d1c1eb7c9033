# The `scores` argument: a recipe's name, or scores that were made elsewhere.

read_score_recipe <- function(scores, y, treated, labels, kept) {
  if (is.character(scores) && !is.matrix(scores)) {
    check_choice(scores, c("dr", "ipw"))
    return(list(scores = scores, given_scores = NULL))
  }
  if (inherits(scores, "causal_forest")) scores <- forest_scores(scores, y, treated)
  if (is.data.frame(scores) || is.numeric(scores)) scores <- as.matrix(scores)
  if (!is.numeric(scores) || nrow(scores) != length(y) || !ncol(scores) %in% 1:2) {
    need <- sprintf("\"dr\", \"ipw\", a causal forest, or a %d x 2 numeric matrix", length(y))
    refuse_argument("scores", need, scores)
  }
  scores <- unname(control_first(scores, labels)[kept, , drop = FALSE])
  check_role(rowSums(scores), "scores", "finite", is.finite, kept)
  check_scale(scores, "`scores`")
  list(scores = c("effects", "given")[ncol(scores)], given_scores = scores)
}

control_first <- function(scores, labels) {
  names <- tolower(colnames(scores))
  control <- if (setequal(names, tolower(labels))) tolower(labels[1]) else "control"
  if (identical(names[2], control)) scores[, 2:1] else scores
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
  do.call(cbind, doubly_robust(y, treated, list(control, control + effect), forest$W.hat))
}
