# Lints every R file, tests and scripts included.
folders <- c("R", "tests", "tools", "bench", "simulations", "vignettes", ".ci")
files <- setdiff(
  list.files(folders, "[.](R|Rmd)$", recursive = TRUE, full.names = TRUE), "R/RcppExports.R"
)
# lintr takes a method for a badly named function when its generic is in another file.
registered <- parseNamespaceFile(".", ".")$S3methods
methods <- paste(registered[, 1], registered[, 2], sep = ".")
lints <- unlist(parallel::mclapply(files, function(file) {
  found <- as.data.frame(lintr::lint(file))
  is_method <- sub(" .*", "", found$line) %in% methods
  found <- found[!(found$linter == "object_name_linter" & is_method), ]
  sprintf("%s:%d: %s [%s]", file, found$line_number, found$message, found$linter)
}, mc.cores = 2))
writeLines(lints)
quit(status = as.integer(length(lints) > 0))
