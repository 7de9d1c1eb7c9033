# What each fold and part holds, in a form that ignores the order of the rows.
dealt <- function(data, formula, ...) {
  study <- toy_study(data, formula, ...)
  sort(do.call(paste, c(data, list(study$fold, draw_split(study, c(1, 2))))))
}

test_that("neither the seed nor the order of the rows changes a fold or a part", {
  data <- transform(toy_trial(300), coarse = round(x1), event = y > 1, home = rep(1:100, 3))
  for (formula in list(y ~ x1 + site, y ~ coarse, event ~ coarse + site, event ~ 1)) {
    for (cluster in list(NULL, "home")) {
      set.seed(1)
      expected <- dealt(data, formula, cluster = cluster)
      set.seed(2)
      expect_identical(dealt(data[sample(300), ], formula, cluster = cluster), expected)
    }
  }
})

test_that("lots survive a change of units, of the order of levels, and of the arms' labels", {
  data <- transform(toy_trial(), x1 = round(x1))
  lots <- function(data, ...) toy_study(data, y ~ x1 + site, ...)$lot
  expected <- lots(data)
  expect_identical(lots(transform(data, x1 = exp(x1), y = 1000 * y + 5)), expected)
  expect_identical(lots(transform(data, site = factor(site, c("d", "b", "a", "c")))), expected)
  expect_identical(lots(transform(data, y = -y), maximize = FALSE), expected)
  expect_identical(lots(data, treated = 0), expected)
})

test_that("identical rows fall in different folds", {
  data <- data.frame(arm = 0:1, y = rep(c(0, 0, 1, 1), 500))
  counts <- table(toy_study(data, y ~ 1)$fold, data$arm, data$y)
  expect_true(all(abs(counts - 100) < 30))
})

test_that("parts differ as random halves would, even when only the outcome sorts the rows", {
  set.seed(1)
  statistics <- replicate(300, {
    data <- data.frame(arm = 0:1, y = rnorm(100))
    unname(t.test(data$y ~ draw_split(toy_study(data, y ~ 1), c(1, 1)))$statistic)
  })
  expect_lt(abs(mean(statistics)), 0.2)
  expect_equal(sd(statistics), 1, tolerance = 0.15)
})

test_that("the threads option reaches a plan's workers", {
  skip_on_cran()
  previous <- future::plan(future::multisession, workers = 2)
  withr::defer(future::plan(previous))
  threads <- function(index) getOption("safepolicy.threads")
  environment(threads) <- baseenv()
  withr::local_options(safepolicy.threads = NULL)
  expect_equal(unlist(run_replicates(2, threads)), c(1, 1))
  withr::local_options(safepolicy.threads = 3)
  expect_equal(unlist(run_replicates(2, threads)), c(3, 3))
})
