# What prognostic adjustment gains: 100 rows, six covariates that act non-linearly, and 3,000
# historical rows shifted by twice the noise. Usage: Rscript simulations/borrow-prognostic.R [runs]
library(safepolicy)
source("simulations/borrow-designs.R")

design <- borrowing_design(100, 6, 3000, sd = c(1, 1, 1), surface = "curved", apart = 0.2)
one_run <- function() {
  drawn <- design()
  historical <- transform(drawn$historical, y = y + 2)
  estimates <- c(
    lm = coef(lm(y ~ . - id - w, drawn$data))[["treat"]],
    edo = coef(borrow_ate(drawn$study, method = "edo"))[[1]],
    pessimistic = coef(borrow_ate(drawn$study, historical))[[1]]
  )
  (estimates - drawn$effect)^2
}
set.seed(1)
squares <- replicate(runs_wanted(2000), one_run())
ratio <- rowMeans(squares) / mean(squares["lm", ])
error <- apply(squares - outer(ratio, squares["lm", ]), 1, sd) / sqrt(ncol(squares))
print(round(cbind(mse = rowMeans(squares), to_lm = ratio, se = error / mean(squares["lm", ])), 3))
