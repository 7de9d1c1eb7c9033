#' A weighted sum of covariates against a cut
#'
#' The class of rules that treat where `b0 + x'b > 0`, such as
#' "`education - 0.0004 * earnings > 9.5`". The coefficients are in the data's own units, with as
#' few digits as lose nothing on the study's rows, and the printed rule is the rule.
#'
#' A number is one term. A factor, ordered or not, has a term for each level but one, and a
#' covariate with missing values has one more. These print in square brackets, as in
#' `2 * [region is north]`, and count 1 where they hold and 0 elsewhere. The class's VC dimension
#' is the number of terms plus one.
#'
#' With up to two terms, or one covariate that is not an ordered factor, the search is exact, also
#' under a budget. Points that lie on a line to within 14 digits count as lying on it. There may be
#' five million distinct points; on pure noise, the slowest usual case, time grows about as `n^1.5`.
#'
#' With more terms the problem is NP-hard. A local search then sharpens a smooth version of the
#' objective and finishes with exact line searches, from several fixed starts. The fit says that
#' its optimum is unproven. It is never worse on the study's rows than the best of
#' [threshold_rules()]. There may be 1,000 terms, and rows times terms may be 100 million.
#'
#' @inheritParams threshold_rules
#' @inherit threshold_rules return
#' @inherit quadrant_rules references
#' @family rule classes
#' @examples
#' set.seed(1)
#' trial <- data.frame(age = round(runif(500, 20, 80)), bmi = rnorm(500, 26, 4), arm = 0:1)
#' trial$y <- trial$arm * (trial$bmi - 0.2 * trial$age - 16) / 4 + rnorm(500)
#' study <- policy_study(y ~ age + bmi, data = trial, treatment = "arm", propensity = 0.5)
#' welfare_policy(study, linear_rules())
#' @export
linear_rules <- function(covariates = NULL) new_rules("linear_rules", covariates)

max_plane_points <- 5e6
max_linear_terms <- 1000
max_linear_starts <- 48L
max_linear_cells <- 1e8

#' @export
best_rule.linear_rules <- function(rules, x, scores) search_freely(rules, x, scores)

# The covariates enter in their order, one at a time at first and then in doubling steps.
#' @export
nested_classes.linear_rules <- function(rules) {
  names <- rules$covariates
  sizes <- unique(pmin(c(1:3, 2^(2:10)), length(names)))
  c(list(single_arms()), lapply(sizes, function(size) with_covariates(rules, names[seq_len(size)])))
}

#' @export
search_class.linear_rules <- function(rules, problem) {
  check_linear_size(frame_size(problem$x), rule_dimension(rules, problem$x) - 1)
  simpler <- threshold_to_beat(problem)
  blocks <- linear_terms(rules, problem$x)
  terms <- block_terms(blocks)
  one_covariate <- length(blocks) == 1 && blocks[[1]]$spec$kind != "ordered"
  if (one_covariate || length(terms) < 2 || all(problem$scores == 0)) return(simpler)
  if (length(terms) == 2) return(best_half_plane(blocks, problem, simpler))
  if (!is.null(problem$constraint)) return(list(rule = simpler$rule, exact = FALSE))
  starts <- rules[["starts"]] %||% max_linear_starts
  parts <- linear_parts(blocks, call_search(good_half_space_cpp, terms, problem$scores, starts))
  value <- best_gap(parts, problem)$value
  rule <- if (value > simpler$to_beat) shortest_linear_rule(parts, problem, value) else simpler$rule
  list(rule = rule, exact = FALSE)
}

best_half_plane <- function(blocks, problem, simpler) {
  terms <- block_terms(blocks)
  check_plane_size(terms)
  found <- call_search(
    best_half_plane_cpp, terms[[1]], terms[[2]], problem$scores, problem$constraint, simpler$to_beat
  )
  if (is.null(found)) return(simpler)
  rule <- shortest_linear_rule(linear_parts(blocks, found$slopes), problem, found$value)
  # Doubles may be too coarse to write down a line that passes very close to several points.
  value <- assess_rule(rule, problem)$value
  list(rule = if (value > simpler$to_beat) rule else simpler$rule, exact = value >= found$value)
}

check_linear_size <- function(rows, terms) {
  if (terms > max_linear_terms || rows * terms > max_linear_cells) {
    refuse(c(
      "Linear rules allow 1,000 terms, and 100 million rows times terms.",
      x = "There are {as.integer(rows)} rows of {terms} terms.",
      i = "Use fewer {.arg covariates}, or group the levels of a factor."
    ))
  }
}

check_plane_size <- function(terms) {
  if (length(terms[[1]]) <= max_plane_points) return(invisible())
  points <- length(unique(complex(real = terms[[1]], imaginary = terms[[2]])))
  if (points > max_plane_points) {
    refuse(c(
      "The exact search for a linear rule allows five million distinct points, not {points}.",
      i = "Round the two covariates to fewer digits."
    ))
  }
}

#' @export
rule_dimension.linear_rules <- function(rules, x) {
  terms <- vapply(x$specs[rule_names(rules, x)], function(spec) {
    (if (is_categorical(spec)) length(spec$levels) - 1 else 1) + spec$missing
  }, numeric(1))
  sum(terms) + 1
}

#' @export
format.linear_rules <- function(x, ...) "linear rules"
