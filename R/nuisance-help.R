#' Nuisance learners
#'
#' A nuisance learner is the regression behind a study's scores. It models the outcome in each arm
#' and, if you do not give it, the propensity. It also serves as the model of the effect in
#' [margin_policy()]. Choose one with the `learner` argument. A row's score never uses a model that
#' was fitted to the row's own outcome.
#'
#' | `learner` | Model | Use it when |
#' |---|---|---|
#' | `"additive"` | Lines, curves, steps and pairwise interactions | In doubt; it is the default |
#' | `"linear"` | Lines alone | An analysis plan fixes a linear adjustment |
#' | `"forest"` | A regression forest, by ranger | A large trial has a complex outcome |
#' | A function | Your own | You have a model that you trust |
#'
#' @section The additive and linear learners:
#' Both start from a ridge regression on all covariates, which is logistic if the target takes two
#' values. A covariate with a clear effect gets a penalty of its own, so that it is hardly shrunk.
#' With no signal the model is close to the mean. Penalties are set by restricted maximum
#' likelihood, allowing for unequal weights and for clusters.
#'
#' The additive learner then tests the residuals, and adds what passes:
#'
#' 1. A penalised linear spline in any covariate, with up to 12 degrees of freedom.
#' 2. The product of any two of the 30 columns that matter most.
#' 3. A bilinear spline surface in any two of the 10 columns that matter most.
#' 4. A sharp step in a spline, or a sharp corner in an interaction.
#'
#' A code such as 999999 for "unknown", or a long tail, can squeeze most values of a covariate into
#' a small part of its range. The additive learner then also gets a copy of the covariate, clipped
#' around that dense range. It does so if a third of the values span under 2.5% of the range, or if
#' a gap of twice their width separates them from the rest. It is still best to turn codes into
#' `NA`, because rules and the other learners read them as numbers.
#'
#' Neither learner draws random numbers, nor depends on units, on the order of rows or columns, or
#' on the number of threads. With more than 250 columns (500, given 20 rows a column), only those
#' with a clear effect enter.
#'
#' @section Far values:
#' A far value of a covariate may be real, like a large customer's revenue last month, or it may be
#' an error. The additive and linear learners let the outcomes decide. They draw a line through the
#' central 90% of the covariate, and try it on the rows in each tail.
#'
#' * If the line predicts a tail clearly better than a constant does, the tail is used as it is. Its
#'   farthest rows get less weight, so that a few of them do not set the slope. In cross-fitting,
#'   the line goes on without limit.
#' * Otherwise far outliers are clipped, and the line goes on for half the training range before
#'   it turns flat. That is always so for a target with two values, such as the arm.
#'
#' A cross-fitted prediction can lie at most twice as far from the mean as the study's farthest
#' outcome does. One that would lie further is moved back towards the mean, and the wilder it is,
#' the closer to the mean it ends. A model that is kept for new rows has no outcomes to check
#' against, so all its lines turn flat after half the training range.
#'
#' @section With estimated propensities:
#' A pattern that both the propensity and the outcome models miss biases the scores. So in each fold
#' the additive learner searches their residuals together. It looks for:
#'
#' * products of two or three of the 30 columns that matter most;
#' * cells made by three or four cuts, such as an eligibility rule, in the first 10 of those columns
#'   and the three of the likeliest product;
#' * a risk score that weighs up the same columns and the fitted values, with a threshold;
#' * an effect for each value of a number that is really a label, such as a postcode, if it has
#'   at most 50,000 values and both arms occur within them;
#' * with more than 250 columns, a line in every one, if they matter together.
#'
#' What passes a test becomes a covariate of all the models, and they are fitted again, up to three
#' times. Intervals and certificates also allow for the bias that is left; see
#' `vignette("methods", package = "safepolicy")`. With any other learner the estimate is that
#' learner's own, but the additive one is fitted too: intervals reach as far as its estimate and its
#' bias, and certificates give up as much.
#'
#' These steps need rows to learn from, so values, certificates and borrowed effects are refused in
#' two cases. A summary then warns, and has infinite limits.
#'
#' * The covariates make more columns, counting each label, than the smaller arm has rows.
#' * A number has under three rows a value, and rows that share a value are alike in both arm and
#'   outcome, as with a postcode. That takes a few hundred pairs of such rows to show; a label that
#'   hardly ever repeats is in effect an unmeasured confounder.
#'
#' @section A site that is both cluster and covariate:
#' Folds keep clusters whole, so a model would never have seen the site of a row that it predicts.
#' With estimated propensities, every learner is therefore cross-fitted within sites if a covariate
#' is the `cluster` column, or has labels that mostly belong to one cluster each. Standard errors
#' still treat a cluster as the unit. If most rows are in sites with only one arm, the effect cannot
#' be told from the sites' differences, and the analysis is refused.
#'
#' @section The forest:
#' It has 200 trees, takes its seed from R, and is shrunk towards the mean by as much as its
#' out-of-bag predictions call for. It is far slower than the other two.
#'
#' @section Your own learner:
#' Give a `function(x, y, weights)` that returns a `function(x)`, which in turn returns one finite
#' number for each row, on the scale of `y`. For a propensity, `y` is 0 or 1.
#'
#' `x` is a numeric matrix with named columns, no intercept and no missing values. A factor has an
#' indicator for each level (one in all, if it has two levels), and an ordered factor has one for
#' each step up. Missing numbers are set to the median and marked in a further column. So columns
#' can be constant or collinear. If there are no columns, or `y` is constant, the mean is used and
#' your function is not called.
#'
#' @section How the default compares:
#' Each simulated study has 2,000 rows, six normal covariates and unit noise. The propensity is
#' known in the trials and estimated in the confounded designs. [welfare_policy()] learns a tree of
#' depth 2 from the default scores, and from those of grf's causal forest (500 trees, a quarter of
#' its default). Regret is the mean outcome lost against treating exactly those who benefit, over 20
#' runs. Coverage is that of the default scores' 95% interval for the mean effect, over 1,000 runs.
#' Monte Carlo standard errors are in brackets. The script is `simulations/nuisance-regret.R` in the
#' source repository.
#'
#' | Design | Regret, additive | Regret, grf | Difference | Coverage |
#' |---|---|---|---|---|
#' | Trial, additive | 0.027 (0.002) | 0.030 (0.002) | -0.003 (0.003) |  |
#' | Trial, products | 0.014 (0.002) | 0.019 (0.004) | -0.004 (0.003) |  |
#' | Trial, steps | 0.017 (0.002) | 0.020 (0.003) | -0.003 (0.002) |  |
#' | Trial, three-way | 0.017 (0.002) | 0.015 (0.002) | 0.002 (0.001) |  |
#' | Confounded, additive | 0.031 (0.003) | 0.037 (0.004) | -0.007 (0.004) | 0.962 (0.006) |
#' | Confounded, products | 0.020 (0.002) | 0.043 (0.004) | -0.023 (0.006) | 0.967 (0.006) |
#' | Confounded, threshold | 0.028 (0.002) | 0.032 (0.003) | -0.004 (0.001) | 0.953 (0.007) |
#' | Confounded, steps | 0.020 (0.003) | 0.017 (0.003) | 0.002 (0.002) | 0.963 (0.006) |
#' | Confounded, three-way | 0.018 (0.002) | 0.018 (0.002) | 0.000 (0.002) | 0.981 (0.004) |
#'
#' With known propensities the default fits no interaction of three covariates, as in the three-way
#' design. That costs only precision.
#'
#' @name nuisance_learners
#' @seealso [policy_study()]
#' @examples
#' set.seed(1)
#' data <- data.frame(age = runif(400, 20, 80), arm = 0:1)
#' data$y <- sin(data$age / 8) + data$arm * (data$age > 50) + rnorm(400)
#'
#' least_squares <- function(x, y, weights) {
#'   slopes <- lm.wfit(cbind(1, x), y, weights)$coefficients
#'   slopes[is.na(slopes)] <- 0
#'   function(x) cbind(1, x) %*% slopes
#' }
#' trial <- policy_study(y ~ age, data, "arm", propensity = 0.5, learner = least_squares)
#' welfare_policy(trial, threshold_rules())
NULL
