#' One covariate against one cut
#'
#' The class of rules such as "treat if `age <= 40`": one covariate against one cut, in either
#' direction, or else treat everyone or no one. A factor is split into any two sets of levels, and
#' an ordered factor in order. The search learns the side on which missing values go.
#'
#' The search is exact, and takes up to 500 million rows and 200 levels a factor. Under a budget or
#' another constraint it is exact too, unless a factor has more than 20 levels, counting "missing"
#' as one; the fit then reports its gap to a bound.
#'
#' The class's VC dimension is at most the largest `d` for which `2^d` does not exceed the number
#' of ways in which its rules can label `d` rows.
#'
#' @param covariates A one-sided formula that picks from the study's covariates, such as
#'   `~ age + sex`, or `NULL` for all of them. Where arms were assigned by cluster, one that varies
#'   within clusters is searched only if it is named; see [policy_study()].
#' @return A rule class, for the `rules` argument of any learner.
#' @family rule classes
#' @examples
#' set.seed(1)
#' trial <- data.frame(age = round(runif(500, 20, 80)), bmi = rnorm(500, 26, 4), arm = 0:1)
#' trial$y <- trial$arm * (50 - trial$age) / 10 + rnorm(500)
#' study <- policy_study(y ~ age + bmi, data = trial, treatment = "arm", propensity = 0.5)
#' welfare_policy(study, threshold_rules())
#' @export
threshold_rules <- function(covariates = NULL) new_rules("threshold_rules", covariates)

#' @export
best_rule.threshold_rules <- function(rules, x, scores) search_freely(rules, x, scores)

#' @export
search_class.threshold_rules <- function(rules, problem) best_threshold(problem)

# The best rule that follows `yes` where one condition holds, and `no` elsewhere. The problem's
# scores and constraint must say what each row adds by following `yes` instead of `no`.
best_threshold <- function(problem, yes = leaf(to_treated), no = leaf(to_control), leaves = NULL) {
  found <- call_search(
    best_threshold_cpp, rule_columns(problem$rules, problem$x), problem$scores, problem$constraint,
    leaves
  )
  list(rule = condition_rule(found$condition, problem, yes, no), exact = found$exact)
}

# The larger classes hold the threshold rules, and give way to one unless they can beat it.
threshold_to_beat <- function(problem) {
  found <- best_threshold(problem)
  assessed <- assess_rule(found$rule, problem)
  c(found, list(to_beat = max(problem$to_beat, if (assessed$feasible) assessed$value)))
}

#' @export
rule_dimension.threshold_rules <- function(rules, x) conditions_dimension(rules, x, 1)

# A class can shatter d rows only if it labels them in 2^d ways. Besides the two constants, a number
# gives 2 (d - 1) conditions, or twice that with missing values, and a factor one for each subset.
conditions_dimension <- function(rules, x, conditions) {
  d <- seq_len(1000)
  counts <- lapply(x$specs[rule_names(rules, x)], function(spec) {
    if (spec$kind == "factor") return(2^pmin(d, length(spec$levels) + spec$missing) - 2)
    2 * (d - 1) * (1 + spec$missing)
  })
  max(which(d <= conditions * log2(Reduce(`+`, counts, 2))))
}

#' @export
format.threshold_rules <- function(x, ...) "threshold rules"
