# Lints every R file, tests and scripts included.
folders <- c("R", "tests", "tools", "bench", "simulations", "vignettes", ".ci")
files <- setdiff(
  list.files(folders, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE), "R/RcppExports.R"
)
lints <- unlist(parallel::mclapply(files, function(file) {
  found <- as.data.frame(lintr::lint(file))
  sprintf("%s:%d: %s [%s]", file, found$line_number, found$message, found$linter)
}, mc.cores = 2))
writeLines(lints)
quit(status = as.integer(length(lints) > 0))
