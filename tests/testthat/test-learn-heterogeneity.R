rejections <- function(runs, draw) mean(replicate(runs, heterogeneity_test(draw())$p.value) < 0.05)

test_that("the test keeps its size under unequal noise, rare events, weights and clusters", {
  set.seed(1)
  covariates <- function() data.frame(a = rnorm(400), b = rexp(400), c = gl(5, 1, 400))
  id <- rep(1:80, each = 5)
  designs <- list(
    function(x) scored_study(x, 1 + rnorm(400) * (0.2 + x$b)),
    function(x) scored_study(x, rbinom(400, 1, 0.05) * rlnorm(400) * c(-1, 1)),
    function(x) scored_study(x, rnorm(400), weights = rlnorm(400)),
    function(x) scored_study(x[5 * id - id %% 5, ], rnorm(80)[id] + rnorm(400), cluster = id),
    function(x) {
      x <- transform(x, arm = rbinom(400, 1, 0.9), y = rbinom(400, 1, ifelse(b > 2, 0.3, 0.01)))
      toy_study(x, y ~ a + b, propensity = 0.9)
    },
    function(x) {
      site <- rep(1:20, each = 20)
      x$a <- x$a * rlnorm(20)[site]
      scored_study(x, rnorm(20)[site] + rnorm(400), cluster = site)
    }
  )
  for (design in designs) {
    expect_lte(rejections(150, function() design(covariates())), 0.05 + 2 * sqrt(0.0475 / 150))
  }
})

test_that("it finds a line nearly as often as a test that was told the shape", {
  set.seed(2)
  found <- replicate(100, {
    x <- data.frame(a = rnorm(400), b = rnorm(400), c = rnorm(400))
    effect <- 0.2 * x$a + rnorm(400)
    c(heterogeneity_test(scored_study(x, effect))$p.value, 3 * cor.test(x$a, effect)$p.value) < 0.05
  })
  expect_gt(mean(found[1, ]), 0.8 * mean(found[2, ]))
})

test_that("it is an htest, and every fit reports its p-value", {
  study <- toy_study(transform(toy_trial(), y = rnorm(400) + 0.2 * arm * x1))
  test <- heterogeneity_test(study)
  expect_s3_class(test, "htest")
  for (fit in list(welfare_policy(study), abstaining_policy(study), safe_policy(study, 0))) {
    expect_equal(glance(fit)$heterogeneity_p, test$p.value)
    expect_match(printed(summary(fit)), "varies with the covariates searched \\(p")
  }
  narrow <- welfare_policy(toy_study(), tree_rules(~x2), budget = 0.3)
  expect_gt(glance(narrow)$heterogeneity_p, 0.05)
  expect_match(printed(narrow), "no better than a lottery")
  constant <- scored_study(data.frame(x = sin(1:50)), rep(1, 50))
  expect_identical(heterogeneity_test(constant)$p.value, 1)
  expect_refusal(heterogeneity_test(toy_study(formula = y ~ 1)), "no covariate")
})
