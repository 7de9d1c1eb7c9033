# A small trial with a noisy control arm, and old controls whose outcome is moved by `shift(data)`.
borrow_rows <- function(n, treat, noise = 1) {
  data <- data.frame(
    age = rnorm(n, 50, 10), dose = runif(n), site = sample(c("north", "south", "west"), n, TRUE),
    treat = treat
  )
  data$y <- data$age / 10 + (data$site == "west") + data$treat + noise * rnorm(n)
  data
}

borrow_case <- function(n = 120, old = 600, shift = function(data) 0, ...) {
  treat <- rep_len(0:1, n)
  data <- borrow_rows(n, treat, ifelse(treat == 1, 1, 3))
  historical <- borrow_rows(old, 0)
  historical$y <- historical$y + shift(historical)
  list(data = data, historical = historical, study = borrow_study(data, ...))
}

borrow_study <- function(data, formula = y ~ age + dose + site, ...) {
  policy_study(formula, data, "treat", propensity = 0.5, ...)
}

printed_text <- function(x) gsub("\\s+", " ", paste(capture.output(print(x)), collapse = " "))
