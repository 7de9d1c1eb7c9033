effects <- function(...) effect_scores(study_scores(toy_study(...)))

test_that("IPW scores equal their formula, net of cost and signed by direction", {
  data <- toy_trial()
  ipw <- data$y * (data$arm / 0.5 - (1 - data$arm) / 0.5)
  expect_equal(effects(data, scores = "ipw"), ipw)
  expect_equal(effects(data, scores = "ipw", cost = "x2", formula = y ~ x1), ipw - data$x2)
  expect_equal(effects(data, scores = "ipw", cost = 0.3, maximize = FALSE), -ipw - 0.3)
})

test_that("doubly robust scores equal a cross-fit written out with lm()", {
  data <- toy_trial()
  data$fold <- rep_len(1:4, nrow(data))
  least_squares <- function(x, y, weights) {
    slopes <- stats::lm.wfit(cbind(1, x), y, weights)$coefficients
    function(x) cbind(1, x) %*% slopes
  }
  arm_score <- function(arm) {
    fitted <- numeric(nrow(data))
    for (k in 1:4) {
      model <- lm(y ~ x1 + x2, data[data$fold != k & data$arm == arm, ])
      fitted[data$fold == k] <- predict(model, data[data$fold == k, ])
    }
    fitted + (data$arm == arm) * (data$y - fitted) / 0.5
  }
  found <- effects(data, y ~ x1 + x2, learner = least_squares, folds = "fold")
  expect_equal(found, arm_score(1) - arm_score(0))
})

test_that("estimated propensities remove confounding and report overlap", {
  set.seed(2)
  data <- data.frame(x = rnorm(4000))
  data$arm <- rbinom(4000, 1, plogis(1.5 * data$x))
  data$y <- 2 * data$x + data$arm + rnorm(4000)
  report <- summary(policy_study(y ~ x, data, "arm"))
  expect_lt(abs(report$effect$estimate - 1), 3 * report$effect$std.error)
  expect_lt(abs(report$outline$no_overlap - mean(abs(1.5 * data$x) > qlogis(0.95))), 0.02)
  expect_output(print(report), "lack\\s+overlap")
})

test_that("a small randomised trial gets no extreme propensity by chance", {
  largest_weights <- vapply(1:100, function(seed) {
    chance <- study_scores(toy_study(toy_trial(48, seed), propensity = NULL))$propensity[, 2]
    1 / min(chance, 1 - chance)
  }, numeric(1))
  expect_lt(quantile(largest_weights, 0.95), 5)
})

test_that("containers and wrappers give the same scores as a plain data frame", {
  plain <- transform(toy_trial(), day = seq_along(y) %% 50, flag = as.numeric(x2 > 0.5))
  formula <- y ~ x1 + site + day + flag
  wrapped <- plain
  wrapped$x1 <- matrix(plain$x1)
  wrapped$day <- as.Date("1970-01-01") + plain$day
  wrapped$flag <- plain$flag == 1
  wrapped$site <- factor(plain$site, c("a", "b", "c", "d", "unused"))
  wrapped$arm <- structure(plain$arm, labels = c(drug = 1), class = "haven_labelled")
  class(wrapped) <- c("tbl_df", "tbl", "data.frame")
  expect_equal(effects(wrapped, formula), effects(plain, formula))
})

test_that("64-bit integers are numbers, and long keys stay distinct", {
  skip_if_not_installed("bit64")
  data <- transform(toy_trial(), x1 = round(10 * x1), key = seq_along(y) %/% 2L)
  long <- transform(data, x1 = bit64::as.integer64(x1), key = bit64::as.integer64(2^60) - key)
  expect_equal(effects(long, cluster = "key"), effects(data, cluster = "key"))
})

test_that("declared missing codes and blank text are missing values", {
  data <- toy_trial()
  coded <- data
  data$x1[1:20] <- NA
  data$site[11:40] <- NA
  coded$x1 <- structure(replace(coded$x1, 1:20, 99), na_values = 99, class = "haven_labelled")
  coded$site[11:40] <- c("", " ")
  expect_equal(effects(coded), effects(data))
})

