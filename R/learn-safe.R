#' Test whether a new rule beats the current one
#'
#' Tests candidate rules against `baseline`. The verdict is to keep the baseline, to adopt one arm
#' for everyone, or to adopt a targeted rule, with a lower bound on what the change gains. The
#' chance of adopting a rule that is no better than the baseline is at most `delta`. Keeping the
#' baseline is not evidence that no better rule exists.
#'
#' The promise covers one call, and neither the seed nor the order of the rows changes its verdict.
#' Calling again with other classes, methods or splits until a rule passes breaks it.
#'
#' @section The default procedure:
#' Rules that are fixed in advance need no rows to learn from, so they are tested on all rows. These
#' are the two single arms, with half of `delta`, or the members of [finite_rules()], with it all.
#'
#' The other half tests one learned rule, which keeps only the splits that the data supports; see
#' [welfare_policy()]. It is a rule of the class, or the baseline amended by one on each side. It is
#' learned on three quarters of the rows, in growing batches, and each step is valued on all the
#' rows that it has not seen. So nine tenths of the rows take part in its test. This is the cram
#' method of Jia, Imai and Li.
#'
#' A targeted rule is adopted only if it is shown to beat the baseline, and also every single arm
#' that has passed.
#'
#' @section Other methods:
#' These learn candidates on one part of the rows and test them on the other. They are never
#' regularised, and make no comparison with a single arm.
#'
#' * `"anchored"` with `regularize = FALSE` learns on two fifths of the rows. It charges a switching
#'   penalty for each override of the baseline, and for each penalty searches both the scores and
#'   the outcome models' fitted effects, on each side of the baseline apart. It returns the
#'   candidate with the best bound.
#' * `"abstention"` is Algorithm 3 of the paper: an abstaining policy for each bonus of a grid,
#'   which follows the baseline where it abstains. It returns the first that passes.
#' * `"ewm"` tests the one rule that did best on the training part.
#' * `"hcpi_t"` and `"hcpi_ci"` (Thomas et al.) pick one rule on a fifth of the rows by its
#'   predicted bound. They test it with Student's bound, which shares the faults of the normal one,
#'   or with a clipped empirical Bernstein bound, which needs many rows.
#'
#' @section The test:
#' The paper's normal bound certifies far too often when outcomes are rare or skewed, arms are
#' unequal, or few rows or clusters differ from the baseline. The guarded test adds to the test part
#' one harmful row or cluster, sized from the whole study's residuals, and takes a quantile of the
#' Bayesian bootstrap. It draws no random numbers, and its bounds hold for all candidates at once.
#' No test can allow for outcomes far more extreme than any in the study.
#'
#' With estimated propensities the verdict also assumes that the covariates hold every common cause
#' of arm and outcome, and the test uses doubly robust scores even if the study asks for IPW.
#'
#' Where one arm was all but never tried, nothing in the data limits its harm. Without an
#' `outcome_range`, such groups keep the baseline in every candidate, so that even a single arm is
#' returned as a rule with exceptions. These use only the covariates that `rules` may use. With a
#' range, or a yes/no outcome, a changed row that lacks overlap is counted at its worst, and never
#' in a candidate's favour. So are the scattered rows that no simple rule picks out, within the
#' range that was observed. A group that would hold fewer than about six rows of an arm cannot be
#' told from chance, or about fifteen if it takes two conditions; if you know of one, leave it out
#' of the study. Nor is a rule certified, with no range, if the rows that it changes hold none of an
#' arm.
#'
#' A rule is never valued on rows that it was learned from. Scores that you gave to [policy_study()]
#' come from models that saw every row, so they are used for the test only, and candidates learn
#' from the study's own `learner`.
#'
#' @inheritParams welfare_policy
#' @param baseline The current rule: one arm's label, a one-sided formula or a function of the data
#'   that is `TRUE` for the rows to treat, or a fitted policy. Its abstentions count as coin flips.
#'   It should not have been learned from this study's rows.
#' @param method `"anchored"`, `"abstention"`, `"ewm"`, `"hcpi_t"` or `"hcpi_ci"`.
#' @param delta The largest chance of a false certificate, as one number above 0 and below 0.5.
#' @param split Each row's part, as a numeric vector: 1 to learn from and 2 to test a learned rule
#'   on. `NULL` deals the rows out, stratified by arm and keeping clusters whole.
#' @param test `"guarded"`, or `"normal"` to replicate the paper's bound with Bonferroni's
#'   correction. The HCPI methods have their own bounds.
#' @param grid The switching penalties or bonuses to try, as a numeric vector in the outcome's
#'   units. `NULL` is no penalty in the default procedure. The other methods scale them by the
#'   training part: bonuses by the outcome's standard deviation, and penalties by the standard error
#'   of the mean effect.
#' @param outcome_range The lowest and highest possible outcome, as two numbers, in place of the
#'   study's own `outcome_range`. With neither, `"hcpi_ci"` takes the range that was observed.
#' @return A fitted policy; see [safepolicy_fit] for its methods. It is the rule that was tested if
#'   one passed, and otherwise the baseline. `glance()` has the `verdict` (`"baseline"`,
#'   `"single arm"` or `"targeted rule"`), `certified`, and the `lower_bound` and `estimate` of the
#'   gain of the adopted candidate, or else of the one with the best bound. `bound_over_arm` is a
#'   targeted rule's lower bound over the single arms that passed, or `NA`. A gain is an improvement
#'   net of cost, so it is positive for a better rule even where a lower outcome is better, and
#'   `certified` is `lower_bound > 0`. The fit's `candidates` and `changes` are data frames of the
#'   rules tested and of the groups whose arm changes.
#' @references Sawarni, Jin, Whitehouse and Syrgkanis (2026). Policy learning with abstention.
#'
#' Jia, Imai and Li (2024). The cram method for efficient simultaneous learning and evaluation.
#'
#' Thomas, Theocharous and Ghavamzadeh (2015). High confidence policy improvement. *ICML*.
#' @family learners
#' @seealso `vignette("safe-improvement", package = "safepolicy")` for measured error rates.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + wtkg + karnof + cd40 + cd80,
#'   data = ACTG175, treatment = "treat", propensity = 0.75
#' )
#' fit <- safe_policy(trial, baseline = ~ cd40 < 350)
#' summary(fit)
#' glance(fit)
#' @export
safe_policy <- function(study, baseline, rules = tree_rules(), method = "anchored", delta = 0.05,
                        split = NULL, test = "guarded", grid = NULL, outcome_range = NULL,
                        regularize = TRUE) {
  check_study(study)
  if (missing(baseline)) refuse("Give {.arg baseline}: the rule in use today, such as an arm.")
  check_safety_settings(method, delta, test, grid)
  check_flag(regularize)
  study <- with_outcome_range(study, outcome_range)
  setup <- list(
    baseline = bind_baseline(baseline, study), rules = bind_rules(rules, study), method = method,
    delta = delta, test = test, grid = grid, outcome_range = outcome_range,
    regularize = regularize && method == "anchored"
  )
  run <- if (setup$regularize) test_in_order else test_on_split
  treats <- policy_probabilities(setup$baseline, study$x)
  tested <- run(study, c(setup, list(untried = untried_rule(study, setup$rules))), treats, split)
  heterogeneity <- heterogeneity_p(study, tested$scores, rule_names(setup$rules, study$x))
  new_safe_policy(with_covariates_of(study, setup$baseline), setup, tested, heterogeneity)
}

