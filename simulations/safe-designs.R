# Designs in which no rule beats the baseline, and a few in which one does, for safe-errors.R.
# A design draws covariates `x(n)`, arms `assign(x)` and outcomes `y(x, arm)`. `effect(x)` is the
# true effect, and `study` holds any other arguments of policy_study().

uniform <- function(n) data.frame(x1 = runif(n), x2 = runif(n), x3 = runif(n))
slope <- function(x) 2 * (x$x1 + x$x2 - 1)
none <- function(x) numeric(nrow(x))
constant <- function(value) function(x) rep(value, nrow(x))
normal <- function(x, shift) x$x3 + shift + rnorm(nrow(x))
rare <- function(rate) function(x, shift) rbinom(nrow(x), 1, rate + shift)

# Mostly zeros, then log-normal amounts with a mean of 100. Treatment changes the rate.
spend <- function(rate, sdlog = 1) {
  function(x, shift) rare(rate)(x, shift / 100) * rlnorm(nrow(x), log(100) - sdlog^2 / 2, sdlog)
}

in_clusters <- function(size) {
  function(n) {
    x <- uniform(n)
    x$id <- if (size > 0) ceiling(seq_len(n) / size) else sample(30, n, TRUE, rexp(30))
    x$x1 <- runif(n)[x$id]
    x
  }
}

design <- function(n = 600, chance = constant(0.5), effect = none, y = normal, baseline = 0,
                   x = uniform, known = TRUE, whole = FALSE, rules = NULL, ...) {
  c(as.list(environment()), list(study = list(...)))
}

shocked <- function(x, shift) normal(x, shift) + rnorm(nrow(x))[x$id]
confounded <- function(x) plogis(3 * (x$x3 - 0.5) + 2 * (x$x1 - 0.5))

# A group that is treated more often, and does better either way.
hidden_group <- function(n, group) {
  design(
    n = n, chance = function(x) 0.3 + 0.4 * group(x), known = FALSE, rules = everyone,
    y = function(x, shift) normal(x, shift + 2 * group(x))
  )
}
in_box <- function(x) x$x1 > 0.5 & x$x2 > 0.5 & x$x3 > 0.5
everyone <- finite_rules(everyone = ~TRUE)
no_one <- finite_rules(no_one = ~FALSE)