test_that("empty rows and rows of weight zero change nothing", {
  data <- transform(toy_trial(), w = x2 + 0.5)
  empty <- data[c(NA, 1:200, NA, 201:400), ]
  empty$site[1] <- ""
  expect_equal(effects(empty, weights = "w"), effects(data, weights = "w"))
  padded <- rbind(transform(toy_trial(50, seed = 9), w = 0, y = 1e6), data)
  value <- function(data) policy_value(~ x1 > 0, toy_study(data, weights = "w"))
  expect_equal(value(padded), value(data))
})

test_that("arms are matched whole and never guessed", {
  data <- toy_trial()
  with_arms <- function(labels) transform(data, arm = labels[arm + 1])
  expect_refusal(toy_study(with_arms(c("placebo", "drug"))), "placebo.*drug|drug.*placebo")
  expect_refusal(toy_study(with_arms(1:2)), "treated")
  expect_refusal(policy_study(y ~ x1, data, arm), "`treatment`.*in quotes")
  flipped <- toy_study(with_arms(c(FALSE, TRUE)), treated = FALSE)
  expect_refusal(policy_value(welfare_policy(toy_study(data)), flipped), "other way round")
  expect_equal(effects(with_arms(c("10", "1")), treated = "1"), effects(data))
  expect_equal(effects(with_arms(c(FALSE, TRUE))), effects(data))
  expect_equal(effects(with_arms(factor(c("p", "d", "x"))), treated = "d"), effects(data))
  expect_equal(effects(data, treated = 0), -effects(data))
  expect_refusal(toy_study(with_arms(c("p", "d")), treated = "D"), "must be one of")
  expect_refusal(toy_study(with_arms(c("abstain", "d")), treated = "d"), "Rename")
  expect_refusal(toy_study(with_arms(c("Drug", "drug ")), treated = "Drug"), "two arms")
  expect_refusal(toy_study(with_arms(c(1, 1))), "\"1\" \\(400 rows\\)")
  data$arm <- rep_len(c("Drug", "drug ", "placebo", "placebo"), 400)
  expect_refusal(toy_study(data, treated = "Drug"), "\"drug \" \\(100 rows\\).*\\(200 rows\\)")
})

test_that("text that is no category is refused by name", {
  data <- toy_trial()
  disguises <- list(
    sub(".", ",", round(data$x2, 2), fixed = TRUE), paste(round(100 * data$x2), "kg"),
    paste0("$", round(100 * data$x2)), replace(round(data$x1, 1), 3, "n/a"),
    format(as.Date("2020-01-01") + round(9 * data$x2)), factor(round(data$x1, 1)),
    paste0(round(100 * data$x2), "kg"), paste(ceiling(9 * data$x2), "Jan 2020")
  )
  for (text in disguises) expect_refusal(toy_study(cbind(data, v = text), y ~ .), "`v`.*as text")
  expect_refusal(toy_study(cbind(data, v = disguises[[4]]), y ~ .), "such as \"n/a\"")
  expect_refusal(toy_study(cbind(data, who = paste0("p", 1:400)), y ~ .), "`who`.*identifier")
  expect_refusal(toy_study(cbind(data, X = 1:400), y ~ .), "`X`.*identifier")
  expect_refusal(toy_study(cbind(data, user_id = 1:40), y ~ .), "`user_id`.*identifier")
  twins <- list(c("a", "A "), c("a b", "a\u00a0b"), c("\u00fc", "u\u0308"), c("a", "a\u200b"))
  for (pair in twins) expect_refusal(toy_study(transform(data, site = pair)), "`site`.*differ only")
  expect_length(toy_study(cbind(data, state = factor(1:50)), y ~ state)$x$specs$state$levels, 50)
  bands <- cbind(data, age = c("<25", "25-34", "35-64", ">64"), X = 1:400)
  expect_named(toy_study(bands, y ~ . - X)$x$specs, c("x1", "x2", "site", "age"))
})

test_that("accented labels survive a locale that cannot show them", {
  data <- toy_trial()
  expected <- effects(data)
  data$site[data$site == "d"] <- rawToChar(as.raw(c(0x64, 0xc3, 0xbc)))
  withr::local_locale(LC_CTYPE = "C")
  expect_equal(effects(data), expected)
})

