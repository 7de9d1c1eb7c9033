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