# The papers' procedure: candidates from one part of the rows, tested on the other.
test_on_split <- function(study, setup, treats, split) {
  recipe <- safety_recipe(setup$method, setup$test)
  tested <- draw_split(study, recipe$shares, split) == 2
  test_units <- count_test_units(study, which(tested))
  train <- training_part(study, !tested, treats)
  candidates <- lapply(recipe$propose(train, c(setup, test_units = test_units)), function(one) {
    one <- with_treats(one, study, setup$baseline, sum(tested))
    sparing_untried(one, setup, study, treats)
  })
  part <- testing_part(study, treats, train, tested)
  gains <- bounded_gains(part, changes_from(treats, candidates), setup$delta, recipe$bound)
  results <- candidate_table(candidates, gains, part)
  list(candidates = candidates, results = results, scores = part$scores)
}

test_bounds <- function(test) if (test == "guarded") guarded_bounds else normal_bounds

safety_recipe <- function(method, test) {
  shared <- test_bounds(test)
  switch(method,
    anchored = list(shares = c(2, 3), propose = anchored_candidates, bound = shared),
    abstention = list(shares = c(1, 1), propose = abstention_candidates, bound = shared),
    ewm = list(shares = c(1, 1), propose = welfare_candidates, bound = shared),
    hcpi_t = hcpi_recipe(student_bound),
    hcpi_ci = hcpi_recipe(clipped_bound)
  )
}

check_safety_settings <- function(method, delta, test, grid) {
  check_choice(method, c("anchored", "abstention", "ewm", "hcpi_t", "hcpi_ci"))
  check_choice(test, c("guarded", "normal"))
  if (!is_number(delta) || delta <= 0 || delta >= 0.5) {
    refuse_argument("delta", "one number above 0 and below 0.5, such as 0.05", delta)
  }
  if (!is.null(grid)) check_grid(grid)
}

count_test_units <- function(study, rows) {
  if (is.null(study$cluster)) return(length(rows))
  for (part in list(rows, -rows)) {
    counts <- vapply(0:1, function(arm) {
      length(unique(study$cluster[part][study$treated[part] == arm]))
    }, integer(1))
    if (min(counts) < 2) {
      refuse(c(
        "Each of the two parts needs 2 clusters with rows of each arm, and one has {min(counts)}.",
        x = "The study has {count_units(study)} clusters."
      ))
    }
  }
  length(unique(study$cluster[rows]))
}
