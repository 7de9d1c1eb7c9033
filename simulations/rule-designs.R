# Designs for rule-regret.R and heterogeneity.R. A design draws covariates `x(n)`, gives each row a
# chance of treatment, and draws outcomes `y(x, shift)`, where `shift` is what the arm adds.
# `effect(x)` is the true effect.

normals <- function(n, p = 10) setNames(data.frame(matrix(rnorm(n * p), n)), paste0("x", 1:p))
constant <- function(value) function(x) rep(value, nrow(x))
normal_outcome <- function(x, shift) x$x3 + abs(x$x4) / 2 + x$x1 / 2 + shift + rnorm(nrow(x))

design <- function(effect, x = normals, y = normal_outcome, chance = constant(0.5), known = TRUE) {
  as.list(environment())
}

# The prior and the cost of a split were chosen on these nine.
tuning_designs <- list(
  "constant" = design(constant(0.25)),
  "varies, always helps" = design(function(x) 0.3 + 0.25 * tanh(x$x1)),
  "step" = design(function(x) ifelse(x$x1 > 0.3, 0.35, -0.25)),
  "line" = design(function(x) 0.1 + 0.3 * x$x1),
  "corner" = design(function(x) ifelse(x$x1 > 0 & x$x2 > -0.3, 0.5, -0.2)),
  "diagonal" = design(function(x) 0.25 * (x$x1 + x$x2)),
  "product of signs" = design(function(x) 0.35 * sign(x$x1) * sign(x$x2)),
  "two branches" = design(function(x) 0.4 * ifelse(x$x5 > 0, sign(x$x2 - 0.3), sign(x$x6))),
  "wave" = design(function(x) 0.45 * sin(2.5 * x$x2))
)

with_factors <- function(n) {
  x <- normals(n, 6)
  x$x5 <- factor(sample(letters[1:6], n, TRUE, 6:1), letters[1:6])
  x$x6 <- factor(sample(LETTERS[1:4], n, TRUE), LETTERS[1:4])
  transform(x, x7 = rbinom(n, 1, 0.4), x8 = rbinom(n, 1, 0.15))
}

correlated <- function(n) {
  x <- normals(n)
  for (j in 2:10) x[[j]] <- 0.7 * x[[j - 1]] + sqrt(1 - 0.49) * x[[j]]
  x
}

skewed <- function(n) transform(correlated(n), x2 = exp(1.5 * x2), x5 = exp(x5), x6 = x6^2)

# Households of five share x1, their arm and a shock.
households <- function(n) {
  id <- ceiling(seq_len(n) / 5)
  transform(normals(n), x1 = x1[5 * id - 4], id = id)
}

yes_no <- function(x, shift) rbinom(nrow(x), 1, 0.25 + 0.5 * plogis(x$x3) + shift)

other_designs <- list(
  "set of levels" = design(function(x) ifelse(x$x5 %in% c("a", "d"), 0.4, -0.2), with_factors),
  "levels and a line" = design(
    function(x) 0.1 + ifelse(x$x6 %in% c("A", "C"), 0.4 * x$x2, 0.15), with_factors
  ),
  "skewed" = design(function(x) 0.45 - 0.25 * pmin(x$x2, 4), skewed),
  "correlated" = design(function(x) 0.05 + 0.3 * (x$x5 - 0.5 * x$x8), correlated),
  "yes/no, band" = design(function(x) ifelse(abs(x$x2) < 0.7, 0.15, -0.12), y = yes_no),
  "yes/no, constant" = design(constant(-0.08), with_factors, yes_no),
  "unequal arms" = design(function(x) 0.2 - 0.5 * pmax(x$x2, 0), chance = constant(0.8)),
  "households" = design(
    function(x) ifelse(x$x1 > -0.4, 0.4, -0.5), households,
    function(x, shift) normal_outcome(x, shift) + rnorm(nrow(x), sd = 0.5)[x$id]
  ),
  "ring" = design(function(x) 0.5 - 0.3 * pmin(x$x1^2 + x$x6^2, 4)),
  "flag, then two cuts" = design(
    function(x) 0.7 * ifelse(x$x7 == 1, x$x2 > -0.5, x$x4 < -0.4) - 0.3, with_factors
  ),
  "small harmed group" = design(function(x) ifelse(x$x2 > 1.5, -0.9, 0.25), correlated),
  "confounded, heavy tails" = design(
    function(x) 0.15 + 0.4 * tanh(x$x2), chance = function(x) plogis(0.7 * x$x1), known = FALSE,
    y = function(x, shift) x$x1 + shift + rt(nrow(x), 4) * (0.5 + 0.3 * abs(x$x5))
  )
)

draw_data <- function(design, n) {
  data <- design$x(n)
  draws <- runif(n)
  data$chance <- design$chance(data)
  data$arm <- as.double((if (is.null(data$id)) draws else draws[data$id]) < data$chance)
  data$y <- design$y(data, (data$arm - 0.5) * design$effect(data))
  data
}

covariate_names <- function(data) grep("^x", names(data), value = TRUE)

as_study <- function(data, design) {
  policy_study(reformulate(covariate_names(data), "y"), data, "arm",
    propensity = if (design$known) "chance", cluster = data$id
  )
}

forest_matrix <- function(data) model.matrix(~ . - 1, data[covariate_names(data)])

as_forest <- function(data, design, ...) {
  grf::causal_forest(forest_matrix(data), data$y, data$arm,
    W.hat = if (design$known) data$chance, clusters = data$id, num.threads = 1, ...
  )
}