test_that("the dot leaves out columns that have a role, and formulas read only the data", {
  data <- transform(toy_trial(), w = 1 + x2, e = 0.5, g = seq_along(y) %/% 2)
  study <- toy_study(data, y ~ ., weights = data$w, propensity = "e", cluster = "g")
  expect_named(study$x$specs, c("x1", "x2", "site"))
  elsewhere <- rnorm(400)
  expect_refusal(toy_study(data, y ~ elsewhere), "elsewhere")
  expect_refusal(toy_study(data, y ~ I(x1 * elsewhere)), "elsewhere")
  expect_refusal(toy_study(data, y ~ . - x3), "x3")
  expect_refusal(toy_study(data, y ~ x1 + arm), "treatment or the outcome")
  coded <- transform(toy_trial(), group = c("placebo", "drug")[arm + 1])
  expect_refusal(toy_study(coded, y ~ .), "`group` is the treatment")
  nearly <- transform(coded, group = replace(group, 400, "other"))
  expect_refusal(toy_study(nearly, y ~ .), "Where `group` is")
  expect_refusal(toy_study(data, y ~ I(y > 0)), "treatment or the outcome")
  expect_refusal(toy_study(data, y ~ I(x1 - mean(x1))), "other rows")
  holed <- transform(data, x1 = replace(x1, 1:9, NA))
  expect_refusal(toy_study(holed, y ~ ifelse(is.na(x1), mean(x1, na.rm = TRUE), x1)), "other rows")
  expect_refusal(toy_study(data, y ~ log(site)), "log\\(site\\)")
  expect_refusal(toy_study(data, y ~ poly(x1, 2)), "column of its own")
  expect_named(toy_study(data, I(y - x2) ~ x2)$x$specs, "x2")
})

test_that("the dot picks the columns that terms() would, however many there are", {
  data <- toy_trial()[c("x1", "x2", "site", "y")]
  formulas <- c(
    y ~ ., y ~ site + . - x1, y ~ (. - x1)^2, y ~ . - x1:x2, y ~ . - x1 * x2, y ~ . - x1 + log(x2),
    y ~ x2:(. - x1), y ~ . - x1 + x1, y ~ . - (x1 + x2 + site), y ~ . - 1
  )
  for (formula in formulas) {
    labels <- attr(terms(formula, data = data), "term.labels")
    found <- names(toy_study(toy_trial(), formula)$x$specs)
    expect_setequal(as.character(found), as.character(unlist(strsplit(labels, ":"))))
  }
  expect_length(formula_covariates(~., paste0("v", 1:30000)), 30000)
})

test_that("bad outcomes are refused, and yes/no is read", {
  data <- toy_trial()
  spoil <- function(name, rows, value) replace(data, name, list(replace(data[[name]], rows, value)))
  expect_refusal(toy_study(spoil("y", 1:7, NA)), "7 rows.*drop_missing")
  expect_refusal(toy_study(spoil("arm", 3, NA)), "1 row.*drop_missing")
  expect_equal(effects(spoil("arm", 1:7, NA), drop_missing = TRUE), effects(data[-(1:7), ]))
  expect_refusal(toy_study(spoil("y", 5, NaN)), "`y`.*row 5")
  expect_refusal(toy_study(spoil("x1", c(2, 9), Inf)), "`x1`.*rows 2, 9")
  expect_refusal(toy_study(spoil("y", TRUE, 3)), "every row")
  expect_refusal(toy_study(data, site ~ x1), "4 labels")
  expect_refusal(toy_study(data, cbind(y, x2) ~ x1), "has 2 columns")
  expect_refusal(toy_study(data, Surv(y, x2) ~ x1), "Survival")
  words <- transform(data, y = ifelse(y > 0, "Yes", "no"))
  expect_equal(effects(words), effects(transform(data, y = as.numeric(y > 0))))
})

