# Error and coverage of borrow_ate() under its defaults, across sizes, outcomes and shifts.
# Usage: Rscript simulations/borrow-acceptance.R [runs] [pattern of design names]
library(safepolicy)
source("simulations/borrow-designs.R")
options(width = 160)

even <- c(1, 1, 1)
designs <- list(
  "48 rows, 1 covariate" = list(n = 48, p = 1, old = 144),
  "48 rows, 20 covariates" = list(n = 48, p = 20, old = 144),
  "48 rows, 48 historical" = list(n = 48, p = 3, old = 48),
  "48 rows, idle covariates" = list(n = 48, p = 10, old = 500, surface = "none"),
  "200 rows, 5 covariates" = list(n = 200, p = 5, old = 1000),
  "20 covariates, apart" = list(n = 200, p = 20, old = 600, surface = "dense", apart = 0.2),
  "2000 rows, 1 covariate" = list(n = 2000, p = 1, old = 4000),
  "2000 rows, 20 covariates" = list(n = 2000, p = 20, old = 4000),
  "equal noise, 48 rows" = list(n = 48, p = 3, old = 144, sd = even),
  "equal noise, 3:1 arms" = list(n = 100, p = 3, old = 500, sd = even, share = 0.75),
  "estimated propensity" = list(n = 100, p = 5, old = 500, known = FALSE),
  "unrelated history" = list(n = 48, p = 6, old = 500, surface = "none", old_surface = "curved"),
  "piecewise shift" = list(n = 200, p = 2, old = 600, shape = "piecewise"),
  "linear shift" = list(n = 200, p = 2, old = 600, shape = "linear"),
  "cosine shift" = list(n = 48, p = 2, old = 144, shape = "cosine"),
  "heavy-tailed controls" = list(n = 48, p = 3, old = 144, noise = c("heavy", "heavy", "normal")),
  "heavy-tailed history" = list(
    n = 100, p = 3, old = 300, sd = c(3, 1, 3), noise = c("normal", "normal", "heavy")
  ),
  "skewed outcome" = list(n = 48, p = 3, old = 500, noise = rep("skewed", 3)),
  "uneven noise" = list(
    n = 200, p = 3, old = 400, sd = c(3, 1, 3), noise = c("uneven", "normal", "normal")
  ),
  "poor overlap" = list(n = 200, p = 6, old = 2000, surface = "curved", apart = c(1.5, 0, 0)),
  "binary, 30%" = list(n = 48, p = 2, old = 300, rate = 0.3),
  "binary, 5%" = list(n = 200, p = 2, old = 600, rate = 0.05),
  "weights" = list(n = 100, p = 3, old = 500, weighted = TRUE),
  "10 clusters" = list(n = 100, p = 2, old = 300, size = 10),
  "24 clusters" = list(n = 120, p = 3, old = 500, size = 5)
)
chosen <- grep(c(commandArgs(TRUE)[-1], "")[1], names(designs))

simulate_design <- function(index) {
  settings <- designs[[index]]
  set.seed(index)
  unit <- do.call(drift_unit, settings)
  steps <- c(0, 1, 3, 5, if (is.null(c(settings$shape, settings$rate))) c(-3, 2, 4, 12))
  simulate_borrowing(do.call(borrowing_design, settings), unit * steps,
    max_bias = unit * c(0, 1, 3, Inf), runs = runs_wanted(2000)
  )
}

# A bound of zero is the minimum-variance estimator. An unrelated history obeys no bound.
headline <- function(table, related) {
  default <- table[table$method == "pessimistic" & table$max_bias == Inf, ]
  bounded <- table[is.finite(table$max_bias) & abs(table$drift) <= table$max_bias & related, ]
  level <- default[default$drift == 0, ]
  worst <- which.max(default$relative_mse)
  data.frame(
    no_shift = level$relative_mse, se = level$relative_mse_se,
    worst = default$relative_mse[worst], worst_se = default$relative_mse_se[worst],
    edo_cover = table$coverage[1], cover = min(default$coverage),
    width = max(default$relative_width),
    bounded_cover = if (related) min(bounded$coverage) else NA,
    bound_0_cover = bounded$coverage[1], bound_0_width = bounded$relative_width[1]
  )
}

tables <- NULL
headlines <- NULL
for (index in chosen) {
  name <- names(designs)[index]
  table <- simulate_design(index)
  tables <- rbind(tables, cbind(design = name, table))
  figures <- round(headline(table, is.null(designs[[index]]$old_surface)), 4)
  headlines <- rbind(headlines, cbind(design = name, figures))
  save_table(tables, "borrow-acceptance")
  save_table(headlines, "borrow-acceptance-headlines")
}
print(headlines, row.names = FALSE)
