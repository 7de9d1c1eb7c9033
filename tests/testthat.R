library(testthat)
library(safepolicy)

# The tests of error rates take minutes, so CRAN gets only these quick files. tools/test.R runs
# them all.
quick <- "^(data-labels|rule-|search-threshold|study$|learn-upgrade|report-|sql$)"
test_check("safepolicy", filter = if (!identical(Sys.getenv("NOT_CRAN"), "true")) quick)