test_that("impossible and implausible propensities are refused", {
  data <- toy_trial()
  for (bad in c(0, 1, NA, 50)) {
    expect_refusal(toy_study(data, propensity = replace(rep(0.5, 400), 17, bad)), "row 17")
  }
  data$arm <- rbinom(400, 1, 0.75)
  expect_refusal(toy_study(data, propensity = 0.25), "other arm")
  known <- rep(c(0.2, 0.8), 200)
  data$arm <- rbinom(400, 1, known)
  expect_refusal(toy_study(data, propensity = 1 - known), "other arm")
  expect_equal(toy_study(data, propensity = known)$propensity, known)
})

test_that("degenerate covariates give finite scores", {
  data <- transform(toy_trial(30), one = 1, twin = 2 * x1, absent = NA, same = "a")
  wide <- cbind(data, matrix(rnorm(30 * 50), 30))
  for (formula in list(y ~ 1, y ~ .)) {
    expect_true(all(is.finite(effects(wide, formula, propensity = NULL))))
  }
})

test_that("splits and folds are stratified and keep clusters whole", {
  data <- toy_trial(120)[rep(1:120, each = 5), ]
  person <- rep(1:120, each = 5)
  study <- toy_study(data, cluster = person)
  parts <- draw_split(study, c(1, 1, 1))
  for (groups in list(parts, study$fold)) {
    expect_true(all(tapply(groups, person, sd) == 0))
    expect_lte(max(apply(table(groups, data$arm), 2, function(n) diff(range(n)))), 5)
  }
  expect_refusal(draw_split(study, c(1, 1), rep(1:2, 300)), "clusters whole")
  expect_refusal(draw_split(study, c(1, 1), parts), "must be 1 to 2")
  small <- toy_study(toy_trial(14))
  expect_refusal(abstaining_policy(small, method = "two_stage"), "at least 10 rows")
})

test_that("scores made elsewhere are used as given", {
  data <- toy_trial()
  given <- with(data, cbind(control = 2 * (1 - arm) * y, treated = 2 * arm * y))
  swapped <- cbind(Treated = given[, 2], Control = given[, 1])
  effect <- given[, 2] - given[, 1]
  for (scores in list(given, swapped, as.data.frame(given), effect)) {
    expect_equal(effects(data, scores = scores), effect)
  }
  expect_refusal(toy_study(data, scores = given[-1, ]), "400 x 2")
  skip_if_not_installed("grf")
  skip_if_not_installed("policytree")
  forest <- grf::causal_forest(data[1:2], data$y, data$arm, num.trees = 100, num.threads = 1)
  expect_equal(effects(data, scores = forest), grf::get_scores(forest))
  rewards <- policytree::double_robust_scores(forest)
  expect_equal(effects(data, scores = rewards), grf::get_scores(forest))
  expect_refusal(toy_study(data[400:1, ], scores = forest), "another outcome")
})

test_that("intervals scale with the outcome up to the stated limits, and are refused beyond", {
  data <- toy_trial()
  history <- subset(toy_trial(seed = 2), arm == 0)
  scaled <- function(data, scale) transform(data, y = scale * y)
  limits <- function(scale) {
    study <- toy_study(scaled(data, scale))
    value <- policy_value(~ x1 > 0, study, baseline = 0)
    borrowed <- borrow_ate(study, scaled(history, scale), max_bias = 0.1 * scale)
    c(value$conf.low, value$conf.high, confint(borrowed)) / scale
  }
  for (scale in c(1e-49, 1e49)) expect_equal(limits(scale), limits(1), tolerance = 1e-6)
  for (scale in c(1e-160, 1e160)) {
    expect_refusal(limits(scale), "`y` must be on a scale")
    expect_refusal(toy_study(data, scores = scale * data$y), "`scores` must be on a scale")
    expect_refusal(borrow_ate(toy_study(data), scaled(history, scale)), "historical outcome must")
  }
  expect_refusal(toy_study(data, cost = 1e160), "at most 1e\\+50")
  expect_refusal(toy_study(data, propensity = 1e-300), "strictly between")
  expect_refusal(toy_study(data, weights = replace(rep(1, 400), 7, 1e37)), "only row 7")
  expect_s3_class(toy_study(data, weights = dnorm(data$x1, sd = 0.05)), "policy_study")
  expect_error(best_rule(threshold_rules(), toy_study(data)$x, c(NaN, data$y[-1])), "finite")
})

