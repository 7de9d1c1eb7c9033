fit_on <- function(data, formula = y ~ x1 + x2 + site, ...) {
  hand_policy(treat_if(cut_condition("x1", 0)), toy_study(data, formula, ...))
}

overlap_with <- function(fit, data, formula = y ~ x1 + x2 + site, ...) {
  training_overlap(fit, toy_study(data, formula, ...))
}

# Whole numbers, so that independent samples have rows in common by chance.
rounded_trial <- function(n, seed) {
  transform(toy_trial(n, seed), x1 = round(40 * x1), x2 = round(30 * x2), y = as.double(y > 0.5))
}

test_that("the sampled keys and their counts are those that R finds", {
  set.seed(1)
  data <- data.frame(a = sample(40, 900, TRUE), b = sample(c(1:20, NA), 900, TRUE), id = 1:30)
  columns <- lapply(data[1:2], as.double)
  keys <- paste(data$a, data$b)
  all <- sample_keys_cpp(columns, c(0, 0), 900, NULL, 0, 900)
  expect_setequal(keys[all$row], keys)
  expect_identical(all$units, pmin(3L, as.vector(table(keys)[keys[all$row]])))
  clustered <- sample_keys_cpp(columns, c(0, 0), 900, data$id, 0, 900)
  clusters <- lengths(lapply(split(data$id, keys), unique))
  expect_identical(clustered$units, pmin(3L, unname(clusters[keys[clustered$row]])))
  few <- sample_keys_cpp(lapply(columns, rev), c(0, 0), 900, NULL, 0, 100)
  expect_true(length(few$row) %in% 30:100)
  expect_identical(few$fingerprint, utils::head(all$fingerprint, length(few$row)))
})

test_that("a study that shares rows with the training rows is refused, whatever its outcome", {
  for (data in list(toy_trial(3000), rounded_trial(3000, 1))) {
    train <- data[1:1000, ]
    fit <- fit_on(train)
    shared <- list(train[-1, ], train[train$site == "a", ], data, data[701:1700, ])
    for (rows in shared) {
      expect_refusal(policy_value(fit, toy_study(rows)), "learned on some")
      expect_refusal(policy_value(0, toy_study(rows), baseline = fit), "`baseline` was learned")
      expect_identical(overlap_with(fit, transform(rows, y = rnorm(nrow(rows)))), "units")
    }
  }
})

test_that("`new_outcomes` cannot pass off outcomes that are seen to be the same", {
  fit <- fit_on(toy_trial())
  expect_refusal(policy_value(fit, toy_study(toy_trial()[-1, ]), new_outcomes = TRUE), "some of")
})

test_that("rows are recognised after a file, a changed column or another formula", {
  data <- toy_trial(1000)
  fit <- fit_on(data)
  file <- withr::local_tempfile()
  utils::write.csv(data[1000:1, ], file)
  expect_identical(overlap_with(fit, utils::read.csv(file, stringsAsFactors = TRUE)), "study")
  other <- transform(data, y = exp(y))[-1, ]
  rounded <- transform(other, x1 = signif(x1, 6), x2 = signif(x2, 6))
  expect_identical(overlap_with(fit, rounded), "units")
  expect_identical(overlap_with(fit, transform(other, x1 = x1 + 1)), "units")
  expect_identical(overlap_with(fit, other[c("x1", "arm", "y")], y ~ 1), "units")
  whole <- rounded_trial(1000, 1)
  expect_identical(overlap_with(fit_on(whole), transform(whole, x2 = x2 + 1000)[-1, ]), "unknown")
})

test_that("new rows are valued as new, though some match by chance", {
  for (seed in 1:15) {
    for (data in list(toy_trial(100, seed), rounded_trial(2000, seed))) {
      first <- seq_len(nrow(data) / 2)
      expect_identical(overlap_with(fit_on(data[first, ]), data[-first, ]), "none")
    }
  }
  dated <- function(seed) transform(toy_trial(400, seed), day = 1:400)
  expect_identical(overlap_with(fit_on(dated(1), y ~ x1 + day), dated(2), y ~ x1 + day), "none")
  homes <- function(seed) transform(toy_trial(200, seed), id = 1:200)[rep(1:200, 4), ]
  expect_identical(overlap_with(fit_on(homes(1), cluster = "id"), homes(2), cluster = "id"), "none")
})

test_that("rows that are too coarse to tell are new only if the user says so", {
  coarse <- function(seed) transform(toy_trial(800, seed), x1 = x1 > 0, x2 = x2 > 0.5)
  fit <- welfare_policy(toy_study(coarse(1)), threshold_rules())
  fresh <- toy_study(coarse(2))
  expect_identical(policy_value(fit, toy_study(coarse(1)[800:1, ]))$method, "cross-validated")
  expect_refusal(policy_value(fit, toy_study(coarse(1)[-1, ])), "learned on some")
  expect_refusal(policy_value(fit, toy_study(coarse(1), exp(y) ~ .)), "do not tell rows apart")
  bare <- welfare_policy(toy_study(formula = y ~ 1))
  expect_identical(overlap_with(bare, toy_trial(), y ~ 1), "study")
  expect_identical(overlap_with(bare, toy_trial(seed = 2), y ~ 1), "unknown")
  expect_refusal(policy_value(fit, fresh), "new_outcomes = TRUE")
  expect_equal(
    policy_value(fit, fresh, new_outcomes = TRUE),
    policy_value(function(data) predict(fit, data), fresh)
  )
})

test_that("paths and the safety test refuse a baseline that was learned on some of the rows", {
  fit <- fit_on(toy_trial())
  study <- toy_study(toy_trial()[-1, ])
  expect_refusal(bonus_path(study, baseline = fit), "`baseline` was learned on some")
  expect_refusal(safe_policy(study, fit), "`baseline` was learned on some")
  expect_null(bind_baseline(fit, toy_study(toy_trial(seed = 2)))$source)
})

test_that("a signature has a fixed size and no order, and a refit has none", {
  data <- toy_trial(50000)
  signature <- study_signature(toy_study(data))
  expect_lt(length(serialize(signature, NULL)), 12000)
  expect_identical(study_signature(toy_study(data[50000:1, ])), signature)
  study <- toy_study()
  expect_null(refit(welfare_policy(study), study_rows(study, 1:300))$study$signature)
})

test_that("training rows that were rounded or standardised again are recognised", {
  set.seed(1)
  draw <- function() data.frame(scale(normal_matrix(2000, 3)), arm = 0:1, y = rbinom(2000, 1, 0.3))
  study_of <- function(data) toy_study(data, y ~ X1 + X2 + X3)
  for (run in 1:3) {
    data <- draw()
    fit <- welfare_policy(study_of(data), regularize = FALSE)
    again <- cbind(scale(data[-(1:50), 1:3]), data[-(1:50), 4:5])
    for (altered in list(round(data, 3), round(data, 2), again)) {
      expect_refusal(policy_value(fit, study_of(altered)), "these rows")
    }
    expect_identical(policy_value(fit, study_of(draw()))$method, "fixed rule")
  }
})
