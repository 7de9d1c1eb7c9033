#' Learn a policy when effects are bounded away from zero
#'
#' Algorithm 2 of the paper, for problems where no one's effect is within `margin` of zero. Two
#' thirds of the rows learn an abstaining policy with a bonus of `margin / 2`. The last third then
#' decides the rows where it abstains, so the result never abstains. Both steps use the covariates
#' of `rules`.
#'
#' `refine = "cate"` regresses the effect scores on the covariates there, and treats where the
#' fitted effect is positive. `refine = "cells"` is the paper's FiniteD mode, for covariates that
#' take few values: it picks the better arm in each cell of equal covariates. The first-stage rule
#' decides any cell that the last third never shows, and the whole region if it shows fewer than
#' five rows there.
#'
#' @inheritParams abstaining_policy
#' @param margin The smallest size of any effect, as one number above 0 in the outcome's units.
#' @param refine `"cate"` or `"cells"`.
#' @param split Each row's part, as a numeric vector of 1s, 2s and 3s. `NULL` draws three thirds,
#'   stratified by arm and keeping clusters whole.
#' @param learner The model of the effect for `refine = "cate"`; see [nuisance_learners]. A model
#'   of your own is stored without its rows, and refused if it cannot predict without them.
#' @inherit welfare_policy return
#' @inherit abstaining_policy references
#' @family learners
#' @examples
#' set.seed(1)
#' data <- data.frame(a = sample(4, 3000, TRUE), b = sample(4, 3000, TRUE), arm = 0:1)
#' data$y <- data$arm * ifelse(data$a + data$b > 5, 1, -1) + rnorm(3000)
#' trial <- policy_study(y ~ a + b, data, "arm", propensity = 0.5)
#' margin_policy(trial, threshold_rules(), margin = 1, refine = "cells")
#' @export
margin_policy <- function(study, rules = tree_rules(), margin, refine = "cate", split = NULL,
                          learner = "additive", delta = 0.05, constant = 1) {
  check_study(study)
  rules <- bind_rules(rules, study)
  rlang::check_required(margin)
  check_positive(margin)
  check_choice(refine, c("cate", "cells"))
  check_learner(learner)
  radius <- near_optimal_settings(delta, constant)
  names <- rule_names(rules, study$x)
  if (refine == "cells") check_few_cells(study$x, names)
  parts <- draw_split(study, c(1, 1, 1), split)
  scores <- study_scores(study)
  early <- which(parts < 3)
  stage <- first_stage(
    study_rows(study, early), rules, lapply(scores, `[`, early), parts[early], radius
  )
  found <- second_stage(stage, margin / 2)
  abstains <- rule_actions(where_agreed(found$first, found$second), study$x) == abstain
  last <- which(parts == 3 & abstains)
  remainder <- list(
    x = frame_rows(study$x, last), effect = scores$effect[last], weights = study$weights[last],
    cluster = study$cluster[last]
  )
  refined <- if (length(last) < min_rows_per_arm) {
    found$first
  } else if (refine == "cells") {
    refine_by_cells(remainder, names, found$first)
  } else {
    refine_by_effect(remainder, names, learner)
  }
  arguments <- list(
    rules = rules, margin = margin, refine = refine, delta = delta, constant = constant,
    learner = self_contained(learner, study_size(study))
  )
  details <- list(margin = margin, refine = refine, share_refined = mean(study$weights * abstains))
  new_policy(
    "margin_policy", arguments, study, where_agreed(found$first, found$second, refined),
    found$exact, scores, c(details, found$details)
  )
}

# With about one row a cell, the rule would be noise, and a list of the training rows too.
check_few_cells <- function(x, names) {
  cells <- length(unique(cell_keys(frame_columns(x, names))))
  if (cells > frame_size(x) / 10) {
    refuse(c(
      "{.code refine = \"cells\"} needs 10 rows a cell; {frame_size(x)} rows form {cells} cells.",
      i = "Use {.code refine = \"cate\"}, or give {.arg rules} fewer or coarser covariates."
    ))
  }
}

refine_by_cells <- function(remainder, names, otherwise) {
  if (length(names) == 0) return(leaf(as.double(sum(remainder$weights * remainder$effect) > 0)))
  columns <- frame_columns(remainder$x, names)
  keys <- cell_keys(columns)
  gain <- cluster_sums(remainder$weights * remainder$effect, keys)
  first_rows <- which(!duplicated(keys))
  current <- rule_actions(otherwise, frame_rows(remainder$x, first_rows))
  graft(otherwise, function(action) {
    overruled <- first_rows[current == action & gain * (1 - 2 * action) > 0]
    if (length(overruled) == 0) return(leaf(action))
    branch(test_cells(lapply(columns, `[`, overruled)), leaf(1 - action), leaf(action))
  })
}

refine_by_effect <- function(remainder, names, learner) {
  encoder <- learner_encoder(remainder$x, learner, names)
  design <- encode(encoder, remainder$x)
  model <- fit_learner(learner, design, remainder$effect, remainder$weights, remainder$cluster)
  if (is.function(model$fit)) {
    model$fit <- detached(model$fit, function(predictor) predictor(design), nrow(design))
  }
  branch(test_effect(model, encoder, remainder$x$specs[names]), leaf(1), leaf(0))
}