# With one fixed candidate the learner cannot hide a weak test, so several designs use one.
designs <- list(
  "no effect" = design(),
  "no effect, IPW" = design(scores = "ipw"),
  "optimal baseline" = design(effect = slope, baseline = ~ x1 + x2 > 1),
  "optimal baseline, flat part" = design(
    effect = function(x) 2 * (x$x1 > 0.5), baseline = ~ x1 > 0.5
  ),
  "one candidate, effects cancel" = design(effect = slope, rules = everyone),
  "90:10" = design(chance = constant(0.9)),
  "90:10, small arm noisy" = design(
    chance = constant(0.9), rules = everyone,
    y = function(x, shift) (rexp(nrow(x)) - 1) * (5 - 4 * x$arm)
  ),
  "90:10, spend" = design(chance = constant(0.9), y = spend(0.03)),
  "90:10, spend, one candidate" = design(chance = constant(0.9), y = spend(0.03), rules = everyone),
  "90:10, rare harm" = design(chance = constant(0.1), y = rare(0.03), maximize = FALSE),
  "spend pays its cost" = design(
    chance = constant(0.1), y = spend(0.01), effect = constant(3), cost = 3, baseline = 1
  ),
  "spend pays its cost, one candidate" = design(
    y = spend(0.002), effect = constant(2), cost = 2, baseline = 1, rules = no_one
  ),
  "heavier tail pays its cost, one candidate" = design(
    y = spend(0.002, 1.5), effect = constant(2), cost = 2, baseline = 1, rules = no_one
  ),
  "heaviest tail pays its cost, one candidate" = design(
    y = spend(0.002, 2), effect = constant(2), cost = 2, baseline = 1, rules = no_one
  ),
  "rare event pays its cost, one candidate" = design(
    y = rare(0.002), effect = constant(0.02), cost = 0.02, baseline = 1, rules = no_one
  ),
  "few changed rows" = design(n = 200, rules = finite_rules(few = ~ x1 < 0.04)),
  "log-normal weights" = design(
    x = function(n) transform(uniform(n), w = rlnorm(n, sdlog = 1.2)), weights = "w",
    effect = slope, rules = everyone
  ),
  "60 clusters assigned whole" = design(x = in_clusters(10), y = shocked, whole = TRUE),
  "16 clusters assigned whole" = design(
    n = 640, x = in_clusters(40), y = shocked, whole = TRUE, rules = everyone
  ),
  "uneven clusters, skewed shocks" = design(
    x = in_clusters(0), chance = constant(0.7), whole = TRUE, rules = everyone,
    y = function(x, shift) normal(x, shift) + rlnorm(nrow(x))[x$id]
  ),
  "10 clusters assigned within" = design(
    x = in_clusters(60), rules = everyone,
    y = function(x, shift) normal(x, shift) + x$arm * rnorm(nrow(x))[x$id]
  ),
  "confounded" = design(
    n = 1000, chance = confounded, known = FALSE, y = function(x, shift) normal(x, shift + x$x1)
  ),
  "confounded, curved, one candidate" = design(
    n = 1000, chance = confounded, known = FALSE, rules = everyone,
    y = function(x, shift) normal(x, shift + 2 * x$x1^2 + 2 * x$x1 * x$x3)
  ),
  "confounded, rare event" = design(
    n = 1000, chance = confounded, known = FALSE, rules = everyone,
    y = function(x, shift) rbinom(nrow(x), 1, plogis(3 * x$x3 - 4.5))
  ),
  "ten weak confounders" = design(
    n = 500, x = function(n) setNames(data.frame(matrix(rnorm(10 * n), n)), paste0("x", 1:10)),
    chance = function(x) plogis(rowSums(x[1:10]) / 8), known = FALSE, rules = everyone,
    y = function(x, shift) rowSums(x[1:10]) / 8 + rnorm(nrow(x))
  ),
  "three-way box" = hidden_group(1000, in_box),
  "three-way box, few rows" = hidden_group(300, in_box),
  "risk score" = hidden_group(1000, function(x) x$x1 + x$x2 - x$x3 > 0.7),
  "sphere" = hidden_group(1000, function(x) rowSums((x[1:3] - 0.5)^2) < 0.2),
  "harm hidden without overlap" = design(
    n = 1000, chance = function(x) 0.5 * (x$x1 < 0.8), known = FALSE, rules = everyone,
    effect = function(x) ifelse(x$x1 < 0.8, 0.5, -2)
  ),
  "real gain" = design(n = 1000, effect = slope),
  "real gain, spend" = design(
    n = 2000, chance = constant(0.8), y = spend(0.02), effect = constant(6)
  )
)

draw_study <- function(design) {
  x <- design$x(design$n)
  x$chance <- design$chance(x)
  draws <- runif(design$n)
  x$arm <- as.double((if (design$whole) draws[x$id] else draws) < x$chance)
  x$y <- design$y(x, x$arm * design$effect(x))
  given <- list(propensity = if (design$known) "chance", cluster = x$id)
  formula <- reformulate(grep("^x", names(x), value = TRUE), "y")
  do.call(policy_study, c(list(formula, x, "arm"), given, design$study))
}

# An even grid of covariates, on which gains are exact up to its mesh.
population <- expand.grid(x1 = 1:40 / 40 - 1 / 80, x2 = 1:20 / 20 - 1 / 40, x3 = 1:5 / 5 - 1 / 10)

true_gain <- function(fit, design) {
  baseline <- design$baseline
  before <- if (is.numeric(baseline)) baseline else eval(baseline[[2]], population)
  sign <- if (isFALSE(design$study$maximize)) -1 else 1
  net <- sign * design$effect(population) - sum(design$study$cost)
  mean((predict(fit, population, type = "probability") - before) * net)
}
