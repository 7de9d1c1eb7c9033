# Installs what is missing, then runs the tests. From the checkout's root: Rscript tools/test.R
source("tools/setup.R")

# A driver needs its database's client library, so it is installed only beside a server; see
# tools/databases.sh. mice needs dozens of packages, so its tests run only if it is already there.
drivers <- c(SAFEPOLICY_POSTGRESQL = "RPostgres", SAFEPOLICY_MARIADB = "RMariaDB")
left_out <- c("knitr", "rmarkdown", "mice", drivers[!nzchar(Sys.getenv(names(drivers)))])
set_up(setdiff(names(declared_packages("Suggests")), left_out))

Sys.setenv(NOT_CRAN = "true")
results <- as.data.frame(testthat::test_dir(
  "tests/testthat",
  package = "safepolicy", load_package = "installed", reporter = "summary", stop_on_failure = FALSE
))
failed <- results$failed > 0 | results$error
skipped <- results$skipped & !failed
cat(sprintf(
  "tests: %d passed, %d failed, %d skipped\n", sum(!failed & !skipped), sum(failed), sum(skipped)
))
quit(status = as.integer(any(failed)))