test_that("a formula may spell out a thousand terms", {
  set.seed(1)
  data <- data.frame(matrix(rnorm(20 * 1000), 20), arm = 0:1, y = rnorm(20))
  names <- names(data)[1:1000]
  formula <- as.formula(paste("y ~", paste(names, collapse = " + "), "- X7"))
  study <- policy_study(formula, data, "arm", propensity = 0.5)
  expect_setequal(names(study$x$specs), names[-7])
  expect_setequal(rule_names(threshold_rules(reformulate(names[8:999])), study$x), names[8:999])
})

test_that("a study does not change with the table or the vectors that it was made from", {
  skip_if_not_installed("data.table")
  plain <- transform(toy_trial(), e = 0.4 + x2 / 5, price = x2 / 10, extra = rev(x1))
  table <- data.table::as.data.table(plain)
  make <- function(data) toy_study(data, propensity = "e", cost = data$price)
  study <- make(table)
  data.table::setkey(table, x2)
  data.table::set(table, 1:50, "y", 0)
  data.table::setnames(table, "extra", "other")
  expect_identical(study, make(plain))
})

test_that("dropping a row keeps the class of a column that has no method for it", {
  data <- transform(toy_trial(), arm = replace(arm, 1, NA))
  data$x1 <- structure(data$x1, class = "in_grams", per_kilo = 1000)
  kilos <- function(mass) unclass(mass) / attr(mass, "per_kilo")
  study <- toy_study(data, y ~ as.vector(kilos(x1)), drop_missing = TRUE)
  expect_equal(study$x$columns[[1]], toy_trial()$x1[-1] / 1000)
})

test_that("a role's column can be named by a formula", {
  data <- transform(toy_trial(), g = seq_along(y) %/% 2, w = 1 + x2)
  by_name <- toy_study(data, y ~ ., cluster = "g", weights = "w")
  expect_identical(toy_study(data, y ~ ., cluster = ~g, weights = ~w), by_name)
  expect_refusal(toy_study(data, cluster = ~ g + site), "`cluster` must be one column")
  expect_refusal(toy_study(data, cluster = ~ward), "`ward`")
})

test_that("a factor of hundreds of stores is adjusted for, and only a tree refuses it", {
  set.seed(1)
  data <- data.frame(store = sprintf("s%03d", 1:240), x = rnorm(4800), arm = rbinom(4800, 1, 0.5))
  data$y <- rnorm(240, sd = 3) + data$arm * sign(data$x) + rnorm(4800)
  study <- toy_study(data, y ~ x + store)
  error <- function(study) policy_value(~ x > 0, study, 0)$std.error
  expect_lt(error(study), 0.6 * error(toy_study(data, y ~ x)))
  expect_refusal(welfare_policy(study, tree_rules()), "`store` has 240")
  expect_refusal(toy_study(data[1:900, ], y ~ store), "240 labels in 900 rows")
})

test_that("messages name the real cause", {
  data <- toy_trial()
  expect_refusal(toy_study(transform(data, arm = x2)), "400 values.*Doses")
  expect_refusal(toy_study(data[data$arm == 1, ]), "needs treated and control rows")
  expect_refusal(toy_study(transform(data, arm = site)), "Keep the rows of the two arms")
  for (y in list(round(data$y, 2), c("yes", "no")[data$arm + 1])) {
    data$z <- replace(y, 7, "N/A")
    expect_refusal(toy_study(data, z ~ x1), "It has \"N/A\" in row 7.*set them to NA")
  }
  expect_refusal(toy_study(transform(data, y = format(y))), "Convert this text to numbers")
  expect_refusal(toy_study(data, site ~ x1), "Name the event")
  for (formula in c(y ~ x1 | site, y ~ x1 + (1 | site))) {
    expect_refusal(toy_study(data, formula), "cannot have `\\|`")
  }
  expect_refusal(suppressWarnings(toy_study(data, y ~ as.numeric(site))), "missing in every row")
  expect_match(printed_text(toy_study(transform(data, site = "a"))), "site (1 level)", fixed = TRUE)
})
