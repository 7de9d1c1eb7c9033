progress_text <- function(shares, interactive) {
  withr::local_options(
    rlang_interactive = interactive, cli.progress_show_after = 0, cli.dynamic = FALSE,
    cli.unicode = FALSE, cli.progress_bar_style_ascii = "classic"
  )
  run <- function() {
    report <- progress_reporter("Searching")
    for (share in shares) report(share)
    if (interactive) cli::cli_progress_update(id = environment(report)$bar, inc = 0, force = TRUE)
  }
  paste(capture_messages(run()), collapse = "")
}

test_that("progress is a bar in an interactive session, and silent in a script", {
  expect_match(progress_text(c(0.1, 0.5), TRUE), "Searching.*#{5,} +50%")
  expect_match(progress_text(0, TRUE), "^[^%]*Searching[^%]*$")
  expect_identical(progress_text(c(0.1, 0.5), FALSE), "")
})
