test_that("a comparison that misses a label by its spelling is refused", {
  data <- transform(toy_trial(), status = ifelse(y > 0, "alive", "dead"))
  study <- toy_study(data)
  typos <- list(
    ~ site == "A", ~ x1 > 0 & "a " != site, ~ site %in% c("b", "C"), function(d) d$site == "A",
    function(d) d[["site"]] == "A"
  )
  for (rule in typos) expect_refusal(policy_value(rule, study), "`site` is compared")
  data$status[3] <- "Alive"
  expect_refusal(toy_study(data, status == "alive" ~ x1), "\"Alive\" will not match")
})

test_that("spellings that the user has dealt with are left alone", {
  data <- transform(toy_trial(), gene = c("AA", "Aa"))
  value <- function(rule, data) policy_value(rule, toy_study(data))
  expected <- value(~ first, transform(data, first = gene == "AA"))
  expect_equal(value(~ gene == "AA", transform(data, gene = factor(gene))), expected)
  lowered <- function(d) {
    d$gene <- substring(d$gene, 2)
    d$gene == "A"
  }
  expect_equal(value(lowered, data), expected)
  expect_equal(value(~ gene %in% c("AA", "Aa", "new"), data), value(1, data))
})

test_that("text is never ranked against a number", {
  study <- toy_study(transform(toy_trial(), dose = sub(".", ",", 20 * x2, fixed = TRUE)))
  for (rule in list(~ dose > 5, ~ x1 > "0", function(d) -1 <= d$dose)) {
    expect_refusal(policy_value(rule, study), "compares text with a number")
  }
})

test_that("on new rows a missed label warns", {
  study <- hand_study(data.frame(sex = rep(c("F", "M"), each = 10)))
  for (rule in list(~ sex == "F", function(d) d$sex == "F")) {
    fit <- hand_policy(as_rule(rule, study$x, study$labels, "rule"), study)
    expect_warning(chance(fit, data.frame(sex = c("M", "f"))), "\"f\" will")
    expect_warning(chance(fit, utils::read.csv(text = "sex\nF")), "\"FALSE\" will")
  }
})

test_that("a product of integer columns does not overflow", {
  data <- transform(toy_trial(), hours = 2000L + seq_along(y), wage = 2000000L)
  study <- toy_study(data, y ~ I(hours * wage))
  expect_identical(study$x$columns[[1]], 2e6 * (2000 + seq_along(data$y)))
  value <- function(rule) policy_value(rule, toy_study(data))
  expect_equal(value(~ hours * wage > 4.2e9), value(~ hours > 2100))
})

test_that("a rule may have hundreds of terms", {
  set.seed(1)
  data <- data.frame(matrix(rnorm(100 * 400), 100), arm = 0:1, y = rnorm(100))
  study <- toy_study(data, y ~ X1)
  cut <- 3
  any_high <- reformulate(paste0("X", 1:400, " > cut", collapse = " | "))
  difference <- reformulate(paste(paste0("X", 1:400, collapse = " - "), "> 0"))
  decide <- function(rule) chance(welfare_policy(study, finite_rules(rule = rule)), data)
  expect_identical(decide(any_high), as.double(rowSums(data[1:400] > 3) > 0))
  expect_identical(decide(difference), as.double(data$X1 > rowSums(data[2:400])))
})
