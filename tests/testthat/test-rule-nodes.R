random_rule <- function(depth) {
  if (depth == 0) return(leaf(sample(all_decisions, 1)))
  missing <- runif(1) < 0.5
  test <- if (runif(1) < 0.3) {
    inside <- seq_len(4) %in% sample(4, sample(3, 1))
    levels_condition("f", letters[1:4][inside], letters[1:4][!inside], missing)
  } else {
    cut_condition(sample(c("u", "v"), 1), sample(4, 1), missing, strict = runif(1) < 0.3)
  }
  branch(test, random_rule(depth - 1), random_rule(depth - 1))
}

every_row <- expand.grid(u = c(1:9 / 2, NA), v = c(1:9 / 2, NA), f = c(letters[1:4], NA))
every_frame <- training_frame(alist(u = u, v = v, f = f), baseenv(), every_row)

test_that("simplifying keeps every decision and leaves no empty leaf", {
  set.seed(1)
  for (case in 1:60) {
    rule <- random_rule(4)
    simple <- simplify_rule(rule)
    expect_identical(rule_probabilities(simple, every_frame), rule_probabilities(rule, every_frame))
    expect_setequal(rule_leaves(simple, every_frame), seq_along(leaf_decisions(simple)))
  }
})

test_that("a leaf's label, read as R code, picks out exactly that leaf's rows", {
  as_code <- function(label) {
    parts <- gsub("^[(]|[)]$", "", strsplit(label, " and ")[[1]])
    name <- sub("^[^uvf]*([uvf]).*", "\\1", parts)
    code <- sub(" or missing", "", sub("^(.*[<=] )([uv]) (.*)", "\\1\\2 & \\2 \\3", parts))
    code <- sub("f (is |in [{])([a-d][a-d, ]*)[}]?$", "grepl2(f, '\\2')", code)
    code <- sub(". is missing", "FALSE", code)
    with_missing <- grepl("missing", parts)
    paste0("ifelse(is.na(", name, "), ", with_missing, ", ", code, ")", collapse = " & ")
  }
  grepl2 <- function(f, set) f %in% strsplit(set, ", ")[[1]]
  set.seed(2)
  for (case in 1:30) {
    rule <- simplify_rule(random_rule(3))
    labels <- setdiff(leaf_labels(rule, every_frame$specs), "everyone")
    for (index in seq_along(labels)) {
      picked <- eval(str2lang(as_code(labels[index])), every_row)
      expect_identical(picked, rule_leaves(rule, every_frame) == index, label = labels[index])
    }
  }
})

test_that("cuts are short, separate their neighbours and print exactly", {
  expect_identical(short_decimal(35, 36), 35)
  expect_identical(short_decimal(1000002, 1000003), 1000002)
  expect_identical(short_decimal(0.3412, 0.3611), 0.35)
  expect_identical(short_decimal(-0.2, 0.1), 0)
  set.seed(3)
  low <- rnorm(300) * 10^runif(300, -20, 20)
  high <- low + abs(low) * 2^-sample(0:52, 300, replace = TRUE)
  cuts <- mapply(short_decimal, low, high)
  expect_true(all(low <= cuts & cuts < high))
  expect_identical(as.double(vapply(cuts, format_exact, "")), cuts)
})

test_that("users' rules take constants from the workspace, and nothing else", {
  data <- toy_trial()
  study <- toy_study(data)
  actions <- function(rule) {
    rule_probabilities(as_rule(rule, study$x, study$labels, "rule"), study$x)
  }
  cutoff <- 0.3
  sites <- c("a", "d")
  above <- function(x) x > cutoff
  expected <- as.numeric(data$x1 > 0.3 & data$site %in% sites)
  expect_equal(actions(~ x1 > cutoff & site %in% sites), expected)
  expect_equal(actions(~ above(x1) & site %in% c("a", "d")), expected)
  expect_equal(actions(function(data) above(data$x1) & data$site %in% sites), expected)
  expect_equal(actions(~ x1 >= data$x1[5]), as.numeric(data$x1 >= data$x1[5]))
  expect_refusal(actions(~ x1 > 0 & cutoff > 0), "cutoff")
  expect_refusal(actions(~ y > 0), "outcome")
  expect_refusal(actions(~ x1 > median(x1)), "other rows")
  expect_refusal(actions(function(d) d$x1 > mean(data$x1)), "rows of data")
  expect_refusal(actions(function(d) d$absent > 0), "one value for each")
  expect_refusal(actions(function(d) d[[1]] > 0), "order of the columns")
  expect_refusal(actions(~ x1 + sites > 0), "sites")
  expect_refusal(as_rule(~ ifelse(x1 > 0, 1, 0), study$x, c("1", "2"), "rule"), "or the arms")
  expect_refusal(actions(~x1), "TRUE or FALSE")
  expect_refusal(actions("placebo"), "one of the arms")
})

test_that("a function reads columns by their whole names, and as they were stored", {
  study <- toy_study(transform(toy_trial(), years = x1))
  expect_refusal(policy_value(function(d) d$y > 0, study), "cannot use the outcome")
  fit <- welfare_policy(study, finite_rules(rule = function(d) d[["x1"]] > d[, "x2"]))
  expect_refusal(predict(fit, data.frame(x1 = "10", x2 = 2)), "`x1`.*numeric")
})

test_that("a function keeps the workspace values that it updates, and not its locals' namesakes", {
  limits <- list(low = 5, high = 0.5)
  step <- 1
  scratch <- "private"
  rule <- function(d) {
    limits$low <- -1
    for (scratch in 1:2) step <- step / 2
    d[, "x1"] > limits$low * step & d$x1 < limits$high * scratch
  }
  fit <- welfare_policy(toy_study(), finite_rules(rule = rule))
  expect_identical(chance(fit, data.frame(x1 = c(-0.3, -0.2, 0.9, 1.1))), c(0, 1, 1, 0))
  expect_setequal(ls(environment(fit$rule$condition$fun)), c("limits", "step"))
})
