normal_matrix <- function(rows, columns) matrix(rnorm(rows * columns), rows, columns)

# Two curves, a product and a line.
curved_mean <- function(x) sin(2 * x[, 1]) + x[, 2]^2 / 2 + x[, 3] * x[, 4] + x[, 5]

fit_and_predict <- function(learner, x, y, new = x, ...) {
  predict_nuisance(fit_nuisance(learner, x, y, ...), new)
}

covariate_frame <- function(data) {
  training_frame(sapply(names(data), as.name, simplify = FALSE), baseenv(), data)
}
