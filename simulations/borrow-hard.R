# Coverage of borrow_ate() on rare, skewed outcomes and with few unequal clusters, at no shift.
# Usage: Rscript simulations/borrow-hard.R [runs]
library(safepolicy)
source("simulations/borrow-designs.R")

# `draw(treat)` makes the rows of units with those arms.
plain_design <- function(draw, arms, n, old, effect = 0, cluster = NULL) {
  function() {
    repeat {
      data <- draw(rep_len(arms, n))
      if (var(data$y) > 0) break
    }
    study <- policy_study(y ~ 1, data, "treat", propensity = mean(arms), cluster = cluster)
    list(study = study, historical = draw(rep(0, old)), effect = effect)
  }
}
spending <- function(rate) {
  function(treat) data.frame(treat, y = rbinom(length(treat), 1, rate) * rlnorm(length(treat)))
}
counts <- function(treat) data.frame(treat, y = rpois(length(treat), 0.06 + 0.1 * treat))
clusters <- function(treat) {
  id <- rep(seq_along(treat), sample(c(3, 8, 40), length(treat), TRUE))
  means <- 0.5 * treat + rnorm(length(treat))
  data.frame(id, treat = treat[id], y = means[id] + rnorm(length(id)))
}

designs <- list(
  "10% spend, 100 rows" = plain_design(spending(0.1), 0:1, 100, 2000),
  "5% spend, 300 rows, 3:1" = plain_design(spending(0.05), c(0, 1, 1, 1), 300, 2000),
  "rare counts, 120 rows, 2:1" = plain_design(counts, c(0, 1, 1), 120, 1000, 0.1),
  "lognormal, 48 rows" = borrowing_design(48, 3, 500, noise = rep("lognormal", 3)),
  "10 unequal clusters" = plain_design(clusters, 0:1, 10, 20, 0.5, "id"),
  "24 unequal clusters" = plain_design(clusters, 0:1, 24, 20, 0.5, "id")
)
figures <- vapply(seq_along(designs), function(index) {
  set.seed(index)
  table <- simulate_borrowing(designs[[index]], 0, max_bias = c(0, Inf), runs = runs_wanted(6000))
  c(table$coverage[c(1, 3, 2)], table$relative_width[3:2])
}, c(edo_cover = 0, cover = 0, bound_0_cover = 0, width = 0, bound_0_width = 0))
print(data.frame(round(t(figures), 4), row.names = names(designs)))
