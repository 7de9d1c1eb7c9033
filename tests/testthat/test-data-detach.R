test_that("rows in a call, an attribute or a default argument are left behind", {
  data <- toy_trial(300)
  model <- do.call(lm, list(y ~ x1, data))
  limit <- structure(0.5, source = data)
  rules <- list(
    function(d) predict(model, d) > 0.5,
    function(d) d$x1 > limit,
    structure(function(d) d$x1 > 0.5, source = data),
    eval(bquote(function(d, unused = .(data)) d$x1 > 0.5)),
    eval(bquote(function(d) if (is.null(d)) .(data) else d$x1 > 0.5))
  )
  bytes <- function(value) paste(as.character(value), collapse = "")
  for (rule in rules) {
    fit <- welfare_policy(toy_study(data), finite_rules(rule = rule))
    expect_identical(chance(fit, data), as.double(rule(data)))
    stored <- bytes(serialize(fit, NULL))
    expect_false(grepl(bytes(writeBin(data$x1[7], raw(), endian = "big")), stored, fixed = TRUE))
  }
})

test_that("a function may have hundreds of terms", {
  set.seed(1)
  data <- data.frame(matrix(rnorm(100 * 400), 100), arm = 0:1, y = rnorm(100))
  study <- toy_study(data, y ~ X1)
  limits <- list(first = 1)
  terms <- c("d$X1 > limits$first", paste0("d$X", 2:400, " > cut"))
  code <- sprintf("function(d) { cut <- 3; %s }", paste(terms, collapse = " | "))
  rule <- eval(parse(text = code, keep.source = TRUE))
  fit <- welfare_policy(study, finite_rules(rule = rule))
  rm(limits)
  expect_identical(chance(fit, data), as.double(data$X1 > 1 | rowSums(data[2:400] > 3) > 0))
  expect_length(grepRaw("srcfile", serialize(fit, NULL), fixed = TRUE), 0)
})
