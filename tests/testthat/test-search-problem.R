test_that("too many rows, or too little memory, is a refusal", {
  expect_error(check_search_rows(5e8 + 1), "500000001", class = "safepolicy_error")
  exhausted <- function(...) stop(errorCondition("std::bad_alloc", class = "std::bad_alloc"))
  expect_error(call_search(exhausted), "out of memory", class = "safepolicy_error")
})

test_that("a search reads compact sequences and logicals as their values", {
  x <- list(a = 1:50, b = as.double(1:50), c = rep(c(TRUE, FALSE), 25))
  scores <- ifelse(x$a > 20 & x$c, 1, -1)
  for (columns in list(x[c("a", "c")], x[c("b", "c")])) {
    expect_equal(run_tree_search(columns, cbind(0, scores), 2, 1, 2, Inf)$value, 15)
  }
})
