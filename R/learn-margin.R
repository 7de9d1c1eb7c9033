#' Learn a policy when effects are bounded away from zero
#'
#' For problems where no one's effect is within `margin` of zero. The first step learns an
#' abstaining policy with a bonus of `margin / 2`. The second decides the rows where it abstains, so
#' the result never abstains. Both steps use the covariates of `rules`.
#'
#' `refine = "cate"` regresses the effect on the covariates there, and treats where the fitted
#' effect is positive. `refine = "cells"` is the paper's FiniteD mode, for covariates that take few
#' values: it picks the better arm in each cell of equal covariates.
#'
#' By default both steps read [effect_model()]'s effects on all rows, and the second is kept only
#' if it pays for its split, as in [welfare_policy()]. `regularize = FALSE`, or giving `split`,
#' `delta` or `constant`, runs Algorithm 2 of the paper: two thirds of the rows take the first step,
#' by the two-stage method, and the last third takes the second. The first-stage rule then decides
#' any cell that the last third never shows, and the whole region if it shows fewer than five rows.
#'
#' @inheritParams abstaining_policy
#' @param margin The smallest size of any effect, as one number above 0 in the outcome's units.
#' @param refine `"cate"` or `"cells"`.
#' @param split Each row's part, as a numeric vector of 1s, 2s and 3s. `NULL` deals three thirds,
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
                          learner = "additive", delta = 0.05, constant = 1, regularize = TRUE) {
  check_study(study)
  rules <- bind_rules(rules, study)
  rlang::check_required(margin)
  check_positive(margin)
  check_choice(refine, c("cate", "cells"))
  check_learner(learner)
  check_flag(regularize)
  regularize <- all(regularize, is.null(split), missing(delta), missing(constant))
  radius <- near_optimal_settings(delta, constant)
  names <- rule_names(rules, study$x)
  if (refine == "cells") check_few_cells(study$x, names)
  parts <- if (!regularize) draw_split(study, c(1, 1, 1), split)
  scores <- study_scores(study)
  settle <- function(rows, effect, otherwise, columns = names) {
    if (length(rows) < min_rows_per_arm) return(otherwise)
    part <- study_rows(study, rows)
    if (length(columns) == 0) return(leaf(arm_decision(sum(part$weights * effect[rows]) > 0)))
    if (refine == "cells") return(refine_by_cells(part, effect[rows], columns, otherwise))
    refine_by_effect(part, effect[rows], columns, learner)
  }
  found <- if (regularize) {
    supported_margin_rule(study, rules, scores, margin, settle)
  } else {
    published_margin_rule(study, rules, scores, margin, settle, parts, radius)
  }
  arguments <- c(if (!regularize) radius[c("delta", "constant")], list(
    rules = rules, margin = margin, refine = refine, regularize = regularize,
    learner = self_contained(learner, study_size(study))
  ))
  details <- c(
    list(margin = margin, refine = refine, share_refined = mean(study$weights * found$open)),
    constraint_details(found), evidence_details(study, rules, scores, regularize)
  )
  new_fit("margin_policy", arguments, study, found$rule, found$exact, scores, details)
}

# Algorithm 2. `settle(rows, effect, otherwise)` learns the rule for the rows left `open`.
published_margin_rule <- function(study, rules, scores, margin, settle, parts, radius) {
  early <- which(parts < 3)
  stage <- first_stage(
    study_rows(study, early), rules, score_rows(scores, early), parts[early], radius
  )
  found <- second_stage(stage, margin / 2)
  found$open <- rule_decisions(found$rule, study$x) == abstain
  refined <- settle(which(parts == 3 & found$open), effect_scores(scores), found$first)
  replace(found, "rule", list(resolve_leaves(found$rule, refined)))
}

supported_margin_rule <- function(study, rules, scores, margin, settle) {
  target <- search_target(study, rules, effect_scores(scores), regularize = TRUE)
  found <- direct_search(study, target)(margin / 2)
  found$open <- rule_decisions(found$rule, study$x) == abstain
  gains <- row_shares(study) * target$effect
  arm <- leaf(arm_decision(sum(gains[found$open]) > 0))
  refined <- settle(which(found$open), target$effect, arm, rule_names(target$rules, study$x))
  rule <- simplify_rule(resolve_leaves(found$rule, refined))
  worth <- function(decisions) sum(gains * treated_probability(decisions))
  replace(found, "rule", list(prune_rule(rule, study$x, worth, target$penalty)))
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

refine_by_cells <- function(part, effect, names, otherwise) {
  columns <- frame_columns(part$x, names)
  keys <- cell_keys(columns)
  gain <- cluster_sums(part$weights * effect, keys)
  first_rows <- which(!duplicated(keys))
  current <- rule_decisions(otherwise, frame_rows(part$x, first_rows))
  graft(otherwise, function(decision) {
    better <- arm_decision(gain > 0)
    overruled <- first_rows[current == decision & better != decision & gain != 0]
    if (length(overruled) == 0) return(leaf(decision))
    cells <- cells_condition(lapply(columns, `[`, overruled))
    branch(cells, leaf(bitwXor(abstain, decision)), leaf(decision))
  })
}

refine_by_effect <- function(part, effect, names, learner) {
  encoder <- nuisance_encoder(part$x, learner, names)
  design <- encode(encoder, part$x)
  model <- fit_nuisance(learner, design, effect, part$weights, part$cluster)
  if (is.function(model$fit)) {
    model$fit <- detached(model$fit, function(predictor) predictor(design), nrow(design))
  }
  branch(effect_condition(model, encoder, part$x$specs[names]), leaf(to_treated), leaf(to_control))
}
