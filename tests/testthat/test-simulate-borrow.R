test_that("a simulation reports what separate fits give, for each form of score", {
  for (scores in c("dr", "ipw")) {
    set.seed(1)
    case <- borrow_case(scores = scores)
    fixed <- function() list(study = case$study, historical = case$historical, effect = 1)
    table <- simulate_borrowing(fixed, drift = 0.7, max_bias = c(1, Inf), runs = 2)
    for (row in 1:3) {
      drifted <- transform(case$historical, y = y + 0.7)
      fit <- borrow_ate(case$study, drifted, table$method[row], table$max_bias[row])
      expect_equal(table$bias[row], coef(fit)[[1]] - 1, tolerance = 1e-5)
      expect_equal(table$width[row], diff(c(confint(fit))), tolerance = 1e-5)
    }
  }
})

test_that("borrowing gains with no shift, loses little with one, and covers", {
  design <- function() c(borrow_case(n = 60, old = 300), effect = 1)
  set.seed(2)
  table <- simulate_borrowing(design, c(0, 0.5, 2.5), max_bias = c(0.5, Inf), runs = 300)
  default <- table[table$method == "pessimistic" & table$max_bias == Inf, ]
  expect_lt(default$relative_mse[1], 0.9)
  expect_true(all(default$relative_mse < 1.05 + 2 * default$relative_mse_se))
  expect_gt(min(table$coverage[table$drift <= table$max_bias]), 0.95 - 3 * sqrt(0.95 * 0.05 / 300))
  expect_lt(max(default$relative_width), 1.05)
  expect_output(print(table), "300 runs")
  drawn <- ggplot2::layer_data(plot(table), 3)
  expect_equal(drawn$y[drawn$PANEL == 1 & drawn$shape == 16], default$relative_mse)
  expect_error(plot(table[1:5]), "must have the columns")
})

test_that("a pilot design has the effect, the drift and the noise asked for", {
  set.seed(3)
  pilot <- borrow_rows(2000, 0)[-4]
  drawn <- pilot_design(y ~ ., pilot, 4000, 3000, effect = 2, propensity = 0.25)()
  expect_equal(c(drawn$effect, mean(drawn$study$treated)), c(2, 0.25))
  expect_equal(coef(borrow_ate(drawn$study, method = "edo"))[[1]], 2, tolerance = 0.06)
  expect_equal(sd(drawn$historical$y), sd(pilot$y), tolerance = 0.05)
  named <- pilot_design(y ~ age + log(dose) + treat, cbind(pilot, treat = 1:2), 40, 100, effect = 1)
  expect_setequal(names(named()$study$x$specs), c("age", "log(dose)", "treat.1"))
  expect_no_error(simulate_borrowing(named, 0, runs = 2, covariates = ~ age + log(dose)))
  expect_refusal(pilot_design(y > 6 ~ age, pilot, 100, 200, effect = 5), "change in chance")
  binary <- pilot_design(y > 6 ~ age, pilot, 100, 20000, effect = 0.1)()
  moved <- mean(binary$historical(0.1)$y - binary$historical(0)$y)
  expect_equal(moved / binary$effect, 1, tolerance = 0.1)
  binary$historical <- binary$historical(0)
  expect_error(simulate_borrowing(function() binary, 0.1, runs = 2), "binary")
  expect_error(simulate_borrowing(function() 1, 0, runs = 2), "must return")
  expect_error(simulate_borrowing(function() binary, NA), "drift")
})

test_that("the result is the same in other processes, where a design keeps its own workspace", {
  set.seed(4)
  pilot <- pilot_design(y ~ age + site, borrow_rows(100, 0), 40, 100, effect = 1)
  # `level` and `design` are also the names of arguments.
  in_workspace <- function(code) eval(substitute(code), globalenv())
  rlang::local_bindings(level = 50, cutoff = 0.2, .env = globalenv(), design = in_workspace(
    function(n) data.frame(x = rnorm(n), treat = 0:1, y = level * 0:1 + rnorm(n))
  ))
  own <- in_workspace(function() {
    study <- policy_study(y ~ I(x > cutoff), design(40), "treat", propensity = 0.5)
    list(study = study, historical = subset(design(60), treat == 0), effect = 50)
  })
  run <- function() {
    set.seed(5)
    list(lapply(c(own, pilot), simulate_borrowing, c(0, 1), runs = 6), runif(1), RNGkind())
  }
  here <- run()
  expect_lt(max(abs(here[[1]][[1]]$bias)), 1)
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  expect_identical(run(), here)
  expect_identical(run_replicates(2, function(index) default_threads()), list(1L, 1L))
})

test_that("progress goes to the handler that the user chose", {
  rlang::local_interactive()
  steps <- NULL
  record <- list(update = function(state, ...) steps <<- c(steps, state$step))
  handler <- progressr::make_progression_handler("record", record, enable = TRUE, interval = 0)
  withr::local_options(progressr.handlers = list(handler), progressr.enable = TRUE)
  run_replicates(3, identity)
  expect_true(all(1:2 %in% steps))
})

test_that("a pilot's missing outcomes are dropped only on request", {
  data <- data.frame(x = 1:40, y = c(NA, sin(2:40)))
  expect_refusal(pilot_design(y ~ x, data, 50, 100, 1), "drop_missing")
  set.seed(1)
  drawn <- pilot_design(y ~ x, data, 50, 1000, 1, drop_missing = TRUE)()
  expect_setequal(drawn$historical$x, 2:40)
})
