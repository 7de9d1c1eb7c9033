# One set of properties, for every learner with every rule class.
trial <- transform(toy_trial(600, seed = 7), fold = 1:5, half = rep(1:2, each = 300), third = 1:3)
trial$x2[seq(1, 600, by = 15)] <- NA

fit_pairs <- function(data, unit = 1, formula = y ~ x1 + x2 + site, classes = rule_classes(), ...) {
  study <- toy_study(data, formula, folds = "fold", ...)
  fit_all_pairs(study, learner_calls(unit, data$half, data$third), classes)
}

decisions <- function(fits, data = trial) lapply(fits, chance, data)

fits <- fit_pairs(trial)
expected <- decisions(fits)

test_that("every pair learns a useful policy and reports it consistently", {
  for (name in names(fits)) {
    fit <- fits[[name]]
    actions <- expected[[name]]
    expect_gt(mean(actions * toy_effect(trial)), 0.15, label = name)
    expect_identical(as.integer(predict(fit, trial)), match(actions, c(0, 1, 0.5)), label = name)
    expect_equal(glance(fit)$share_treated, mean(actions == 1), label = name)
    expect_equal(sum(tidy(fit)$share), 1, label = name)
    expect_identical(chance(fit, trial[5, ]), actions[5], label = name)
    expect_identical(chance(fit, trial[0, ]), numeric(), label = name)
    if (startsWith(name, "budget")) expect_lte(mean(actions), 0.3, label = name)
    if (endsWith(name, "linear")) expect_false(glance(fit)$exact, label = name)
  }
})

test_that("reports are repeatable and leave the random stream alone", {
  set.seed(1)
  stream <- .Random.seed
  report <- function(fit) capture.output(print(fit), print(summary(fit)), predict(fit, trial))
  expect_identical(lapply(fits, report), lapply(fits, report))
  expect_identical(.Random.seed, stream)
})

test_that("the order of rows and of columns does not matter", {
  set.seed(1)
  expect_identical(decisions(fit_pairs(trial[sample(600), ])), expected)
  expect_identical(decisions(fit_pairs(rev(trial), formula = y ~ site + x2 + x1)), expected)
})

test_that("how columns are stored, empty rows and rows of weight zero do not matter", {
  stored <- rbind(transform(trial[1:30, ], y = 1e6, w = 0), transform(trial, w = 2))[c(1:630, NA), ]
  stored$x1 <- matrix(stored$x1)
  stored$x2 <- structure(stored$x2, labels = c(none = 0), class = "haven_labelled")
  stored$site <- factor(stored$site, c("unused", "a", "b", "c", "d"))
  class(stored) <- c("tbl_df", "tbl", "data.frame")
  quick <- rule_classes()[names(rule_classes()) != "linear"]
  found <- decisions(fit_pairs(stored, weights = "w", classes = quick))
  expect_identical(found, expected[names(found)])
})

test_that("new rows are read by name and label, and what training never saw is not guessed", {
  new <- data.frame(extra = 1, site = factor(trial$site, c("d", "z", "c", "b", "a")), trial[2:1])
  expect_identical(decisions(fits, new), expected)
  unseen <- transform(trial[1:20, ], x1 = NA, site = "z")
  for (name in names(fits)) {
    fit <- fits[[name]]
    if (grepl("^(welfare|budget|margin|plain)", name)) {
      expect_refusal(predict(fit, unseen), "never saw|cannot decide")
    } else {
      expect_setequal(chance(fit, unseen), if (startsWith(name, "safe")) 0 else 0.5)
    }
  }
})

test_that("the outcome's scale, origin and direction do not matter", {
  expect_identical(decisions(fit_pairs(transform(trial, y = y * 1e9), unit = 1e9)), expected)
  expect_identical(decisions(fit_pairs(transform(trial, y = y + 1e9))), expected)
  expect_identical(decisions(fit_pairs(transform(trial, y = -y), maximize = FALSE)), expected)
})

test_that("the number of threads does not matter", {
  withr::local_options(safepolicy.threads = 1)
  expect_identical(lapply(fit_pairs(trial), tidy), lapply(fits, tidy))
})

test_that("with scores held fixed, a monotone change of a covariate moves no decision", {
  classes <- rule_classes()[c("threshold", "quadrant", "tree")]
  warped <- transform(trial, x1 = exp(3 * x1), x2 = -1 / x2)
  split_on <- function(data) {
    fits <- fit_pairs(data, classes = classes, scores = "ipw")
    decisions(fits[!startsWith(names(fits), "margin")], data) # its last step is a regression
  }
  expect_identical(split_on(warped), split_on(trial))
})

test_that("a fit holds no training rows, whatever the workspace held", {
  fit_sizes <- function(n) {
    data <- toy_trial(n)
    limit <- 0.2
    classes <- list(
      tree = tree_rules(~ x1 + site), plane = linear_rules(~ x1 + site),
      finite = finite_rules(formula = ~ x1 > limit, fun = function(d) d$x1 > -limit)
    )
    study <- policy_study(y ~ I(x1 + limit) + x1 + site, data, "arm", propensity = 0.5)
    fits <- fit_all_pairs(study, classes = classes)
    fits$baseline <- safe_policy(study, function(d) d$x2 > limit, tree_rules(~x1))
    vapply(fits, function(fit) length(serialize(fit, NULL)), numeric(1))
  }
  expect_lt(max(fit_sizes(20000) - fit_sizes(1000)), 19000) # under one byte for each added row
})

test_that("models that users' functions refer to are kept without their rows", {
  data <- toy_trial(900)
  risk <- lm(y ~ poly(x1, 2) + site, data[1:300, ])
  score <- function(x1, site) predict(risk, data.frame(x1, site))
  quadratic <- function(x, y, weights) {
    model <- lm(y ~ poly(x1, 2), data.frame(x, y))
    function(x) predict(model, data.frame(x))
  }
  study <- toy_study(data, y ~ x1 + x2 + score(x1, site))
  fits <- list(
    welfare_policy(study, threshold_rules(~ score(x1, site))),
    safe_policy(study, function(d) predict(risk, d) > 0.5),
    margin_policy(study, threshold_rules(~x1), margin = 1.5, learner = quadratic)
  )
  bytes <- function(value) paste(as.character(value), collapse = "")
  stored <- bytes(serialize(fits, NULL))
  for (value in c(data$x1[1:60], data$y[1:60])) {
    expect_false(grepl(bytes(writeBin(value, raw(), endian = "big")), stored, fixed = TRUE))
  }
  expect_match(toString(tidy(fits[[3]])$rule), "fitted benefit")
  expect_true(is.finite(policy_value(fits[[3]], study)$estimate))
})

test_that("fits read back in a new R process predict the same", {
  file <- withr::local_tempfile()
  saveRDS(list(fits = fits, data = trial), file)
  code <- paste(
    "library(safepolicy); saved <- readRDS(commandArgs(TRUE));",
    "saveRDS(lapply(saved$fits, predict, saved$data, 'probability'), commandArgs(TRUE))"
  )
  withr::local_envvar(R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep), R_TESTS = "")
  system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code), shQuote(file)))
  expect_identical(readRDS(file), expected)
})
