#' Describe a trial or an observational study
#'
#' Checks the data once, for every other function in the package. A study holds the rows and a
#' recipe for scores. The scores are computed later, because each method decides which rows a
#' nuisance model may see. Making a study draws no random numbers. It keeps its own copy of the
#' data, so sorting or editing a data.table afterwards does not change it.
#'
#' @section Covariates:
#' Numbers, logicals, dates, factors and text all work, and so do terms such as `log(x)`. Ordered
#' factors split in order, and a computed time difference counts in days. An interaction `a * b`
#' only names its covariates; write `I(a * b)` for the product. Rows with a missing or blank
#' covariate are kept, and rules learn where they go. Make a factor of numbers that are labels, such
#' as site codes: a rule cuts a number in order.
#'
#' These are refused by name: numbers or dates stored as text, labels that differ only in case or
#' spaces, more than 1,000 labels or too few rows for each, and identifiers caught by `.`. So is a
#' comparison, here or in a rule, that sets text against a number or misses a label by its spelling,
#' as `sex == "male"` misses `"Male"`. A factor of hundreds of sites can be adjusted for, but trees
#' search 200 levels at most, so leave it out of their `covariates`. Use only covariates measured
#' before treatment: the package cannot tell.
#'
#' A row's covariates, and so its decision, depend on that row alone. Terms and rules that use other
#' rows, such as `x - mean(x)`, or the clock, such as `Sys.Date() - birth`, are refused. New
#' date-times are read in the time zone of the study's column, whatever zone they are labelled with.
#' Text such as `"2024-01-01 12:00"` keeps the zone of the machine on which it was first read.
#'
#' @section Value labels:
#' haven reads SPSS, Stata and SAS files as codes with value labels. A covariate in which every code
#' has a label is a set of categories, and rules print its labels; write `as.numeric(x)` to cut its
#' codes in order. A scale that labels only some values stays a number. In a formula, `sex == 2`,
#' `sex == "female"` and `haven::as_factor(sex) == "female"` all work. New data may hold the codes
#' or the labels, and if it gives the same labels other codes, the labels decide.
#'
#' Labels also name the arms, which still answer to their codes. An outcome labelled yes and no is 1
#' for yes, whatever its codes. Codes that SPSS declares to be missing are missing values.
#'
#' @section Checks against the data:
#' A known propensity is refused if the number treated contradicts it, either overall or within a
#' label or a range of some covariate. A right one is refused about once in a million studies, as
#' long as rows that were assigned together are given as a `cluster`. Rows with no outcome count
#' too, so uneven dropout is not blamed on it.
#'
#' Scores made elsewhere are refused if they have the form `(-g, g)` or the wrong sign, if they are
#' unrelated to their rows' outcomes, or, in a trial, if their average effect is far from the
#' data's. A small study cannot show all such faults. A matrix whose control column is zero states
#' each row's reward for treatment, and only its sign is checked.
#'
#' @section Missing outcomes:
#' With `drop_missing = TRUE`, results are still for all the rows that have an arm, so keep those
#' with no outcome in `data`. They assume that outcomes are missing at random: among rows with the
#' same arm and covariates, whether the outcome is seen says nothing about it. The data cannot check
#' that. `print()` gives the number missing in each arm.
#'
#' The chance of an outcome is cross-fitted in each arm, by the additive learner unless `learner` is
#' `"linear"`, and each residual is divided by it. Scores are then right if either that model or the
#' outcome model is, and values and tests use such scores even if you ask for `"ipw"`. An arm with
#' only a handful missing gets one chance for all its rows. A group with clearly few outcomes,
#' under a tenth of its arm's rate, lacks overlap: intervals widen, and its rows never count towards
#' a certificate.
#'
#' A row with no outcome that also lacks its weight, cluster, stratum, cost, propensity or fold is
#' left out altogether.
#'
#' @section Arms assigned by cluster:
#' If the rows of each `cluster` share an arm, a rule that parts a cluster was never tried: a letter
#' to one member of a household reaches the others too. So rule classes then search only the
#' covariates that are constant within clusters, and a fit's `summary()` lists those left out. The
#' nuisance models still use them all. To target on a cluster's make-up, add a column such as its
#' mean age.
#'
#' If each row can have its own arm and affects no other row, name the covariates in the class, as
#' in `tree_rules(covariates = ~ . + age)`. Any other rule or baseline that parts clusters gives a
#' warning when it is fitted, valued or tested.
#'
#' @section Strata:
#' With `strata`, differences between strata no longer count as noise in a gain or an effect.
#'
#' * A small stratum is one independent unit, like a cluster, so fifty pairs give 49 degrees of
#'   freedom. No fold or split parts it. A stratum is small if it has fewer than two rows or
#'   clusters of an arm, or fewer than five where at least ten strata do.
#' * Where a stratum has two or more of each arm, an arm's outcome model is adjusted by the mean
#'   residual of the stratum's other rows or clusters. Scores made elsewhere are not adjusted.
#' * Larger strata count as fixed categories. If they are a sample, such as 30 of a country's
#'   schools, and the result is to hold for the rest, give them as `cluster` too.
#'
#' Values and tests use doubly robust scores even if you ask for `"ipw"`. The nuisance models see
#' the labels of up to 50 larger strata and, if propensities are estimated, each stratum's share
#' treated. A rule can use the stratum only if it is in the formula too.
#'
#' @section Scores:
#' A row's score for arm `d` is `g(d, x) + 1{D = d} (y - g(d, x)) / P(D = d | x)`. With
#' `scores = "dr"` the regression `g` is cross-fitted; with `"ipw"` it is zero.
#'
#' Estimated propensities are cross-fitted too, and then recalibrated on the held-out arms. Results
#' then assume that the covariates hold every common cause of arm and outcome, and that `learner`
#' can fit the shape of one of the two; values and tests use doubly robust scores even if you ask
#' for `"ipw"`. Each arm's chance is kept above 2% of that arm's share of the rows. A row where it
#' is under 10% of the share lacks overlap; `summary()` counts them.
#'
#' @param formula A formula, `outcome ~ covariates`. `.` is every column that has no other role,
#'   and `y ~ 1` is valid. The outcome is numeric, logical or yes/no; for other labels name the
#'   event, as in `status == "alive" ~ age`. Its largest size must be from `1e-50` to `1e50`.
#' @param data A data frame. Wholly empty rows are ignored.
#' @param treatment A string: the name of the column that holds the two arms.
#' @param treated The treated arm's label. Not needed for 0/1 or logical arms.
#' @param propensity The known chance of the treated arm: one number, a numeric vector or a
#'   column's name. `NULL` estimates it.
#' @param scores `"dr"` (doubly robust) or `"ipw"` (inverse propensity weighted, uncentred). Or
#'   scores made elsewhere, on the outcome's scale and before cost: a numeric matrix with columns
#'   (control, treated), as from `policytree::double_robust_scores()`; a numeric vector of effect
#'   scores, as from `grf::get_scores()`; or a fitted `grf::causal_forest()`, whose weights and
#'   clusters the study takes unless you give others.
#' @param learner The nuisance model: `"additive"`, `"linear"`, `"forest"`, or a
#'   `function(x, y, weights)` of a numeric matrix that returns a `function(x)`. See
#'   [nuisance_learners].
#' @param weights Sampling weights: a numeric vector or a column's name. Rows of weight zero are
#'   dropped. Weights under which ten rows or fewer dwarf the rest a billionfold are refused.
#' @param cluster Groups of rows that are not independent: a vector or a column's name. Standard
#'   errors respect them, and none straddles a split or a fold. Here and for `propensity`,
#'   `weights`, `cost` and `folds`, a column can also be named by a formula, such as `~ site`.
#' @param cost The cost of treating a row, in the outcome's units: one number, a numeric vector or
#'   a column's name. It always counts against treatment.
#' @param maximize `TRUE`, or `FALSE` where a lower outcome is better. Reported values and effects
#'   keep the outcome's own sign.
#' @param folds For cross-fitting and cross-validation: a whole number of folds, at least 3, or
#'   each row's fold as a vector or a column's name. A number deals the rows of each arm out in a
#'   scrambled order that depends only on what the rows hold, not on their order or on the seed.
#' @param drop_missing `TRUE` lets like rows stand for those whose outcome is missing; see Missing
#'   outcomes. Rows whose treatment is missing are left out. `FALSE` refuses both.
#' @param strata The groups within which the arms were assigned in fixed shares, such as sites,
#'   blocks or matched pairs: a vector, a column's name or a formula. See Strata.
#' @param outcome_range The lowest and highest possible outcome, as two numbers; a yes/no outcome
#'   needs none. Intervals and certificates use it for rows among which an arm was all but never
#'   tried. With `NULL`, [safe_policy()] keeps the baseline there, and intervals assume the range
#'   that was observed.
#' @return An object of class `policy_study`, with `print()` and `summary()` methods.
#' @examplesIf requireNamespace("speff2trial", quietly = TRUE)
#' data(ACTG175, package = "speff2trial")
#' trial <- policy_study(cd420 ~ age + wtkg + karnof + cd40 + cd80,
#'   data = ACTG175, treatment = "treat", propensity = 0.75
#' )
#' summary(trial)
#' @export
policy_study <- function(formula, data, treatment, treated = NULL, propensity = NULL,
                         scores = "dr", learner = "additive", weights = NULL, cluster = NULL,
                         cost = 0, maximize = TRUE, folds = 5, drop_missing = FALSE,
                         strata = NULL, outcome_range = NULL) {
  if (!inherits(formula, "formula") || length(formula) != 3) {
    refuse_argument("formula", "a formula such as `outcome ~ age + sex`", formula)
  }
  # data.table sorts and edits columns in place, so the study keeps copies.
  data <- rlang::duplicate(as_plain_data(data))
  if (missing(treatment) || !rlang::is_string(tryCatch(treatment, error = identity))) {
    refuse("{.arg treatment} must be a column's name in quotes, as in {.code treatment = \"arm\"}.")
  }
  check_learner(learner)
  check_flag(maximize)
  check_flag(drop_missing)
  forest <- forest_roles(scores, nrow(data))
  given <- list(
    propensity = propensity, weights = weights %||% forest$weights,
    cluster = cluster %||% forest$cluster, cost = cost, strata = strata
  )
  if (length(folds) <= 1 && !is.character(folds)) {
    check_count(folds, min = 3)
  } else {
    given$folds <- folds
  }
  given <- rlang::duplicate(Map(role_name, given, names(given)))
  roles <- Map(role_values, given, list(data), names(given), names(given) %in% single_roles)

  outcome <- capture_outcome(formula, data)
  outcome_name <- expression_name(formula[[2]])
  arm <- role_values(treatment, data, "treatment")
  y <- read_outcome(outcome, outcome_name, data)
  complete <- usable_rows(data, y, arm, roles$weights, drop_missing)
  arms <- read_arms(take_values(arm, complete), treatment, treated)
  every_arm <- arms_of_all(arm, complete, arms$treated)
  kept <- rows_with_arm(complete, every_arm, roles)
  keep <- function(values) if (length(kept) < nrow(data)) take_values(values, kept) else values
  outcome <- new_outcome(outcome, outcome_name, data, maximize, outcome_range, y[complete])
  hidden <- c(outcome$expr$columns, treatment)
  study <- rlang::exec(
    new_sample, study_frame(formula, data, kept, treatment, hidden, role_columns(given, data)),
    keep(y), outcome, !!!read_roles(lapply(roles, keep), kept),
    !!!read_score_recipe(scores, y, every_arm, arms$labels, kept),
    treated = keep(every_arm), labels = arms$labels, treatment = treatment, learner = learner,
    kept = kept, data_rows = nrow(data),
    left_out = if (drop_missing) sum(!incomplete_rows(data, y, arm, roles$weights) %in% kept),
    role_names = lapply(given[c("weights", "cluster")], function(role) {
      if (!is.null(role)) role_columns(list(role), data)
    })
  )
  study <- with_fillers(study)
  check_arm_not_copied(study)
  check_propensity_fits(study)
  check_scores_fit(complete_rows(study), has_dropout = any(is.na(y) != is.na(arm)))
  study$by_cluster <- is_assigned_by_cluster(study)
  study <- with_strata(study, keep(roles$strata))
  study <- with_lots(study)
  study$fold <- study_folds(study, keep(roles$folds) %||% folds)
  structure(with_response(study), class = "policy_study")
}

single_roles <- c("propensity", "cost")

# The frame's data leaves out the outcome and the arm, so that no rule can read them.
study_frame <- function(formula, data, kept, treatment, hidden, role_columns) {
  if (length(kept) < nrow(data)) data <- take_rows(data, kept)
  covariates <- study_covariates(formula, data, treatment, role_columns)
  data[names(data) %in% setdiff(hidden, unlist(lapply(covariates, variable_names)))] <- NULL
  training_frame(covariates, environment(formula), data)
}
